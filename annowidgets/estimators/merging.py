"""Answers that no single worker gave, built from all of a task's labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.data.coded import Coded, object_array
from annowidgets.distances.label_distances import LabelDistances
from annowidgets.distances.spreading import job_count, spread
from annowidgets.errors import InputError
from annowidgets.estimators.estimates import Estimates
from annowidgets.kinds import Ballot, Kind
from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.models.core.layout import Layout

_TASKS_AT_ONCE = 1000
_TRIAL_TASKS = 100
_TRIAL_LABELS = 12
_STEPS_AN_OCTAVE = 6


@dataclass(frozen=True, eq=False)
class Merged:
    estimates: Estimates
    """With the merged answers in place of the picks."""
    pick: IntArray
    """By task: the row that its merge started from; -1 where nothing was merged."""
    shares: FloatArray
    """By row: its share of its task's vote."""


# Beside the distances, so that the frames of one fit share their merges just as refits do.
_LATEST: WeakKeyDictionary[LabelDistances, Merged] = WeakKeyDictionary()
_OBJECTIONS: WeakKeyDictionary[LabelDistances, str | None] = WeakKeyDictionary()


def merge_answers(
    data: Annotations,
    distances: LabelDistances,
    estimates: Estimates,
    weights: FloatArray,
    n_jobs: int | None = None,
    previous: Merged | None = None,
) -> Merged:
    """Merges every task that has no gold; or, where that would do harm, keeps the picks and says why."""
    if distances not in _OBJECTIONS:
        _OBJECTIONS[distances] = objection_to_merging(distances)
    previous = _LATEST.get(distances, previous)
    merged = merge_unless(_OBJECTIONS[distances], data, estimates, weights, n_jobs, previous)
    _LATEST[distances] = merged
    return merged


