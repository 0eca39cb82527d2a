"""Dawid-Skene for more classes than confusion matrices can be estimated, or stored, for.

Each worker has one accuracy, wrong labels follow the crowd's confusions, and each item weighs only the
classes that it was given. Memory grows with the labels, never with classes squared.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from annowidgets.models.classes.dawid_skene import PRIOR_LABELS, has_converged, rule_out
from annowidgets.models.classes.em import State
from annowidgets.models.classes.votes import NO_GOLD, Votes, settled, softmax
from annowidgets.models.core.arrays import FloatArray, IntArray

ANY_OTHER = -1
"""In a row of candidates: the last column, which stands for all other classes, and unused ones."""
_ALWAYS_FEW, _MOST_CELLS, _MOST_CANDIDATES = 20, 20_000_000, 8


def are_many(votes: Votes) -> bool:
    n_classes, n_rows = votes.n_classes, votes.n_classes * votes.n_workers
    too_large = n_classes * max(votes.n_items, n_rows) > _MOST_CELLS
    return n_classes > _ALWAYS_FEW and (too_large or len(votes.item) < 5 * n_rows)


@dataclass(frozen=True, eq=False)
class Shortlist:
    """For each item, its gold and the classes with the most votes, in class order."""

    candidates: IntArray
    shares: FloatArray
    gold: IntArray
    """By item, as a column."""


def shortlist(votes: Votes, gold: IntArray) -> Shortlist:
    n_classes, marked = votes.n_classes, np.flatnonzero(gold != NO_GOLD)
    item = np.append(votes.item, marked).astype(np.int64)
    keys, entry = np.unique(item * n_classes + np.append(votes.label, gold[marked]), return_inverse=True)
    tally = np.bincount(entry[: len(votes.item)], votes.weight, minlength=len(keys))
    item, label = np.divmod(keys, n_classes)
    is_gold = gold[item] == label

    order = np.lexsort((-tally, ~is_gold, item))
    kept = np.sort(order[_rank_within(item) < _MOST_CANDIDATES])
    item, label, tally, is_gold = item[kept], label[kept], tally[kept], is_gold[kept]
    column = _rank_within(item)
    candidates = np.full((votes.n_items, column.max() + 2), ANY_OTHER)
    shares, gold_column = np.zeros(candidates.shape, order="F"), np.full(votes.n_items, NO_GOLD)
    candidates[item, column], shares[item, column] = label, tally / votes.n_voters[item]
    shares[:, -1] = np.maximum(1 - shares.sum(axis=1), 0)
    gold_column[item[is_gold]] = column[is_gold]
    return Shortlist(candidates, settled(shares, gold_column), gold_column)


def iterate(votes: Votes, listed: Shortlist, n_iter: int, tol: float) -> Iterator[State]:
    """EM over the workers' accuracies. The probabilities are over `listed.candidates`."""
    row, column = np.nonzero(listed.candidates[votes.item] == votes.label[:, None])
    item, worker, weight = votes.item[row], votes.worker[row], votes.weight[row]
    fixed = rule_out(_fixed_scores(votes, listed), listed.gold)
    n_given = votes.per_worker(np.ones(len(votes.item)))
    typical = (weight @ listed.shares[item, column] + 1) / (n_given.sum() + 2)
    prior_right, prior_wrong = PRIOR_LABELS * typical, PRIOR_LABELS * (1 - typical)

    probability = listed.shares
    objectives: list[float] = []
    while len(objectives) < n_iter and not has_converged(objectives, tol):
        right = np.bincount(worker, weight * probability[item, column], minlength=votes.n_workers)
        accuracy = (right + prior_right) / (n_given + PRIOR_LABELS)
        log_right, log_wrong = np.log(accuracy), np.log1p(-accuracy)
        odds = np.bincount(
            column * votes.n_items + item, weight * (log_right - log_wrong)[worker], fixed.size
        )
        probability, log_totals = softmax(odds.reshape(-1, votes.n_items).T + fixed)
        objective = log_totals.sum() + (n_given + prior_wrong) @ log_wrong + prior_right * log_right.sum()
        objectives.append(float(objective / n_given.sum()))
        yield State(probability, tuple(objectives))


def _fixed_scores(votes: Votes, listed: Shortlist) -> FloatArray:
    """log P(class) + log P(which wrong labels were given | class), counted on the other items' votes."""
    n_classes, candidates, shares = votes.n_classes, listed.candidates, listed.shares
    real = candidates != ANY_OTHER
    wins = np.bincount(candidates[real], shares[real], minlength=n_classes)
    prior = np.where(real, np.maximum(wins[candidates] - shares, 0) + 1, 0.0)
    prior[:, -1] = np.maximum(votes.n_items - 1 + n_classes - prior.sum(axis=1), 1e-9)

    def elsewhere(key: IntArray, item: IntArray, amount: FloatArray) -> FloatArray:
        """For each entry, the total amount under its key in other items."""
        code = np.unique(key, return_inverse=True)[1]
        own = np.unique(code * votes.n_items + item, return_inverse=True)[1]
        return np.maximum(np.bincount(code, amount)[code] - np.bincount(own, amount)[own], 0)

    row, column = np.nonzero(real[votes.item] & (candidates[votes.item] != votes.label[:, None]))
    item, weight = votes.item[row], votes.weight[row]
    true, amount = candidates[item, column], weight * shares[item, column]
    # A fifth of a label for each class, so that one chance confusion does not pass for a habit.
    confused = (elsewhere(true * n_classes + votes.label[row], item, amount) + 0.2) / (
        elsewhere(true, item, amount) + 0.2 * (n_classes - 1)
    )
    wrong = np.bincount(column * votes.n_items + item, weight * np.log(confused), candidates.size)
    scores = np.log(prior, out=np.full(prior.shape, -np.inf, order="F"), where=prior > 0)
    scores += wrong.reshape(-1, votes.n_items).T
    scores[:, -1] -= votes.n_voters * np.log(n_classes - 1)
    return scores


def _rank_within(item: IntArray) -> IntArray:
    return np.arange(len(item)) - np.searchsorted(item, item)
