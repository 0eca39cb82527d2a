"""What the class models tell `weigh_gold`, and what they do if it overturns the crowd.

A row is one worker's label for a whole task. Its distance from another is the number of items that differ.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annowidgets.models.classes.corrections import ClassCorrections
from annowidgets.models.classes.votes import NO_GOLD, Votes
from annowidgets.models.core import gold_trust
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.codes import total_by
from annowidgets.models.core.layout import Layout
from annowidgets.models.core.ragged import offsets, owners, ranges


@dataclass(frozen=True, eq=False)
class AgreedClasses:
    """The labels, and what a fit without gold made of them. The votes follow the layout's rows."""

    layout: Layout
    votes: Votes
    task: IntArray
    """By item."""
    best: IntArray
    """By item: the answer."""

    def weigh(self, gold: IntArray, origin: IntArray, corrections: ClassCorrections) -> gold_trust.GoldTrust:
        """`gold` is by item, and `origin` by task."""
        layout, marked = self.layout, gold != NO_GOLD
        has_gold = total_by(self.task, marked, layout.n_tasks) > 0
        part, rows = layout.only(has_gold)
        given, row = self._votes_of(rows), owners(self._sizes[rows])
        kept = marked[self.votes.item[given]]
        item, label, row = self.votes.item[given[kept]], self.votes.label[given[kept]], row[kept]
        wrong = label != gold[item]
        answer_to_gold = total_by(self.task, marked & (self.best != gold), layout.n_tasks)[has_gold]

        def follow(record: FloatArray) -> FloatArray:
            """A vote on each item among the better workers, in which the crowd's answer breaks ties."""
            weight = (part.vote * (record < 0))[row]
            same = np.unique(item * self.votes.n_classes + label, return_inverse=True)[1]
            tally = total_by(same, weight)[same] + 1e-3 * (label == self.best[item])
            top = np.zeros(self.votes.n_items)
            np.maximum.at(top, item, tally)
            wins = tally == top[item]
            return total_by(part.task[row], wins * wrong / total_by(item, wins)[item], part.n_tasks)

        return gold_trust.weigh_gold(
            gold_trust.Marks(part, total_by(row, wrong, len(rows)), answer_to_gold, origin[has_gold]),
            self._dissent,
            follow,
            lambda record: self._corroboration(record, has_gold, corrections.least_kappa),
            corrections.gold_trust,
        )

    def _corroboration(self, record: FloatArray, has_gold: BoolArray, least_kappa: float) -> float:
        rows = gold_trust.stand_ins(self.layout, self._error, record, has_gold)
        best, second, agreed = (self.votes.label[self._votes_of(each)] for each in rows)
        if not len(best):
            return 0.0
        # Workers who nearly always give one class side with each other too, but only by chance.
        shares = [np.bincount(each, minlength=self.votes.n_classes) / len(best) for each in (best, second)]
        differ, by_chance = (best != second).mean(), 1 - shares[0] @ shares[1]
        kappa = 1 - (differ + 0.01) / (by_chance + 0.01)
        return min(gold_trust.corroboration((best != agreed).mean(), differ), kappa - least_kappa)

    def _votes_of(self, rows: IntArray) -> IntArray:
        return ranges(offsets(self._sizes)[rows], self._sizes[rows])

    @cached_property
    def _sizes(self) -> IntArray:
        """By row: its number of items."""
        return np.bincount(self.task, minlength=self.layout.n_tasks)[self.layout.task]

    @cached_property
    def _dissent(self) -> FloatArray:
        """By worker. Only departures from the answer that someone shares count, as the rest are slips."""
        layout, votes = self.layout, self.votes
        differs = np.flatnonzero(votes.label != self.best[votes.item])
        same = np.unique(votes.item[differs] * votes.n_classes + votes.label[differs], return_inverse=True)[1]
        is_shared = total_by(same, votes.weight[differs])[same] > 1.5
        shared = total_by(owners(self._sizes)[differs], 1.0 * is_shared, layout.n_labels)
        return layout.by_worker(layout.vote * layout.centred(shared)) / (layout.by_worker(layout.vote) + 1)

    @cached_property
    def _error(self) -> FloatArray:
        """By row: its distance from the answer."""
        differs = self.votes.label != self.best[self.votes.item]
        return total_by(owners(self._sizes), differs, self.layout.n_labels)


def with_trust(votes: Votes, trusted: BoolArray | None, share: float) -> Votes:
    """The votes, where the distrusted workers on an item have `share` of one vote between them."""
    if trusted is None:
        return votes
    distrusted = ~trusted[votes.worker]
    together = np.maximum(np.bincount(votes.item, votes.weight * distrusted)[votes.item], 1)
    return replace(votes, weight=np.where(distrusted, votes.weight * share / together, votes.weight))
