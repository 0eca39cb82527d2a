"""What a class model believes about each item, and what follows for its workers."""

from dataclasses import dataclass, replace

import numpy as np

from annowidgets.models.classes.corrections import ClassCorrections
from annowidgets.models.classes.dawid_skene import shrunk_accuracy
from annowidgets.models.classes.many_classes import ANY_OTHER
from annowidgets.models.classes.votes import NO_GOLD, Votes, normalised
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray, ObjectArray
from annowidgets.models.core.sums import Sums
from annowidgets.models.stats.intervals import wilson_interval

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
        full, table = np.empty((len(table), len(self.classes))), np.maximum(table, _LEAST_PROBABILITY)
        if self.candidates is None:
            full[:, : table.shape[1]], full[:, table.shape[1] :] = table, _LEAST_PROBABILITY
        else:
            listed = self.candidates != ANY_OTHER
            n_others = np.maximum(len(self.classes) - listed.sum(axis=1), 1)
            full[:] = np.maximum(table[:, -1] / n_others, _LEAST_PROBABILITY)[:, None]
            full[np.nonzero(listed)[0], self.candidates[listed]] = table[listed]
        marked = np.flatnonzero(self.gold != NO_GOLD)
        full[marked] = np.finfo(float).tiny
        full[marked, self.gold[marked]] = 1.0
        return normalised(full)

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


@dataclass(frozen=True, eq=False)
class SkillCounts(Sums):
    """By worker: the expected number of right labels, and the number of labels."""

    right: FloatArray
    labels: FloatArray

    def skills(self, corrections: ClassCorrections) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Each worker's accuracy, and the ends of its interval."""
        skill = shrunk_accuracy(self.right, self.labels, corrections)[0]
        return skill, *wilson_interval(skill, self.labels)


def skill_counts(votes: Votes, beliefs: Beliefs) -> SkillCounts:
    # Only labels that something could have contradicted count: nobody earns trust by working alone.
    checked = votes.checked(beliefs.gold)
    right = votes.per_worker(checked * beliefs.of(beliefs.posterior, votes.item, votes.label))
    return SkillCounts(right, votes.per_worker(checked))
