"""Answers that no single worker gave, built from all of a task's labels."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.errors import InputError
from annowidgets.estimators.distances import LabelDistances
from annowidgets.estimators.estimates import Estimates
from annowidgets.kinds import Ballot
from annowidgets.models.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class Merged:
    estimates: Estimates
    shares: FloatArray
    """By row: its share of the vote on its task."""


def merge_answers(
    data: Annotations,
    distances: LabelDistances,
    estimates: Estimates,
    weights: FloatArray,
    n_jobs: int | None = None,
    previous: Merged | None = None,
) -> Merged:
    coded, kind, layout = data.coded, data.kind_spec, data.coded.layout
    shares = weights / np.bincount(layout.task, weights)[layout.task]
    answer, answer_row = estimates.answer.copy(), estimates.answer_row.copy()
    for task in np.flatnonzero(~estimates.is_gold & (answer_row >= 0)):
        rows = layout.rows(task)
        votes = {coded.label[answer_row[task]]: 0.0}
        for code, share in zip(coded.label[rows], shares[rows].tolist(), strict=True):
            votes[code] = votes.get(code, 0.0) + share
        labels = [coded.distinct[code] for code in votes]
        merged = kind.merge(Ballot(labels, list(votes.values())))
        if merged is not labels[0] and merged != labels[0]:
            answer[task], answer_row[task] = merged, -1
    return Merged(replace(estimates, answer=answer, answer_row=answer_row), shares)


def contributions(model: Any, task: Any) -> pd.DataFrame:
    """Who contributed what to a task's answer: columns worker, weight and contribution, in row order."""
    data = model.data_
    coded, code = data.coded, data.coded.task_code(task)
    if code is None:
        raise InputError(f"There is no task {task!r}.")
    rows, answer = coded.layout.rows(code), model.estimates_.answer[code]
    weights = model.weights_[rows]
    return pd.DataFrame(
        {
            "worker": coded.workers[coded.layout.worker[rows]],
            "weight": weights / weights.sum(),
            "contribution": [data.kind_spec.contribution(label, answer) for label in coded.labels_of(code)],
        }
    )
