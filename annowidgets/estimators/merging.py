"""Merged answers in an estimator's results, and who contributed to them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.distances.merging import Merged, Merger, vote_shares
from annowidgets.errors import InputError
from annowidgets.estimators.estimates import Estimates
from annowidgets.models.core.arrays import FloatArray


def merge_answers(
    merger: Merger, picked: Estimates, weights: FloatArray, n_jobs: int | None, previous: Merged | None = None
) -> tuple[Estimates, Merged]:
    """Merges every task that has no gold; or, where that would do harm, keeps the picks and says why."""
    shares = vote_shares(merger.coded.layout, weights, picked.error, merger.kind.vote_powers)
    pick = np.where(picked.is_gold | (merger.objection is not None), -1, picked.answer_row)
    merged = merger.merge(pick, shares, n_jobs, previous)
    answer = np.where(merged.pick < 0, picked.answer, merged.answer)
    row, notes = np.where(merged.pick < 0, picked.answer_row, merged.answer_row), picked.notes
    if merger.objection is not None:
        notes += (f"The answers are picked and not merged, because {merger.objection}.",)
    return replace(picked, answer=answer, answer_row=row, tie=picked.tie & (row >= 0), notes=notes), merged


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
