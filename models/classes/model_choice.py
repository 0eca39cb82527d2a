"""Lets gold choose between Dawid-Skene and a weighted vote, by a sequential test where the two differ."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from annowidgets.models.classes.beliefs import TIE, choose
from annowidgets.models.classes.corrections import ModelChoice
from annowidgets.models.classes.votes import NO_GOLD, Votes
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.codes import total_by
from annowidgets.models.core.origins import QUEUE, SPOT_CHECK


@dataclass(frozen=True, eq=False)
class Disagreements:
    """The items on which the two models differ, in the random order in which to check them."""

    item: IntArray
    by_model: IntArray
    by_vote: IntArray


def vote_against(
    votes: Votes, shares: FloatArray, best: IntArray, rule: ModelChoice
) -> tuple[IntArray, IntArray]:
    """The items where a weighted vote prefers another class to `best`, and that class.

    `shares` are those of a plain vote. A worker weighs more, the less they dissent from it.
    """
    cell, n_labels = votes.label * votes.n_items + votes.item, votes.given.reshape(votes.n_classes, -1).sum(0)
    dissent = np.maximum(n_labels - votes.per_worker(shares.ravel("F")[cell]), 0)
    typical = (dissent.sum() + 1) / (n_labels.sum() + 1)
    weight = ((n_labels + rule.prior_labels) / (dissent / typical + rule.prior_labels)) ** rule.weight_power
    tally = total_by(cell, votes.weight * weight[votes.worker], votes.n_classes * votes.n_items)
    tally = tally.reshape(votes.n_classes, -1).T
    # Gold may be of a class that nobody used, which has no column.
    known = np.flatnonzero(best < votes.n_classes)
    item = known[tally.max(axis=1)[known] > tally[known, best[known]] + TIE]
    return item, choose(tally[item])[0]


def fair_sample(is_marked: BoolArray, origin: IntArray, time: IntArray) -> IntArray:
    """The disagreements whose marks count, in the order in which they came to, so that history only grows.

    The queue prefers doubtful items, so its marks count only up to the first unmarked item in the random
    order. Other marks never count, since people mark where the current answer is wrong.
    """
    sample = np.flatnonzero(
        (origin == SPOT_CHECK) | ((origin == QUEUE) & np.logical_and.accumulate(is_marked))
    )
    counts_from = np.where(origin == SPOT_CHECK, time, np.maximum.accumulate(time))
    return sample[np.argsort(counts_from[sample], kind="stable")]


class Verdict:
    """What a `fair_sample` says of the two models. `gold` is by item, and `posterior` is Dawid-Skene's."""

    def __init__(
        self,
        between: Disagreements,
        sample: IntArray,
        gold: IntArray,
        posterior: FloatArray,
        rule: ModelChoice,
    ) -> None:
        self.between, self.posterior, self.rule = between, posterior, rule
        gold, now = gold[between.item], choose(posterior[between.item])[0]
        self.is_open = gold == NO_GOLD
        # Where gold has since changed the model's mind, the marks have not tested its new answer.
        self.still_differs = self.is_open & (now == between.by_model)
        wins = np.append(0, np.cumsum((gold == between.by_vote)[sample]))
        losses = np.append(0, np.cumsum((gold == between.by_model)[sample]))
        self.n_checked, self.n_for_vote, self.n_for_model = len(sample), int(wins[-1]), int(losses[-1])

        # After each mark: the vote's share of the disagreements is Beta(a, b).
        a = wins + rule.prior_marks
        b = losses + rule.prior_marks + rule.marks_per_share * len(gold) / len(posterior)
        self.a, self.b = float(a[-1]), float(b[-1])
        since_level = np.flatnonzero(wins <= losses)[-1] + 1
        self.vote_decides = bool((betainc(b, a, 0.5) >= rule.certainty)[since_level:].any())

    def for_vote(self) -> FloatArray:
        """The posterior, where the vote's answer gets the share that it won of the marks."""
        item, by_vote = self.between.item[self.still_differs], self.between.by_vote[self.still_differs]
        share = (self.n_for_vote + 1) / (self.n_for_vote + self.n_for_model + 2)
        posterior = self.posterior.copy(order="K")
        posterior[item] *= 1 - share
        posterior[item, by_vote] += share
        return posterior

    def worth_of_checks(self) -> FloatArray | None:
        """By item: its part of the right answers that settling the question should add. None if too few."""
        a, b, rule, n_items = self.a, self.b, self.rule, len(self.posterior)
        # The mean of max(2 × share − 1, 0), on the items where one of the two models is right.
        lead = 2 * a / (a + b) * betainc(b, a + 1, 0.5) - betainc(b, a, 0.5)
        n_telling = self.still_differs.sum() * (self.n_for_vote + self.n_for_model + 1) / (self.n_checked + 1)
        if self.vote_decides or lead * n_telling < max(rule.least_worth * n_items, 1):
            return None
        turn = np.flatnonzero(self.is_open)
        parts = np.maximum(rule.n_asked - (turn - turn[0]), 0) / (rule.n_asked * (rule.n_asked + 1) / 2)
        # Marks further on count only once the first gap is filled, so it gets their parts.
        parts[0] += 1 - parts.sum()
        return total_by(self.between.item[turn], lead * n_telling * parts, n_items)
