"""What a class model believes about each item, and how that becomes `Estimates` for tasks and workers."""

from dataclasses import dataclass, replace

import numpy as np

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold
from annowidgets.data.items import Items
from annowidgets.estimators.estimates import Estimates
from annowidgets.models.classes.calibration import skill_from
from annowidgets.models.classes.many_classes import ANY_OTHER
from annowidgets.models.classes.votes import NO_GOLD, Votes
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray, ObjectArray

TIE = 1e-9
_LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True, eq=False)
class Beliefs:
    """By item. The columns are the classes or, where these are too many, each item's `candidates`."""

    classes: ObjectArray
    best: IntArray
    tie: BoolArray
    gold: IntArray
    posterior: FloatArray
    """The model's own; what the workers' confusions are counted with."""
    probability: FloatArray
    """Calibrated."""
    candidates: IntArray | None = None

    def of(self, table: FloatArray, item: IntArray, label: IntArray) -> FloatArray:
        """The entries of `posterior` or `probability` for these items and classes."""
        gold = self.gold[item]
        if self.candidates is not None:
            found = np.where(self.candidates[item] == label[:, None], table[item], 0.0).sum(axis=1)
        else:
            found = table[item, np.minimum(label, table.shape[1] - 1)]
        return np.where(gold == NO_GOLD, found, gold == label) if (self.gold != NO_GOLD).any() else found

    def dense(self, table: FloatArray) -> FloatArray:
        """`posterior` or `probability` with a column for every class, and no zeros."""
        full = np.empty((len(table), len(self.classes)))
        if self.candidates is None:
            full[:] = _LEAST_PROBABILITY
            np.maximum(table, _LEAST_PROBABILITY, out=full[:, : table.shape[1]])
        else:
            listed = self.candidates != ANY_OTHER
            n_others = np.maximum(len(self.classes) - listed.sum(axis=1), 1)
            full[:] = np.maximum(table[:, -1] / n_others, _LEAST_PROBABILITY)[:, None]
            full[np.nonzero(listed)[0], self.candidates[listed]] = np.maximum(
                table[listed], _LEAST_PROBABILITY
            )
        marked = np.flatnonzero(self.gold != NO_GOLD)
        full[marked] = np.finfo(float).tiny
        full[marked, self.gold[marked]] = 1.0
        return full / full.sum(axis=1, keepdims=True)

    def with_gold(self) -> "Beliefs":
        marked = self.gold != NO_GOLD
        return replace(self, best=np.where(marked, self.gold, self.best), tie=self.tie & ~marked)


def choose(probability: FloatArray, candidates: IntArray | None = None) -> tuple[IntArray, BoolArray]:
    """Each item's likeliest class, and whether it tied. A tie goes to the class that sorts first."""
    scores = probability if candidates is None else np.where(candidates == ANY_OTHER, -1.0, probability)
    leading = scores >= scores.max(axis=1, keepdims=True) - TIE
    column = leading.argmax(axis=1)
    best = column if candidates is None else candidates[np.arange(len(column)), column]
    return best, leading.sum(axis=1) > 1


def skill_sums(votes: Votes, beliefs: Beliefs) -> tuple[FloatArray, FloatArray]:
    """By worker: the expected number of right labels, and of labels. Those of partitions add up."""
    # Only labels that something could have contradicted count: nobody earns trust by working alone.
    checked = votes.checked(beliefs.gold)
    right = votes.per_worker(checked * beliefs.of(beliefs.posterior, votes.item, votes.label))
    return right, votes.per_worker(checked)


def estimates_of(
    data: Annotations,
    gold: Gold,
    items: Items,
    beliefs: Beliefs,
    loss_history: tuple[float, ...] = (),
    notes: tuple[str, ...] = (),
) -> Estimates:
    layout, votes, best = data.coded.layout, items.votes, beliefs.best
    given = beliefs.of(beliefs.probability, votes.item, votes.label)
    confidence = beliefs.of(beliefs.probability, np.arange(votes.n_items), best)
    differs, tie = votes.label != best[votes.item], beliefs.tie
    answer, is_gold = items.decode(best, beliefs.classes), beliefs.gold != NO_GOLD

    if items.row is not None:
        entities = _Entities(items, beliefs, layout.n_tasks)
        given = entities.expected_f1(votes.item, votes.label, given, items.row, layout.task)
        tasks = np.arange(layout.n_tasks)
        confidence = entities.expected_f1(np.arange(votes.n_items), best, confidence, items.task, tasks)
        differs = np.bincount(items.row, differs, layout.n_labels) > 0
        tie = np.bincount(items.task, tie, layout.n_tasks) > 0
        is_gold = np.isin(tasks, list(gold.labels)) & (np.bincount(items.task, ~is_gold, layout.n_tasks) == 0)
        confidence[is_gold] = 1.0
        if items.bounds is not None and not items.is_binary:
            # Gold spans keep their own offsets, which need not fall between tokens.
            for task, label in gold.labels.items():
                answer[task] = label

    answer_row = np.full(layout.n_tasks, -1)
    agreeing = np.flatnonzero(~differs)[::-1]
    answer_row[layout.task[agreeing]] = agreeing
    if items.is_binary or items.bounds is not None:
        labels = data.coded.distinct[data.coded.label[answer_row]]
        answer_row[[ours != theirs for ours, theirs in zip(answer, labels, strict=True)]] = -1

    skill, low, high = skill_from(*skill_sums(votes, beliefs))

    error = 1 - given
    difficulty = np.bincount(layout.task, layout.vote * error) / np.bincount(layout.task, layout.vote)
    return Estimates(
        error=error,
        answer=answer,
        answer_row=answer_row,
        confidence=confidence,
        difficulty=difficulty,
        tie=tie,
        is_gold=is_gold,
        skill=skill,
        skill_low=low,
        skill_high=high,
        loss_history=loss_history,
        notes=notes,
    )


class _Entities:
    """Scores tag sequences against the tokens' probabilities."""

    def __init__(self, items: Items, beliefs: Beliefs, n_tasks: int) -> None:
        probability = beliefs.dense(beliefs.probability)
        self.is_first, self.inside = items.position == 0, items.inside(beliefs.classes)
        entity, carries_on = 1 - probability[:, 0], probability @ self.inside
        carries_on = np.minimum(carries_on, np.roll(entity, 1)) * ~self.is_first
        self.ends = 1 - np.roll(carries_on, -1)
        self.expected = np.bincount(items.task, entity - carries_on, n_tasks)
        self.none = np.exp(np.bincount(items.task, np.log(probability[:, 0]), n_tasks))

    def expected_f1(
        self, item: IntArray, tag: IntArray, probability: FloatArray, owner: IntArray, task: IntArray
    ) -> FloatArray:
        """By owner, whose task is `task`. An entity is as likely as its least likely token, or its end."""
        marked = np.flatnonzero(tag)
        opens = ~self.inside[tag[marked]] | (tag[marked - 1] == 0) | self.is_first[item[marked]]
        firsts, lasts = np.flatnonzero(opens), marked[np.roll(opens, -1)]
        right = np.minimum(np.minimum.reduceat(probability[marked], firsts), self.ends[item[lasts]])
        n_marked = np.bincount(owner[lasts], minlength=len(task))
        f1 = 2 * np.bincount(owner[lasts], right, len(task)) / np.maximum(n_marked + self.expected[task], 1)
        return np.clip(np.where(n_marked > 0, f1, self.none[task]), 0, 1)
