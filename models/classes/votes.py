"""Class labels as votes on items. An item is a task, or one token of a task."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.codes import total_by

NO_GOLD = -1
"""In an array of gold classes by item: nobody has marked this one."""


@dataclass(frozen=True, eq=False)
class Votes:
    """One row a label, in any order. Every item has a label."""

    item: IntArray
    worker: IntArray
    label: IntArray
    weight: FloatArray
    """1, or less where a worker's repeats share one vote."""
    n_items: int
    n_workers: int
    n_classes: int

    @cached_property
    def n_voters(self) -> FloatArray:
        return total_by(self.item, self.weight, self.n_items)

    @cached_property
    def matrix(self) -> csr_array:
        """Items × (label, worker), sparse."""
        return self.by_item(self.label * self.n_workers + self.worker, self.n_classes * self.n_workers)

    @cached_property
    def transposed(self) -> csr_array:
        return self.matrix.T  # type: ignore[return-value]

    @cached_property
    def given(self) -> FloatArray:
        """How often each worker gave each label, by column of `matrix`."""
        return self.transposed @ np.ones(self.n_items)

    def by_item(self, column: IntArray, n_columns: int, weight: FloatArray | None = None) -> csr_array:
        """A sparse matrix with each label's weight in its item's row and the given column."""
        weight = self.weight if weight is None else weight
        index = np.int32 if max(len(column), n_columns) < 2**31 else np.int64
        column, shape = column.astype(index), (self.n_items, n_columns)
        if (self.item[1:] < self.item[:-1]).any():
            return csr_array((weight, (self.item.astype(index), column)), shape=shape)
        starts = np.append(0, np.cumsum(np.bincount(self.item, minlength=self.n_items)))
        return csr_array((weight, column, starts.astype(index)), shape=shape)

    def shares(self, gold: IntArray | None = None) -> FloatArray:
        """Items × classes: each class's share of the vote, or all of it for the gold class."""
        size = self.n_classes * self.n_items
        tally = np.bincount(self.label * self.n_items + self.item, self.weight, minlength=size)
        shares = (tally.reshape(self.n_classes, -1) / np.maximum(self.n_voters, 1e-300)).T
        return shares if gold is None else fix_gold(shares, gold)

    def per_worker(self, values: FloatArray | BoolArray) -> FloatArray:
        """The weighted sum of a value by label, for each worker."""
        return total_by(self.worker, self.weight * values, self.n_workers)

    def checked(self, gold: IntArray) -> BoolArray:
        """By label: whether another worker or gold could have contradicted it."""
        return ((self.n_voters > 1.5) | (gold != NO_GOLD))[self.item]


def fix_gold(probability: FloatArray, gold: IntArray) -> FloatArray:
    """Gives each gold class probability 1, in place."""
    marked = np.flatnonzero(gold != NO_GOLD)
    probability[marked] = 0.0
    probability[marked, gold[marked]] = 1.0
    return probability


def rule_out(scores: FloatArray, gold: IntArray) -> FloatArray:
    """Makes the log score of every class but the gold one minus infinity, in place."""
    marked = np.flatnonzero(gold != NO_GOLD)
    kept = scores[marked, gold[marked]]
    scores[marked] = -np.inf
    scores[marked, gold[marked]] = kept
    return scores


def lone_workers_decide(
    probability: FloatArray, votes: Votes, gold: IntArray, shares: FloatArray
) -> FloatArray:
    """Where one worker alone has seen an item, their label comes first, if only just."""
    alone = np.flatnonzero((votes.n_voters < 1.5) & (gold == NO_GOLD))
    if not len(alone):
        return probability
    theirs, ours = shares[alone], probability[alone]
    said = theirs >= theirs.max(axis=1, keepdims=True) - 1e-9
    ours = np.where(said, np.maximum(ours, 1.01 * (ours * ~said).max(axis=1, keepdims=True)), ours)
    probability = probability.copy(order="K")
    probability[alone] = normalised(ours)
    return probability


def normalised(counts: FloatArray) -> FloatArray:
    """Each row, along the second axis, as shares."""
    return counts / counts.sum(axis=1, keepdims=True)


def safe_log(probability: FloatArray | float) -> FloatArray:
    return np.log(np.maximum(probability, 1e-300))


def softmax(scores: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Normalises log scores along the last axis, in place; also returns the log of each total."""
    top = scores.max(axis=-1, keepdims=True)
    scores -= top
    total = np.exp(scores, out=scores).sum(axis=-1, keepdims=True)
    scores /= total
    top += np.log(total, out=total)
    return scores, top[..., 0]
