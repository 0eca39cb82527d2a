"""One class out of several."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from annowidgets.errors import LabelError
from annowidgets.kinds.base import Ballot, Kind, Source
from annowidgets.kinds.cells import as_name, name_key, show
from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.models.core.ragged import codes


class Category(Kind):
    """A word, number or boolean, kept as given. Two classes are the same or they are not."""

    name = "category"
    metrics = ("exact",)

    def parse(self, raw: Any, source: Source | None = None) -> Any:
        if isinstance(raw, list | tuple | set | frozenset | np.ndarray):
            raise LabelError(f'{show(raw)} is not one class; for several at once use kind="set".')
        if isinstance(raw, str) and not raw.strip():
            raise LabelError("A class cannot be empty.")
        return as_name(raw, "a class")

    def pair_distances(
        self, labels: Sequence[Any], left: IntArray, right: IntArray, metric: str | None = None
    ) -> FloatArray:
        classes = codes(map(name_key, labels))
        return (classes[left] != classes[right]).astype(float)

    def merge(self, ballot: Ballot) -> Any:
        return ballot.labels[int(np.argmax(ballot.weights))]

    def key(self, label: Any) -> str:
        return name_key(label)

    def to_text(self, label: Any) -> str:
        return name_key(label)
