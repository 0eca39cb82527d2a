"""Lets a few gold marks turn round a wrong majority, without letting corrections upset a sound one.

Gold that contradicts the vote proves little alone: a reviewer may be marking only what looks wrong.
So the workers must also fall into two camps, each agreeing with itself more than with the other,
and gold must side with the smaller camp against a larger one that was sure.
"""

from dataclasses import dataclass

import numpy as np

from annowidgets.models.classes.votes import NO_GOLD, Votes
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.codes import total_by

_LEAST_MARKS, _LEAST_CONTRADICTED = 3, 0.15
_SURE_SHARE = 0.74
_LEAST_GAP, _LEAST_SHARE, _MOST_SHARE = 0.08, 0.08, 0.65
_LEAST_KAPPA, _CHANCE_PAIRS = 0.25, 15
_ROUNDS, _MOST_LABELS = 4, 200_000


@dataclass(frozen=True, eq=False)
class Verdict:
    n_marked: int
    n_contradicted: int
    """The gold items on which another class has more votes."""
    trusted: BoolArray | None = None
    """By worker, if gold has sided with a camp."""


def weigh_gold(votes: Votes, gold: IntArray, telling: BoolArray | None = None) -> Verdict:
    """`telling` picks the items that can tell workers apart; by default all."""
    marked = gold != NO_GOLD if telling is None else (gold != NO_GOLD) & telling
    if not marked.any():
        return Verdict(0, 0)
    on_gold = _Tally(votes, marked[votes.item], gold)
    right, top = on_gold.gold_and_rival(np.ones(votes.n_workers, dtype=bool))
    contradicted = top > right + 1e-9
    verdict = Verdict(len(right), int(contradicted.sum()))
    if (
        verdict.n_contradicted < max(2, _LEAST_CONTRADICTED * verdict.n_marked)
        or verdict.n_marked < _LEAST_MARKS
    ):
        return verdict

    # Only a worker who is usually right on gold, and right where the vote is not, can start the camp.
    lead = np.where(on_gold.is_right, 1.0, -1.0)
    trusted = (on_gold.per_worker(lead) > 0) & (on_gold.per_worker(lead * contradicted[on_gold.item]) > 0)
    if not trusted.any():
        return verdict
    sampled = (
        np.arange(votes.n_items) % (len(votes.item) // max(_MOST_LABELS, 100 * votes.n_workers) + 1) == 0
    )
    tally = _Tally(votes, (marked | (sampled if telling is None else sampled & telling))[votes.item], gold)
    trusted, gap = _find_camps(tally, trusted)
    if gap < _LEAST_GAP + 1 / np.sqrt(tally.item.max() + 1):
        return verdict

    (ours, our_rival), (_, their_rival) = (on_gold.gold_and_rival(camp) for camp in (trusted, ~trusted))
    they_were_sure = their_rival > _SURE_SHARE * np.bincount(on_gold.item, on_gold.weights(~trusted))
    wins = ((ours > our_rival) & they_were_sure).sum()
    # Marks that both camps get wrong count too: they are what a reviewer's corrections look like.
    if wins < _LEAST_MARKS + 2 * (ours < our_rival).sum():
        return verdict
    return Verdict(verdict.n_marked, verdict.n_contradicted, trusted)


def camp_weights(votes: Votes, trusted: BoolArray, share: float = 1.0) -> FloatArray:
    """By label: the distrusted workers on an item have `share` of one vote between them."""
    distrusted = ~trusted[votes.worker]
    together = np.bincount(votes.item, votes.weight * distrusted)[votes.item]
    return np.where(distrusted, votes.weight * share / np.maximum(together, 1), votes.weight)


class _Tally:
    """Some of the labels, grouped by item and by (item, label)."""

    def __init__(self, votes: Votes, rows: BoolArray, gold: IntArray) -> None:
        self.n_workers, self.worker, self.weight = votes.n_workers, votes.worker[rows], votes.weight[rows]
        item, label = votes.item[rows], votes.label[rows]
        self.label = label
        self.item = np.unique(item, return_inverse=True)[1]
        self.same = np.unique(self.item * votes.n_classes + label, return_inverse=True)[1]
        self.is_marked, self.is_right = gold[item] != NO_GOLD, gold[item] == label

    def weights(self, camp: BoolArray) -> FloatArray:
        return self.weight * camp[self.worker]

    def per_worker(self, values: FloatArray | BoolArray) -> FloatArray:
        return total_by(self.worker, self.weight * values, self.n_workers)

    def gold_and_rival(self, camp: BoolArray) -> tuple[FloatArray, FloatArray]:
        """By item: the camp's votes for gold, and for the strongest other class."""
        weights = self.weights(camp)
        right = total_by(self.item, weights * self.is_right)
        rival = np.zeros(len(right))
        np.maximum.at(rival, self.item, np.bincount(self.same, weights)[self.same] * ~self.is_right)
        return right, rival

    def agreement(self, camp: BoolArray, with_gold: bool) -> tuple[FloatArray, FloatArray]:
        """By worker: how often they agreed with the camp's other members, and how often they met."""
        weights = self.weights(camp)
        agreed = np.bincount(self.same, weights)[self.same] - weights + with_gold * self.is_right
        met = np.maximum(np.bincount(self.item, weights)[self.item] - camp[self.worker], 0)
        met += with_gold * self.is_marked
        return self.per_worker(np.minimum(agreed, met)), self.per_worker(met)


def _find_camps(tally: _Tally, trusted: BoolArray) -> tuple[BoolArray, float]:
    """Each worker joins the camp that they agree with more; and by how much the camps keep apart."""
    for round_ in range(_ROUNDS + 1):
        (ours, met_ours), (theirs, met_theirs) = (
            tally.agreement(trusted, True),
            tally.agreement(~trusted, False),
        )
        if round_ < _ROUNDS:
            usual = (ours + theirs).sum() / (met_ours + met_theirs).sum()
            trusted = (ours + usual) / (met_ours + 1) > (theirs + usual) / (met_theirs + 1)

    def rate(agreed: FloatArray, met: FloatArray, camp: BoolArray) -> float:
        return float(agreed[camp].sum() / max(met[camp].sum(), 1e-9))

    # Workers who always give one answer agree with each other too, and are right whenever it is the gold.
    given = np.bincount(tally.label, tally.weights(trusted))
    chance, n_pairs = np.square(given / max(given.sum(), 1e-9)).sum(), met_ours[trusted].sum()
    beyond_chance = (ours[trusted].sum() - chance * n_pairs) / (n_pairs + _CHANCE_PAIRS)
    share = given.sum() / tally.weight.sum()
    if beyond_chance <= _LEAST_KAPPA * max(1 - chance, 0.2) or not _LEAST_SHARE <= share <= _MOST_SHARE:
        return trusted, 0.0
    within = min(rate(ours, met_ours, trusted), rate(theirs, met_theirs, ~trusted))
    return trusted, within - rate(theirs, met_theirs, trusted)
