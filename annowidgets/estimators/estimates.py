"""What every estimator concludes, as arrays in the order of `Annotations.coded`."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold
from annowidgets.errors import InputError
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray, ObjectArray
from annowidgets.models.mas.scores import pick
from annowidgets.models.stats.intervals import wilson_interval


@dataclass(frozen=True, eq=False)
class Estimates:
    """What an estimator concludes, as arrays in the order of `Annotations.coded`.

    Parameters
    ----------
    error : ndarray of float
        By label: its estimated distance from the truth, in the distance's own unit.
    answer : ndarray of object
        By task: the answer, as a parsed label.
    answer_row : ndarray of int
        By task: a row that gave the answer, or -1 where no worker did, as with a merge or typed gold.
    confidence : ndarray of float
        By task: the score to expect of the answer, from 0 to 1. It is 1 for gold.
    difficulty : ndarray of float
        By task: how far its labels lie from the truth. Higher is harder.
    tie, is_gold : ndarray of bool
        By task: whether another answer was as good, and whether the answer is gold.
    skill, skill_low, skill_high : ndarray of float
        By worker: the skill, where higher is better, and the ends of its 90% interval.
    loss_history : tuple of float
        The objective after each iteration.
    notes : tuple of str
        Sentences for the user, such as that gold and agreement point opposite ways.
    converged : bool
        False if the fit has not ended, or stopped at its limit of iterations.
    learnt : tuple of str
        What the gold has taught the model about the other tasks, in plain sentences.
    checks_wanted : int
        If the gold points against the crowd but proves too little: how many random checks would settle it.
    check_first : ndarray of float, optional
        By task: what its gold is expected to add to the summed score of the other tasks. The queue counts it.

    Examples
    --------
    >>> import annowidgets as aw
    >>> labels = {"task": [1, 1, 2, 2], "worker": list("abab"), "label": ["cat", "dog", "dog", "dog"]}
    >>> aw.MajorityVote().fit(labels).estimates_.tie.tolist()
    [True, False]
    """

    error: FloatArray
    answer: ObjectArray
    answer_row: IntArray
    confidence: FloatArray
    difficulty: FloatArray
    tie: BoolArray
    is_gold: BoolArray
    skill: FloatArray
    skill_low: FloatArray
    skill_high: FloatArray
    loss_history: tuple[float, ...] = ()
    notes: tuple[str, ...] = ()
    converged: bool = True
    learnt: tuple[str, ...] = ()
    checks_wanted: int = 0
    check_first: FloatArray | None = None

    @classmethod
    def from_errors(cls, data: Annotations, gold: Gold, error: Any) -> Self:
        """The estimates that follow from an error for each label.

        A task's answer is its gold, or else its label of least error, with a confidence of 1 minus that
        error. A worker's skill is 1 minus the mean error of their labels.

        Parameters
        ----------
        data : Annotations
            The labels.
        gold : Gold
            The known answers.
        error : array-like of float
            From 0 (surely right) to 1, for each label in the order of `data.coded`.
        """
        coded, layout, kind = data.coded, data.coded.layout, data.kind_spec
        error = np.asarray(error, dtype=float)
        if error.shape != (layout.n_labels,) or not ((error >= 0) & (error <= 1)).all():
            raise InputError(f"error must hold a number from 0 to 1 for each of the {len(data):,} labels.")
        row, tie = pick(layout, error, coded.label)
        answer, confidence = coded.distinct[coded.label[row]], 1 - error[row]
        is_gold = np.zeros(layout.n_tasks, dtype=bool)
        for task, label in gold.labels.items():
            if kind.is_whole(label):
                same = [kind.key(given) == kind.key(label) for given in coded.labels_of(task)]
                row[task] = layout.starts[task] + same.index(True) if any(same) else -1
                answer[task], confidence[task], is_gold[task] = label, 1.0, True
        difficulty = np.bincount(layout.task, layout.vote * error) / np.bincount(layout.task, layout.vote)
        n_votes = np.bincount(layout.worker, layout.vote).astype(float)
        skill = 1 - np.bincount(layout.worker, layout.vote * error) / n_votes
        by_task = answer, row, confidence, difficulty, tie & ~is_gold, is_gold
        return cls(error, *by_task, skill, *wilson_interval(skill, n_votes)).with_partial_gold(data, gold)

    def with_partial_gold(self, data: Annotations, gold: Gold) -> Self:
        """Gold for a part corrects its answer. Having no distance to a label, it teaches nothing."""
        partial = {task: part for task, part in gold.labels.items() if not self.is_gold[task]}
        if not partial:
            return self
        answer, row = self.answer.copy(), self.answer_row.copy()
        for task, part in partial.items():
            corrected = data.kind_spec.completed(part, answer[task], data.source(data.coded.tasks[task]))
            if corrected != answer[task]:
                answer[task], row[task] = corrected, -1
        return replace(self, answer=answer, answer_row=row)
