"""A number, or a fixed-length list of numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from annowidgets.errors import LabelError
from annowidgets.kinds.base import Ballot, Kind, Source
from annowidgets.kinds.cells import as_list, as_number, is_bracketed
from annowidgets.kinds.ragged import lengths, offsets, owners, ranges
from annowidgets.models.arrays import FloatArray, IntArray


class Vector(Kind):
    """Ratings, measurements, points. A single number stays a number."""

    name = "vector"
    metrics = ("euclidean", "manhattan", "cosine")

    def parse(self, raw: Any, source: Source | None = None) -> Any:
        is_list = is_bracketed(raw.strip()) if isinstance(raw, str) else hasattr(raw, "__len__")
        if not is_list:
            return as_number(raw)
        numbers = [as_number(item) for item in as_list(raw, "a number or a list of numbers")]
        if not numbers:
            raise LabelError("A vector needs at least one number.")
        return numbers

    def pair_distances(
        self, labels: Sequence[Any], left: IntArray, right: IntArray, metric: str | None = None
    ) -> FloatArray:
        metric = self.metric(metric)
        rows = [label if isinstance(label, list) else (label,) for label in labels]
        sizes = lengths(rows)
        size = sizes[left]
        if len(unequal := np.flatnonzero(size != sizes[right])):
            a, b = size[unequal[0]], sizes[right[unequal[0]]]
            raise LabelError(f"Vectors of {a} and {b} numbers cannot be compared.")
        values = np.array([number for row in rows for number in row], dtype=float)
        starts = offsets(sizes)
        if metric == "cosine":
            norms = np.sqrt(np.bincount(owners(sizes), values**2))
            values /= np.repeat(np.where(norms > 0, norms, 1), sizes)
        gaps = values[ranges(starts[left], size)] - values[ranges(starts[right], size)]
        terms = np.abs(gaps) if metric == "manhattan" else gaps**2
        total = np.bincount(owners(size), terms, minlength=len(left)).astype(float)
        if metric == "cosine":
            return np.where((norms[left] > 0) == (norms[right] > 0), np.minimum(total / 2, 2), 1)
        return total if metric == "manhattan" else np.sqrt(total)

    def ceiling(self, metric: str | None = None) -> float | None:
        return 2.0 if self.metric(metric) == "cosine" else None

    def is_score(self, metric: str | None = None) -> bool:
        return self.metric(metric) == "cosine"

    def merge(self, ballot: Ballot) -> Any:
        """The weighted mean. A number on which all agree stays as it was given."""
        pick = ballot.labels[0]
        rows = [label if isinstance(label, list) else [label] for label in ballot.labels]
        means = [weighted_mean(column, ballot.weights) for column in zip(*rows, strict=True)]
        return means if isinstance(pick, list) else means[0]

    def contribution(self, label: Any, merged: Any) -> str:
        return f"averaged in, {self.distance(label, merged):.3g} away"

    def length(self, label: Any) -> int:
        return len(label) if isinstance(label, list) else 1

    def key(self, label: Any) -> str:
        # Adding zero turns -0.0 into 0.0.
        return repr([number + 0.0 for number in label] if isinstance(label, list) else label + 0.0)

    def as_given(self, label: Any, example: Any) -> Any:
        if isinstance(label, list) and isinstance(example, np.ndarray | tuple):
            return tuple(label) if isinstance(example, tuple) else np.array(label)
        return label


def weighted_mean(values: Sequence[float], weights: Sequence[float]) -> float:
    shift = sum(weight * (value - values[0]) for value, weight in zip(values, weights, strict=True))
    return values[0] + shift / sum(weights) if shift else values[0]
