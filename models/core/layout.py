"""Who labelled what: one row a label, never tasks × workers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annowidgets.models.core.arrays import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Layout:
    """The task and worker of each label. Rows are sorted by task, then worker; every task has one."""

    task: IntArray
    worker: IntArray
    n_tasks: int
    n_workers: int

    @property
    def n_labels(self) -> int:
        return len(self.task)

    @cached_property
    def starts(self) -> IntArray:
        """Task t owns rows `starts[t]:starts[t + 1]`."""
        return np.concatenate([[0], np.cumsum(np.bincount(self.task, minlength=self.n_tasks))])

    @cached_property
    def vote(self) -> FloatArray:
        """Each label's share of its worker's one vote on that task: 1, unless they answered again."""
        opens = np.ones(self.n_labels, dtype=bool)
        opens[1:] = (self.task[1:] != self.task[:-1]) | (self.worker[1:] != self.worker[:-1])
        if opens.all():
            return np.ones(self.n_labels)
        group = np.cumsum(opens) - 1
        return 1.0 / np.bincount(group)[group]

    @cached_property
    def pairs(self) -> tuple[IntArray, IntArray]:
        """Rows (left, right) of every pair within a task; each task's in SciPy's condensed order."""
        rows = np.arange(self.n_labels)
        later = self.starts[self.task + 1] - rows - 1
        left = np.repeat(rows, later)
        right = np.arange(len(left)) - np.repeat(np.cumsum(later) - later - rows - 1, later)
        return left, right

    @cached_property
    def pair_starts(self) -> IntArray:
        """Task t owns pairs `pair_starts[t]:pair_starts[t + 1]`."""
        sizes = np.diff(self.starts)
        return np.concatenate([[0], np.cumsum(sizes * (sizes - 1) // 2)])

    def rows(self, task: int) -> slice:
        return slice(int(self.starts[task]), int(self.starts[task + 1]))
