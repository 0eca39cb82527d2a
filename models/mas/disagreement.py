"""The distances that the distance-based models are fitted to, for all tasks or a partition of them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.layout import Layout


@dataclass(frozen=True, eq=False)
class Scaled:
    """Distances free of their unit."""

    pairs: FloatArray
    squared: csr_array
    """The upper triangle of the labels × labels matrix of squared distances."""
    vote: FloatArray
    """By label: its vote, less where other workers gave the very same label."""
    level: FloatArray
    """By task: half the mean squared distance between its workers; 0 with one worker."""

    def pull(self, weights: FloatArray) -> FloatArray:
        """For each label, the weighted sum of its squared distances to the others of its task."""
        return self.squared @ weights + self._lower @ weights

    @cached_property
    def _lower(self) -> csr_array:
        return self.squared.T  # type: ignore[return-value]


@dataclass(frozen=True, eq=False)
class Disagreement:
    """How far each label is from the others of its task. It outlives a change of gold, caches and all."""

    layout: Layout
    pairs: FloatArray
    """Aligned with `layout.pairs`."""
    _scaled: dict[tuple[float, float], Scaled] = field(default_factory=dict, repr=False)

    def by_task(self, values: FloatArray) -> FloatArray:
        return np.add.reduceat(values, self.layout.starts[:-1]) if len(values) else np.zeros(0)

    def by_worker(self, values: FloatArray) -> FloatArray:
        return _sums(self.layout.worker, values, self.layout.n_workers)

    def with_repeats(self, values: FloatArray) -> FloatArray:
        """For each label, the sum over all that its worker gave for its task."""
        return values if self._repeat is None else _sums(self._repeat, values, 0)[self._repeat]

    def task_mean(self, values: FloatArray) -> FloatArray:
        return self.by_task(self.layout.vote * values) / self.n_voters

    def centred(self, values: FloatArray) -> FloatArray:
        return values - self.task_mean(values)[self.layout.task]

    def over_pairs(self, values: FloatArray) -> FloatArray:
        """For each label, the sum of the values of the pairs that it is in."""
        (left, right), n = self.layout.pairs, self.layout.n_labels
        return _sums(left, values, n) + _sums(right, values, n)

    @cached_property
    def n_voters(self) -> FloatArray:
        """By task: how many workers labelled it."""
        return np.rint(self.by_task(self.layout.vote))

    @cached_property
    def n_peers(self) -> FloatArray:
        """By label: how many other workers labelled its task."""
        return self.n_voters[self.layout.task] - 1

    @cached_property
    def pair_vote(self) -> FloatArray:
        """By pair: 1 for each two workers, shared among their repeats; 0 for a worker with themselves."""
        layout = self.layout
        left, right = layout.pairs
        if self._repeat is None:
            return np.broadcast_to(1.0, len(left))
        return layout.vote[left] * layout.vote[right] * (layout.worker[left] != layout.worker[right])

    @cached_property
    def to_peers(self) -> FloatArray:
        """By label: its summed distance to the other workers."""
        return self.over_pairs(self.pair_vote * self.pairs) / self.layout.vote

    def scaled(self, unit: float, discount: float) -> Scaled:
        """In multiples of `unit`, with n identical labels getting n^(1 − discount) votes between them."""
        if (unit, discount) not in self._scaled:
            layout, n = self.layout, self.layout.n_labels
            # Rounding makes the arrays, and so every result, the same to the bit in any unit.
            pairs = np.round(self.pairs / unit, 6)
            opens = np.concatenate([[0], np.cumsum(layout.starts[layout.task + 1] - np.arange(n) - 1)])
            squared = csr_array((pairs**2, layout.pairs[1], opens), shape=(n, n))
            alike = 1 + self.over_pairs(self.pair_vote * (pairs == 0)) / layout.vote
            apart = self.by_task(self.over_pairs(self.pair_vote * squared.data))
            level = apart / np.maximum(2 * self.n_voters * (self.n_voters - 1), 1)
            self._scaled[unit, discount] = Scaled(pairs, squared, layout.vote * alike**-discount, level)
        return self._scaled[unit, discount]

    def only(self, tasks: IntArray) -> tuple["Disagreement", IntArray]:
        """These tasks alone, renumbered, and their rows here. Workers keep their codes."""
        layout = self.layout
        rows, task = _ranges(layout.starts, tasks)
        part = Layout(task, layout.worker[rows], len(tasks), layout.n_workers)
        return Disagreement(part, self.pairs[_ranges(layout.pair_starts, tasks)[0]]), rows

    @cached_property
    def _repeat(self) -> IntArray | None:
        layout = self.layout
        if (layout.vote == 1).all():
            return None
        changes = (np.diff(layout.task) != 0) | (np.diff(layout.worker) != 0)
        return np.concatenate([[0], np.cumsum(changes)])


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a fit reads: the disagreement, and each label's distance from gold."""

    seen: Disagreement
    to_gold: FloatArray
    """By label; NaN where the task has no gold."""

    @cached_property
    def has_gold(self) -> BoolArray:
        """By task."""
        return ~np.isnan(self.to_gold[self.seen.layout.starts[:-1]])

    @cached_property
    def gold_rows(self) -> IntArray:
        return self._gold[1]

    @cached_property
    def gold_part(self) -> "Evidence":
        """The tasks with gold, alone."""
        return Evidence(self._gold[0], self.to_gold[self.gold_rows])

    @cached_property
    def _gold(self) -> tuple[Disagreement, IntArray]:
        return self.seen.only(np.flatnonzero(self.has_gold))


def _sums(group: IntArray, values: FloatArray, n_groups: int) -> FloatArray:
    # With nothing to add, bincount gives integers.
    return np.bincount(group, values, n_groups).astype(float, copy=False)


def _ranges(starts: IntArray, chosen: IntArray) -> tuple[IntArray, IntArray]:
    """The positions in the chosen ranges, and which of them each is in."""
    sizes = starts[chosen + 1] - starts[chosen]
    which = np.repeat(np.arange(len(chosen)), sizes)
    return np.arange(len(which)) + (starts[chosen] - np.cumsum(sizes) + sizes)[which], which
