"""Merged answers in an estimator's results, and who contributed to them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.data.coded import Coded
from annowidgets.data.gold import Gold
from annowidgets.distances.label_distances import LabelDistances
from annowidgets.distances.leaning import Leans, Lesson
from annowidgets.distances.merging import Merged, Merger, vote_shares
from annowidgets.errors import InputError
from annowidgets.estimators.estimates import Estimates
from annowidgets.models.core.arrays import FloatArray, IntArray, ObjectArray
from annowidgets.models.mas.scores import LabelScores, pick
from annowidgets.wording import counted


def merge_answers(
    merger: Merger,
    picked: Estimates,
    weights: FloatArray,
    n_jobs: int | None,
    previous: Merged | None = None,
    keep: float | None = None,
) -> tuple[Estimates, Merged]:
    """Merges every task that has no gold; or, where that would do harm, keeps the picks and says why."""
    shares = vote_shares(merger.coded.layout, weights, picked.error, merger.kind.vote_powers)
    start = np.where(picked.is_gold | (merger.objection is not None), -1, picked.answer_row)
    merged = merger.merge(start, shares, n_jobs, previous, keep)
    answer = np.where(picked.is_gold, picked.answer, _answers(merger, merged, picked.answer_row))
    row, notes = np.where(merged.pick < 0, picked.answer_row, merged.answer_row), picked.notes
    if merger.objection is not None:
        notes += (f"The answers are picked and not merged, because {merger.objection}.",)
    return replace(picked, answer=answer, answer_row=row, tie=picked.tie & (row >= 0), notes=notes), merged


def merge_without_leans(
    distances: LabelDistances,
    gold: Gold,
    picked: Estimates,
    weights: FloatArray,
    unaided: Callable[[], LabelScores],
    n_jobs: int | None,
    previous: Merged | None,
) -> tuple[Estimates, Merged]:
    """`merge_answers`, less each worker's lean and what the gold shows of the crowd's.

    `unaided` scores the labels as if no task had gold, though with the workers as the gold has shown them.
    """
    merger, leans, kind = distances.derived(Merger.after_trial), distances.derived(Leans), distances.kind
    estimates, merged = merge_answers(merger, picked, weights, n_jobs, previous)
    if merger.objection or not (kind.leans or kind.keep_share):
        return estimates, merged
    n_checks = leans.tuning.checks - sum(gold.origin(task) == "spot_check" for task in gold.labels)
    golds, tasks, learnt = [gold], np.flatnonzero(~picked.is_gold), []
    if kind.leans and 0 < n_checks < len(tasks) and "chosen" in gold.origins.values():
        golds.append(replace(gold, origins=dict.fromkeys(gold.labels, "spot_check")))
    lesson, *if_all_were_fair = _lessons(merger, leans, golds, unaided)
    if lesson.keep and kind.keep_share:
        usual = estimates.answer
        estimates, merged = merge_answers(merger, picked, weights, n_jobs, previous, lesson.keep)
        fault = f"marks too {'much' if lesson.keep > kind.keep_share else 'little'}"
        learnt.append(
            f"Your marks show that the crowd {fault}, so {kind.part_noun} now "
            f"need {lesson.keep:.0%} of the vote and not {kind.keep_share:.0%}; "
            f"{counted((estimates.answer != usual).sum(), 'answer')} changed."
        )
    answer = estimates.answer.copy()
    if lesson.leans:
        answer[tasks] = leans.removed(answer[tasks], lesson.leans, tasks)
        fault, done = kind.describe_leans(lesson.leans)
        n_changed = counted((answer != estimates.answer).sum(), "answer")
        learnt.append(f"Your marks show that the crowd {fault}; {n_changed} {done}.")
    elif if_all_were_fair and (suspected := if_all_were_fair[0].leans) and not picked.checks_wanted:
        estimates = _asking_for_checks(estimates, kind.describe_leans(suspected)[0], n_checks)
    row = estimates.answer_row
    if lesson.leans or merger.coded is not distances.data.coded:
        row = _rows_that_gave(distances.data.coded, answer, picked.answer_row)
    learnt, tie = [*picked.learnt, *learnt], picked.tie & (row >= 0)
    return replace(estimates, answer=answer, answer_row=row, tie=tie, learnt=tuple(learnt)), merged


def with_lean_advice(
    distances: LabelDistances, gold: Gold, picked: Estimates, unaided: Callable[[], LabelScores]
) -> Estimates:
    """A picked answer stays a worker's own label, so a lean that the gold shows is only reported."""
    leans, coded = distances.derived(Leans), distances.data.coded
    if not distances.kind.leans or not len(tasks := leans.teaching_tasks(gold)):
        return picked
    rows = pick(coded.layout, unaided().error, coded.label)[0][tasks]
    found = leans.lesson(gold, tasks, {None: coded.distinct[coded.label[rows]]}).leans
    if not found:
        return picked
    advice = (
        f"Your marks show that the crowd {distances.kind.describe_leans(found)[0]}. "
        "Each answer is still one worker's own label; MAS(merge=True) would correct them."
    )
    return replace(picked, learnt=(*picked.learnt, advice))


