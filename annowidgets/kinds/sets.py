"""Any number of classes at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from annowidgets.kinds.base import Kind, Source
from annowidgets.kinds.cells import as_names, name_order
from annowidgets.kinds.ragged import lengths, name_codes, one_minus_ratio, shared_counts
from annowidgets.models.arrays import FloatArray, IntArray


class Set(Kind):
    """A sorted list without repeats, compared by 1 − Jaccard, Dice or MASI."""

    name = "set"
    metrics = ("jaccard", "dice", "masi")

    def parse(self, raw: Any, source: Source | None = None) -> list[Any]:
        members = [raw] if isinstance(raw, int | float | np.number) else raw
        names = sorted(as_names(members, "a list of classes", r"[,;|]", ordered=False), key=name_order)
        return list({str(name): name for name in reversed(names)}.values())[::-1]

    def pair_distances(
        self, labels: Sequence[Any], left: IntArray, right: IntArray, metric: str | None = None
    ) -> FloatArray:
        metric, sizes = self.metric(metric), lengths(labels)
        shared = shared_counts(sizes, name_codes(labels), left, right)
        if metric == "dice":
            return one_minus_ratio(2 * shared, sizes[left] + sizes[right])
        union = sizes[left] + sizes[right] - shared
        if metric == "masi":
            nested = shared == np.minimum(sizes[left], sizes[right])
            shared = shared * np.where(shared == union, 1, np.where(nested, 2 / 3, 1 / 3))
        return one_minus_ratio(shared, union)

    def as_given(self, label: list[Any], example: Any) -> Any:
        return type(example)(label) if type(example) in (set, frozenset, tuple) else label
