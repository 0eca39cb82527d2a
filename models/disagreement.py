"""The distances that the distance-based models are fitted to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from .arrays import BoolArray, FloatArray
from .layout import Layout


@dataclass(frozen=True, eq=False)
class Disagreement:
    """How far each label is from the others of its task, and from gold."""

    layout: Layout
    pairs: FloatArray
    """Aligned with `layout.pairs`."""
    to_gold: FloatArray
    """By label; NaN where the task has no gold."""

    @cached_property
    def has_gold(self) -> BoolArray:
        return ~np.isnan(self.to_gold)

    def by_task(self, values: FloatArray) -> FloatArray:
        return np.bincount(self.layout.task, values, self.layout.n_tasks)

    def by_worker(self, values: FloatArray) -> FloatArray:
        return np.bincount(self.layout.worker, values, self.layout.n_workers)

    def neighbour_sums(self, pair_values: FloatArray, weights: FloatArray) -> FloatArray:
        """For each label, the sum over its task's other labels of their weight times the pair's value."""
        left, right = self.layout.pairs
        n = self.layout.n_labels
        upper = csr_array((pair_values, right, np.searchsorted(left, np.arange(n + 1))), shape=(n, n))
        return upper @ weights + upper.T @ weights

    @cached_property
    def to_peers(self) -> tuple[FloatArray, FloatArray]:
        """For each label, its summed distance to other workers' labels, and how many workers those are."""
        layout = self.layout
        left, right = layout.pairs
        apart = self.pairs * (layout.worker[left] != layout.worker[right])
        return self.neighbour_sums(apart, layout.vote), np.rint(self.by_task(layout.vote))[layout.task] - 1