def _lessons(
    merger: Merger, leans: Leans, golds: list[Gold], unaided: Callable[[], LabelScores]
) -> list[Lesson]:
    """Merges the gold tasks as if they had no gold, at each share of the vote, and compares."""
    kind, layout, taught = merger.kind, merger.coded.layout, list(map(leans.teaching_tasks, golds))
    if not len(every := np.concatenate(taught)):
        return [Lesson()] * len(golds)
    scores, start = unaided(), np.full(layout.n_tasks, -1)
    start[every] = pick(layout, scores.error, merger.coded.label)[0][every]
    shares = vote_shares(layout, scores.weights, scores.error, kind.vote_powers)
    answers = {
        keep: _answers(merger, merger.merge(start, shares, 1, None, keep, is_trial=True), start)
        for keep in dict.fromkeys((kind.keep_share, *(leans.tuning.keep_shares if kind.keep_share else ())))
    }
    return [
        leans.lesson(gold, tasks, {keep: own[tasks] for keep, own in answers.items()})
        for gold, tasks in zip(golds, taught, strict=True)
    ]


def _asking_for_checks(estimates: Estimates, fault: str, n_checks: int) -> Estimates:
    note = (
        f"On the tasks that you marked, the crowd {fault}. That may hold for those tasks alone, so the other "
        f"answers are not corrected. Make {counted(n_checks, 'spot check')} to settle it."
    )
    return replace(estimates, notes=(*estimates.notes, note), checks_wanted=n_checks)


def _answers(merger: Merger, merged: Merged, picked_row: IntArray) -> ObjectArray:
    """By task: the merged answer, or the pick where there was nothing to merge."""
    return np.where(merged.pick < 0, merger.coded.distinct[merger.coded.label[picked_row]], merged.answer)


def _rows_that_gave(coded: Coded, answer: ObjectArray, picked_row: IntArray) -> IntArray:
    """By task: a row whose label is the answer, the pick if it is; or -1."""
    gave, row = coded.distinct[coded.label] == answer[coded.layout.task], np.full(len(answer), -1)
    tasks, first = np.unique(coded.layout.task[gave], return_index=True)
    row[tasks] = np.flatnonzero(gave)[first]
    return np.where((picked_row >= 0) & gave[picked_row], picked_row, row)


def contributions(model: Any, task: Any) -> pd.DataFrame:
    """Who contributed what to a task's answer.

    Parameters
    ----------
    model : Estimator
        A fitted estimator, usually ``MAS(merge=True)``.
    task : object
        The task's id.

    Returns
    -------
    pandas.DataFrame
        One row for each of the task's labels: its ``worker``, its ``weight`` in the task's vote (the
        weights add up to 1), and its ``contribution``, which says in words how it compares with the answer.

    Examples
    --------
    >>> import annowidgets as aw
    >>> import pandas as pd
    >>> from annowidgets.estimators.merging import contributions
    >>> labels = [["cat", "dog"], ["cat", "fox"], ["dog", "owl"], ["cat"], ["cat"], ["cat"]]
    >>> frame = pd.DataFrame({"task": [1, 1, 1, 2, 2, 2], "worker": list("abcabc"), "label": labels})
    >>> model = aw.MAS(kind="set", inference="em", merge=True).fit(frame)
    >>> contributions(model, 1).round(2)
      worker  weight                 contribution
    0      a    0.50              members: 2 of 2
    1      b    0.25  members: 1 of 2; 1 outvoted
    2      c    0.25  members: 1 of 2; 1 outvoted
    """
    data: Annotations = model.data_
    coded, code = data.coded, data.coded.task_code(task)
    if code is None:
        raise InputError(f"There is no task {task!r}.")
    rows, answer = coded.layout.rows(code), model.estimates_.answer[code]
    merged = getattr(model, "merged_", None)
    weights = (merged.shares if merged else getattr(model, "weights_", coded.layout.vote))[rows]
    return pd.DataFrame(
        {
            "worker": coded.workers[coded.layout.worker[rows]],
            "weight": weights / weights.sum(),
            "contribution": [data.kind_spec.contribution(label, answer) for label in coded.labels_of(code)],
        }
    )
