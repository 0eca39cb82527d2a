"""Annotations as integer codes, in an order that does not depend on the input's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.ids import id_key, id_order
from annowidgets.models.arrays import IntArray, ObjectArray
from annowidgets.models.layout import Layout


@dataclass(frozen=True, eq=False)
class Coded:
    """Rows are sorted by task, worker and label; every per-label array in the package follows them."""

    layout: Layout
    tasks: pd.Index
    """The caller's own task ids, by task code."""
    workers: pd.Index
    label: IntArray
    """Each row's position in `distinct`."""
    distinct: ObjectArray
    rows: IntArray
    """Each row's position in `Annotations.frame`."""

    def task_code(self, task: Any) -> int | None:
        return self._task_codes.get(id_key(task))

    def worker_code(self, worker: Any) -> int | None:
        return self._worker_codes.get(id_key(worker))

    def labels_of(self, task: int) -> list[Any]:
        return list(self.distinct[self.label[self.layout.rows(task)]])

    @cached_property
    def _task_codes(self) -> dict[str, int]:
        return {id_key(task): code for code, task in enumerate(self.tasks)}

    @cached_property
    def _worker_codes(self) -> dict[str, int]:
        return {id_key(worker): code for code, worker in enumerate(self.workers)}


def object_array(values: Any) -> ObjectArray:
    """One cell a value, even where the values are lists of one length."""
    return np.fromiter(values, dtype=object, count=len(values))


def _encode(values: pd.Series, key: Callable[[Any], str]) -> tuple[IntArray, list[Any]]:
    keys = [key(value) for value in values]
    spelling = dict(zip(keys, values, strict=True))
    ordered = sorted(spelling, key=id_order)
    codes = {key: code for code, key in enumerate(ordered)}
    return np.array([codes[key] for key in keys], dtype=np.intp), [spelling[key] for key in ordered]


def encode(frame: pd.DataFrame, label_key: Callable[[Any], str]) -> Coded:
    task, tasks = _encode(frame["task"], id_key)
    worker, workers = _encode(frame["worker"], id_key)
    label, distinct = _encode(frame["label"], label_key)
    rows = np.lexsort((label, worker, task))
    return Coded(
        Layout(task[rows], worker[rows], len(tasks), len(workers)),
        pd.Index(tasks, name="task"),
        pd.Index(workers, name="worker"),
        label[rows],
        object_array(distinct),
        rows,
    )
