"""The explorer's task list. The order lives here, and the page is sent only the rows in its window."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from annowidgets.estimators.base import Estimator
from annowidgets.kinds.base import source_text
from annowidgets.models.core.arrays import BoolArray, IntArray
from annowidgets.review.review import Review
from annowidgets.views.task import LONGEST_SUMMARY, TaskView

WINDOW = 60
QUEUE_LENGTH = 50
SPOT_CHECKS = 20


@dataclass(frozen=True)
class Arrangement:
    mode: str = "tasks"
    """"tasks", "queue" or "spot"; the sort, the search and the worker apply to the first only."""
    sort: str = "uncertain"
    search: str = ""
    worker: int | None = None


class TaskList:
    def __init__(self, review: Review) -> None:
        self._review, self._coded = review, review.data.coded
        self.arrangement = Arrangement()
        self.start = 0
        """The first row of the window."""
        self.order: IntArray = np.empty(0, dtype=np.intp)
        self._visited: set[int] = set()
        self._reasons: dict[int, str] = {}
        self._found: tuple[str, BoolArray] | None = None
        self.arrange()

    def arrange(self, **changes: Any) -> None:
        """Lists the tasks afresh."""
        self.arrangement = replace(self.arrangement, **changes)
        self.start, self._visited, self._reasons = 0, set(), {}
        self.order = self._fresh_order()

    def reorder(self, in_hand: int) -> None:
        """Follows a refit. The task in hand keeps its row, and so do those visited on the way to it."""
        if self.arrangement.mode == "spot":
            return
        fresh, position = self._fresh_order(), self.position(in_hand)
        passed = self.order[: 0 if position is None else position + 1]
        rows = np.flatnonzero(np.isin(passed, [in_hand, *self._visited]))
        rest = fresh[~np.isin(fresh, passed[rows])]
        self.order = np.insert(rest, np.minimum(rows - np.arange(len(rows)), len(rest)), passed[rows])

    def visit(self, task: int) -> None:
        """Notes that the reviewer is at this task, and moves the window to it if need be."""
        self._visited.add(task)
        position = self.position(task)
        if position is not None and not self.start <= position < self.start + WINDOW:
            self.start = max(0, position - WINDOW // 2)

    def position(self, task: int) -> int | None:
        found = np.flatnonzero(self.order == task)
        return int(found[0]) if len(found) else None

    def neighbour(self, task: int, step: int) -> int:
        """The task `step` rows on, or the first if `task` is not listed."""
        if not len(self.order):
            return task
        position = self.position(task)
        return int(self.order[0 if position is None else np.clip(position + step, 0, len(self.order) - 1)])

    def window(self, model: Estimator, in_hand: int) -> dict[str, Any]:
        review, marks = self._review, self._review.marks
        self.start = max(0, min(self.start, len(self.order) - WINDOW))
        codes = self.order[self.start : self.start + WINDOW].tolist()
        changed, unsaved = set(review.status.changed_tasks), set(review.unsaved)
        rows = [
            {
                "task": task.code,
                "id": str(task.id)[:LONGEST_SUMMARY],
                "summary": self._reasons.get(task.code) or task.summary,
                "confidence": task.confidence,
                "gold": task.is_gold,
                "unsaved": task.id in unsaved,
                "changed": task.code in changed,
            }
            for task in (TaskView(model, code, marks) for code in codes)
        ]
        place = {"start": self.start, "total": len(self.order), "position": self.position(in_hand)}
        return vars(self.arrangement) | place | {"rows": rows}

    def _fresh_order(self) -> IntArray:
        review, mode = self._review, self.arrangement.mode
        if mode == "spot":
            return self._codes(review.spot_check(SPOT_CHECKS))
        if mode == "queue":
            queue = review.queue(QUEUE_LENGTH)
            order = self._codes(queue["task"].tolist())
            self._reasons |= dict(zip(order.tolist(), queue["reason"], strict=True))
            return order
        order = self._sorted()
        if self.arrangement.search.strip():
            order = order[self._matches(self.arrangement.search.strip().casefold())[order]]
        if self.arrangement.worker is not None:
            layout = self._coded.layout
            order = order[np.isin(order, layout.task[layout.worker == self.arrangement.worker])]
        return order

    def _codes(self, tasks: list[Any]) -> IntArray:
        return np.array([self._coded.task_code(task) for task in tasks], dtype=np.intp)

    def _sorted(self) -> IntArray:
        review, sort = self._review, self.arrangement.sort
        estimates, tasks = review.model.estimates_, np.arange(self._coded.layout.n_tasks)
        if sort == "id":
            return tasks
        if sort in ("gold", "changed"):
            first = list(review.marks) if sort == "gold" else review.status.changed_tasks
            return np.lexsort((estimates.confidence, ~np.isin(tasks, first)))
        key, sign = {
            "uncertain": (estimates.confidence, 1),
            "certain": (estimates.confidence, -1),
            "hard": (estimates.difficulty, -1),
        }[sort]
        return np.argsort(sign * key, kind="stable")

    def _matches(self, search: str) -> BoolArray:
        """By task: whether its id, its source text or any of its labels holds the search."""
        if self._found is None or self._found[0] != search:
            tasks, labels = ([search in text for text in texts] for texts in self._searchable)
            found = np.array(tasks)
            found[self._coded.layout.task[np.array(labels)[self._coded.label]]] = True
            self._found = (search, found)
        return self._found[1]

    @cached_property
    def _searchable(self) -> tuple[list[str], list[str]]:
        data = self._review.data
        tasks = [
            f"{task}\n{source_text(data.source(task))}".casefold() for task in self._coded.tasks.tolist()
        ]
        return tasks, [data.kind_spec.to_text(label).casefold() for label in self._coded.distinct]
