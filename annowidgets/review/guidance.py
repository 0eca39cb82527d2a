"""What a review can tell the reviewer: where to look, what a task looks like, and when to stop."""

import operator
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.analysis.embedding import Embedding, embed_task
from annowidgets.data.gold import is_whole
from annowidgets.errors import InputError
from annowidgets.estimators.base import Estimator
from annowidgets.models.core.arrays import FloatArray
from annowidgets.review.marking import Marking
from annowidgets.review.quality import Check, Quality, estimate_quality
from annowidgets.review.suggestions import best_to_check, review_queue


class Guidance(Marking):
    def __init__(self, *args: Any, **options: Any) -> None:
        self._selection: int | None = None
        self._selected_worker: int | None = None
        self._drawn: tuple[int, FloatArray, FloatArray] | None = None
        self._checks: list[Check] = []
        self._spot_checks: dict[int, None] = {}
        self._curve: dict[int, Quality] = {}
        super().__init__(*args, **options)

    @property
    def selection(self) -> Any:
        """The selected task, shared with the widget; None if there is none."""
        return None if self._selection is None else self.data.coded.tasks[[self._selection]].tolist()[0]

    @selection.setter
    def selection(self, task: Any) -> None:
        code = None if task is None else self._task_code(task)
        if code != self._selection:
            self._selection = code
            self._notify("selection")

    @property
    def selected_worker(self) -> Any:
        """The worker to whom the widget is filtered; None for all."""
        code = self._selected_worker
        return None if code is None else self.data.coded.workers[[code]].tolist()[0]

    @selected_worker.setter
    def selected_worker(self, worker: Any) -> None:
        code = None if worker is None else self.data.coded.worker_code(worker)
        if worker is not None and code is None:
            raise InputError(f"There is no worker {worker!r} in this data.")
        if code != self._selected_worker:
            self._selected_worker = code
            self._notify("selection")

    def embedding(self, task: Any, model: Estimator | None = None) -> Embedding:
        """The task's labels on a plane, aligned to the previous call for the same task."""
        code, drawn = self._task_code(task), self._drawn
        between, previous = drawn[1:] if drawn and drawn[0] == code else (self.distances.matrix(code), None)
        gold = self.marks.get(code)
        gold = gold if gold is not None and is_whole(self.data, gold) else None
        embedding = embed_task(model or self.model, code, gold, previous, between, self.distances)
        self._drawn = (code, between, embedding.points)
        return embedding if gold is not None else replace(embedding, gold=None)

    def suggest(self, n: int = 10) -> list[Any]:
        """The `n` unmarked tasks most worth a look."""
        return self.data.coded.tasks[best_to_check(self.model, self._settled(), _count(n))].tolist()

    def queue(self, n: int = 10) -> pd.DataFrame:
        """The same tasks, each with the expected `gain` in its score and the `reason`."""
        return review_queue(self.model, self._settled(), _count(n))

    def spot_check(self, n: int = 10) -> list[Any]:
        """`n` unmarked tasks drawn at random. Their marks are a fair sample, which tests `quality()`."""
        order = np.random.default_rng(0).permutation(len(self.data.coded.tasks))
        drawn = order[~np.isin(order, self._settled())][: _count(n)]
        self._spot_checks = self._spot_checks | dict.fromkeys(drawn.tolist())
        return self.data.coded.tasks[drawn].tolist()

    def quality(self) -> Quality:
        """The estimated mean score of the current answers, with a 90% interval."""
        settled = self._settled()
        marked = set(settled)
        # Skipping a drawn task is a choice too, so the sample ends at the first one without a mark.
        fair = set(takewhile(marked.__contains__, self._spot_checks))
        checks = [check for check in self._checks if check.task in marked]
        return estimate_quality(self.model, settled, checks, fair)

    def quality_curve(self) -> pd.DataFrame:
        """`quality()` after each refit, by the number of gold tasks."""
        now = self.quality()
        points = [point for point in list(self._curve.values()) if point.n_gold < now.n_gold] + [now]
        curve = pd.DataFrame([vars(point) for point in points], columns=["n_gold", "estimate", "low", "high"])
        return curve.sort_values("n_gold", ignore_index=True)

    def _settled(self) -> list[int]:
        return [task for task, label in self.marks.items() if is_whole(self.data, label)]

    def _note_check(self, task: int, label: Any) -> None:
        estimates, settled = self.model.estimates_, self._settled()
        if task in settled or estimates.is_gold[task]:
            return
        distance = self.distances.between(task, estimates.answer[task], label)
        unmarked = np.delete(estimates.confidence, settled)
        check = Check(
            task,
            score=1 - min(distance / self._worst_distance, 1.0),
            confidence=float(estimates.confidence[task]),
            expected_loss=float((1 - unmarked).sum()),
            n_unmarked=len(unmarked),
        )
        self._checks = [*(other for other in self._checks if other.task != task), check]

    @property
    def _worst_distance(self) -> float:
        return getattr(self.model, "distance_scale_", None) or self.distances.ceiling or 1.0

    def _note_settled(self) -> None:
        quality = self.quality()
        self._curve[quality.n_gold] = quality


def _count(n: int) -> int:
    if operator.index(n) < 0:
        raise InputError(f"n is a number of tasks, so it cannot be {n}.")
    return n
