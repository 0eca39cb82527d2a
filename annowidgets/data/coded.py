"""Annotations as integer codes, in an order that does not depend on the input's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.ids import id_key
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
    """The parsed labels, sorted: numbers by value, texts like ids, the rest by their kind's key."""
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
        return {id_key(task): code for code, task in enumerate(self.tasks.tolist())}

    @cached_property
    def _worker_codes(self) -> dict[str, int]:
        return {id_key(worker): code for code, worker in enumerate(self.workers.tolist())}


def object_array(values: Any) -> ObjectArray:
    """One cell a value, even where the values are lists of one length."""
    return np.fromiter(values, dtype=object, count=len(values))


def sort_rows(*columns: IntArray) -> tuple[IntArray, list[IntArray]]:
    """The stable order that sorts by these codes, first column first, and the columns in that order."""
    n_rows = len(columns[0])
    row_bits = n_rows.bit_length()
    widths = [int(column.max()).bit_length() for column in columns]
    if sum(widths) + row_bits > 63:
        rows = np.lexsort(columns[::-1])
        return rows, [column[rows] for column in columns]
    # One sort of packed integers is several times faster than a lexsort and the gathers after it.
    packed = np.zeros(n_rows, dtype=np.int64)
    for column, width in zip([*columns, np.arange(n_rows)], [*widths, row_bits], strict=True):
        packed <<= width
        packed |= column
    packed.sort()
    unpacked = []
    for width in [row_bits, *widths[:0:-1]]:
        unpacked.append(packed & ((1 << width) - 1))
        packed >>= width
    return unpacked[0], [packed, *unpacked[:0:-1]]
