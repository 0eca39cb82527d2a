"""Lets a few gold marks turn round a wrong majority, without letting corrections upset a sound one.

Gold that contradicts the vote proves little alone: a reviewer may be marking only what looks wrong.
So the workers must also fall into two groups, each agreeing with itself more than with the other,
and gold must side with the smaller group against a larger one that was sure.
"""

from dataclasses import dataclass, replace

import numpy as np

from annowidgets.models.classes.corrections import GoldTrustThresholds
from annowidgets.models.classes.votes import NO_GOLD, Votes
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.codes import total_by

_ROUNDS, _MOST_LABELS = 4, 200_000


@dataclass(frozen=True, eq=False)
class GoldSupport:
    n_marked: int
    n_contradicted: int
    """The gold items on which another class has more votes."""
    trusted: BoolArray | None = None
    """By worker, if gold has sided with a group."""


def weigh_gold(
    votes: Votes, gold: IntArray, are_tokens: bool, rule: GoldTrustThresholds | None
) -> GoldSupport:
    if rule is None or not (marked := gold != NO_GOLD).any():
        return GoldSupport(0, 0)
    # A token that everyone leaves outside any entity cannot tell workers apart.
    informative = (np.bincount(votes.item, votes.label) > 0) | (gold > 0) | (not are_tokens)
    if not (marked := marked & informative).any():
        return GoldSupport(0, 0)
    on_gold = _Tally(votes, marked[votes.item], gold)
    right, top = on_gold.gold_and_rival(np.ones(votes.n_workers, dtype=bool))
    contradicted = top > right + 1e-9
    support = GoldSupport(len(right), int(contradicted.sum()))
    if contradicted.sum() < max(2, rule.least_contradicted * len(right)) or len(right) < rule.least_marks:
        return support

    # Only a worker who is usually right on gold, and right where the vote is not, can start the group.
    lead = np.where(on_gold.is_right, 1.0, -1.0)
    trusted = (on_gold.per_worker(lead) > 0) & (on_gold.per_worker(lead * contradicted[on_gold.item]) > 0)
    if not trusted.any():
        return support
    step = len(votes.item) // max(_MOST_LABELS, 100 * votes.n_workers) + 1
    tally = _Tally(votes, (marked | (informative & (np.arange(votes.n_items) % step == 0)))[votes.item], gold)
    trusted, gap = _split_workers(tally, trusted, rule)
    if gap < rule.least_gap + 1 / np.sqrt(tally.item.max() + 1):
        return support

    (ours, our_rival), (_, their_rival) = (on_gold.gold_and_rival(group) for group in (trusted, ~trusted))
    they_were_sure = their_rival > rule.sure_share * np.bincount(on_gold.item, on_gold.weights(~trusted))
    wins = ((ours > our_rival) & they_were_sure).sum()
    # Marks that both groups get wrong count too: they are what a reviewer's corrections look like.
    is_proven = wins >= rule.least_marks + rule.wins_per_loss * (ours < our_rival).sum()
    return replace(support, trusted=trusted) if is_proven else support


def with_trust(votes: Votes, trusted: BoolArray | None, share: float) -> Votes:
    """The votes, where the distrusted workers on an item have `share` of one vote between them."""
    if trusted is None:
        return votes
    distrusted = ~trusted[votes.worker]
    together = np.maximum(np.bincount(votes.item, votes.weight * distrusted)[votes.item], 1)
    return replace(votes, weight=np.where(distrusted, votes.weight * share / together, votes.weight))


class _Tally:
    """Some of the labels, grouped by item and by (item, label)."""

    def __init__(self, votes: Votes, rows: BoolArray, gold: IntArray) -> None:
        self.n_workers, self.worker, self.weight = votes.n_workers, votes.worker[rows], votes.weight[rows]
        item, self.label = votes.item[rows], votes.label[rows]
        self.item = np.unique(item, return_inverse=True)[1]
        self.same = np.unique(self.item * votes.n_classes + self.label, return_inverse=True)[1]
        self.is_marked, self.is_right = gold[item] != NO_GOLD, gold[item] == self.label

    def weights(self, group: BoolArray) -> FloatArray:
        return self.weight * group[self.worker]

    def per_worker(self, values: FloatArray | BoolArray) -> FloatArray:
        return total_by(self.worker, self.weight * values, self.n_workers)

    def gold_and_rival(self, group: BoolArray) -> tuple[FloatArray, FloatArray]:
        """By item: the group's votes for gold, and for the strongest other class."""
        weights = self.weights(group)
        right = total_by(self.item, weights * self.is_right)
        rival = np.zeros(len(right))
        np.maximum.at(rival, self.item, np.bincount(self.same, weights)[self.same] * ~self.is_right)
        return right, rival

    def agreement(self, group: BoolArray, with_gold: bool) -> tuple[FloatArray, FloatArray]:
        """By worker: how often they agreed with the group's other members, and how often they met."""
        weights = self.weights(group)
        agreed = np.bincount(self.same, weights)[self.same] - weights + with_gold * self.is_right
        met = np.maximum(np.bincount(self.item, weights)[self.item] - group[self.worker], 0)
        met += with_gold * self.is_marked
        return self.per_worker(np.minimum(agreed, met)), self.per_worker(met)


def _split_workers(tally: _Tally, trusted: BoolArray, rule: GoldTrustThresholds) -> tuple[BoolArray, float]:
    """Each worker joins the group that they agree with more; and by how much the groups keep apart."""
    for round_ in range(_ROUNDS + 1):
        ours, met_ours = tally.agreement(trusted, with_gold=True)
        theirs, met_theirs = tally.agreement(~trusted, with_gold=False)
        if round_ < _ROUNDS:
            usual = (ours + theirs).sum() / (met_ours + met_theirs).sum()
            trusted = (ours + usual) / (met_ours + 1) > (theirs + usual) / (met_theirs + 1)

    def rate(agreed: FloatArray, met: FloatArray, group: BoolArray) -> float:
        return float(agreed[group].sum() / max(met[group].sum(), 1e-9))

    # Workers who always give one answer agree with each other too, and are right whenever it is the gold.
    given = np.bincount(tally.label, tally.weights(trusted))
    chance, n_pairs = np.square(given / max(given.sum(), 1e-9)).sum(), met_ours[trusted].sum()
    beyond_chance = (ours[trusted].sum() - chance * n_pairs) / (n_pairs + rule.chance_pairs)
    share, (least, most) = given.sum() / tally.weight.sum(), rule.label_share
    if beyond_chance <= rule.least_kappa * max(1 - chance, 0.2) or not least <= share <= most:
        return trusted, 0.0
    within = min(rate(ours, met_ours, trusted), rate(theirs, met_theirs, ~trusted))
    return trusted, within - rate(theirs, met_theirs, trusted)