def merge_unless(
    objection: str | None,
    data: Annotations,
    estimates: Estimates,
    weights: FloatArray,
    n_jobs: int | None = None,
    previous: Merged | None = None,
) -> Merged:
    coded, kind, layout = data.coded, data.kind_spec, data.coded.layout
    shares = vote_shares(layout, weights, estimates.error, kind.vote_powers)
    if objection is not None:
        note = f"The answers are picked and not merged, because {objection}."
        return Merged(replace(estimates, notes=(*estimates.notes, note)), np.full(layout.n_tasks, -1), shares)

    starts = layout.starts[:-1]
    # A worker's repeats alone are nothing to merge.
    disputed = np.minimum.reduceat(coded.label, starts) != np.maximum.reduceat(coded.label, starts)
    disputed &= layout.worker[starts] != layout.worker[layout.starts[1:] - 1]
    pick = np.where(disputed & ~estimates.is_gold, estimates.answer_row, -1)
    answer, answer_row, stale = estimates.answer.copy(), estimates.answer_row.copy(), pick >= 0
    if previous is not None:
        # Marks on single tokens are applied later, so `previous` still holds the plain merges.
        same = stale & (pick == previous.pick) & np.logical_and.reduceat(shares == previous.shares, starts)
        answer[same], answer_row[same] = previous.estimates.answer[same], previous.estimates.answer_row[same]
        stale &= ~same

    tasks, jobs = np.flatnonzero(stale), job_count(n_jobs)
    for first in range(0, len(tasks), _TASKS_AT_ONCE * jobs):
        some = tasks[first : first + _TASKS_AT_ONCE * jobs]
        rows = [np.arange(layout.starts[task], layout.starts[task + 1]) for task in some]
        ballots, donors = zip(
            *(_ballot(coded, own, row, shares) for own, row in zip(rows, pick[some], strict=True)),
            strict=True,
        )
        size = max(-(-len(some) // jobs), 100)
        batches = [(kind, ballots[at : at + size]) for at in range(0, len(some), size)]
        answer[some] = object_array([label for done in spread(_merge_all, batches, jobs) for label in done])
        for task, ballot, own in zip(some, ballots, donors, strict=True):
            given = answer[task] in ballot.labels
            answer_row[task] = own[ballot.labels.index(answer[task])] if given else -1
    tie = estimates.tie & (answer_row >= 0)
    return Merged(replace(estimates, answer=answer, answer_row=answer_row, tie=tie), pick, shares)


def vote_shares(
    layout: Layout, weights: FloatArray, error: FloatArray, powers: tuple[float, float]
) -> FloatArray:
    """Each row's share: its worker's reliability over its own estimated error, to the kind's powers.

    Shares move in steps, so a refit that barely changes a task finds its merge already made.
    """
    starts = layout.starts[:-1]
    floor = 0.1 * np.bincount(layout.task, layout.vote * error) / np.bincount(layout.task, layout.vote)
    tiny = np.finfo(float).tiny
    merit = powers[0] * np.log2(weights / layout.vote + tiny)
    merit -= powers[1] * np.log2(error + floor[layout.task] + tiny)
    behind = np.maximum(merit - np.maximum.reduceat(merit, starts)[layout.task], -40)
    votes = layout.vote * 2 ** (np.round(behind * _STEPS_AN_OCTAVE) / _STEPS_AN_OCTAVE)
    return votes / np.bincount(layout.task, votes)[layout.task]


def objection_to_merging(distances: LabelDistances) -> str | None:
    """Why merging would do harm on this data, if it would; judged from the labels alone, never from gold.

    On some tasks one label is held out. If the merge of the others lies clearly farther from it than their
    most central label does, merging does not suit the data or the distance.
    """
    coded, kind, layout = distances.data.coded, distances.kind, distances.data.coded.layout
    if type(kind).merge is Kind.merge:
        return f"labels of kind {kind.name!r} cannot be merged; name another with kind="
    shared = np.flatnonzero(np.bincount(layout.task, layout.vote) > 1.5)
    if not len(shared):
        return None
    whole, rest, held_out = [], [], []
    equal = np.ones(layout.n_labels)
    for task in shared[np.linspace(0, len(shared) - 1, min(len(shared), _TRIAL_TASKS)).astype(int)]:
        rows = np.arange(layout.starts[task], layout.starts[task + 1])
        square = distances.matrix(task)
        own = np.unique(layout.worker[rows], return_index=True)[1][:_TRIAL_LABELS]
        whole.append(_central_ballot(coded, rows[own], square[np.ix_(own, own)], equal))
        if len(own) > 3:
            held_out.append(rows[own[task % len(own)]])
            own = np.delete(own, task % len(own))
            rest.append(_central_ballot(coded, rows[own], square[np.ix_(own, own)], equal))
    if (objection := kind.objection_to_merging(whole)) or len(rest) < 20:
        return objection
    answers = [*kind.merge_all(rest), *(ballot.labels[0] for ballot in rest)]
    to_merge, to_pick = distances.rows_to(np.tile(held_out, 2), answers, np.arange(len(answers))).reshape(
        2, -1
    )
    loss = to_merge - to_pick
    if loss.mean() > 2 * loss.std() / np.sqrt(len(loss)) + 0.1 * to_pick.mean():
        return "in a trial, merged answers lay farther from held-out labels than picked ones"
    return None


def contributions(model: Any, task: Any) -> pd.DataFrame:
    """Who contributed what to a task's answer: columns worker, weight and contribution, one row a label."""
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


def _ballot(coded: Coded, rows: Any, pick: int, weights: FloatArray) -> tuple[Ballot, list[int]]:
    """Equal labels pool their weight. Also a row that gave each."""
    first, pooled = {int(coded.label[pick]): pick}, {int(coded.label[pick]): 0.0}
    for row, code, weight in zip(rows, coded.label[rows].tolist(), weights[rows].tolist(), strict=True):
        first.setdefault(code, row)
        pooled[code] = pooled.get(code, 0.0) + weight
    total = sum(pooled.values())
    ballot = Ballot([coded.distinct[code] for code in pooled], [weight / total for weight in pooled.values()])
    return ballot, list(first.values())


def _central_ballot(coded: Coded, rows: IntArray, square: FloatArray, equal: FloatArray) -> Ballot:
    return _ballot(coded, rows, rows[square.sum(axis=1).argmin()], equal)[0]


def _merge_all(kind: Kind, ballots: Sequence[Ballot]) -> list[Any]:
    return kind.merge_all(ballots)
