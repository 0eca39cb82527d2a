"""The heart of a review: gold that people mark, and the model that refits when they do."""

import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from annowidgets.analysis.embedding import distances_of
from annowidgets.data.annotations import Annotations
from annowidgets.data.coded import object_array
from annowidgets.data.gold import Gold, is_whole, parse_gold
from annowidgets.errors import AnnoError, InputError
from annowidgets.estimators.base import Estimator, Step
from annowidgets.progress import with_progress
from annowidgets.review.changes import changed_tasks, describe_changes
from annowidgets.review.gold_book import GoldBook, checked_token, with_token
from annowidgets.review.refitter import Refitter
from annowidgets.storage.stored_labels import worker_rows
from annowidgets.wording import warn

Listener = Callable[[str], None]


@dataclass(frozen=True)
class Status:
    phase: str = "fitting"
    """"fitting", "compiling", "idle", "failed" or "closed"."""
    error: str | None = None
    changes: str = ""
    changed_tasks: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()


class Marking:
    """Fits until there is a first result; `start` carries on from there.

    `fitted` is `estimator` already fitted to `data`: if the gold is the same, it is the first result.
    """

    def __init__(
        self,
        data: Annotations,
        estimator: Estimator,
        gold: Gold,
        gold_log: str | os.PathLike[str] | None = None,
        reviewer: str | None = None,
        background: bool = True,
        fitted: Estimator | None = None,
    ) -> None:
        self.data = data
        self._estimator = estimator
        self._lock = threading.Lock()
        self._listeners: list[Listener] = []
        self._status = Status()
        self._failure: Exception | None = None
        self._before_marks: Estimator | None = None
        self._book = GoldBook(data, gold.labels, reviewer)
        if gold_log is not None:
            self._book.attach(gold_log)
        for note in self._book.notes:
            warn(note)
        self._refitter = Refitter(self._on_frame, self._on_phase, background)
        self._first_fit = estimator.iter_fit(data, self._gold_for_fit())
        if fitted is not None and not self._book.entries and gold is fitted.gold_:
            self._first_fit = iter([Step("done", 0, lambda: fitted)])
        self.model: Estimator = _first_snapshot(self._first_fit, type(estimator).__name__)
        """The latest fitted estimator."""
        self.distances = distances_of(self.model)

    def start(self) -> Self:
        self._refitter.request(lambda: self._first_fit)
        return self

    @property
    def gold(self) -> pd.Series:
        """By task. In tags, None stands for a token that nobody has marked."""
        marks = self._gold_for_fit().labels
        tasks = self.data.coded.tasks[list(marks)]
        return self.data.label_series(object_array(list(marks.values())), tasks).rename("gold")

    @property
    def marks(self) -> dict[int, Any]:
        """The gold by position in `data.coded.tasks`."""
        return self._book.labels

    @property
    def history(self) -> pd.DataFrame:
        """Every mark, unmark and undo, with who made it and when; tasks that left the data too."""
        columns = ["action", "task", "label", "token", "worker", "by", "at"]
        return pd.DataFrame([vars(entry) for entry in self._book.entries], columns=columns, dtype=object)

    @property
    def gold_log(self) -> Path | None:
        return self._book.log.path if self._book.log else None

    @property
    def unsaved(self) -> list[Any]:
        """The tasks whose latest marks should be in the gold log, but could not be written."""
        pending = self._book.pending if self._book.save_error else []
        codes = dict.fromkeys([*(self.data.coded.task_code(e.task) for e in pending), *self._book.unstorable])
        return self.data.coded.tasks[[code for code in codes if code is not None]].tolist()

    @property
    def can_undo(self) -> bool:
        return self._book.can_undo

    @property
    def can_redo(self) -> bool:
        return self._book.can_redo

    @property
    def status(self) -> Status:
        status = self._status
        notes = (*self.model.estimates_.notes, *self._book.notes)
        return replace(status, error=status.error or self._book.save_error, notes=notes)

    def mark_gold(
        self, task: Any, label: Any = None, *, worker: Any = None, token: int | None = None
    ) -> None:
        """Makes `label`, or what `worker` gave, the task's gold; with `token`, that one token's tag.

        With a gold log, the mark is on disk when this returns. The refit runs in the background.
        """
        code = self._task_code(task)
        if (label is None) == (worker is None):
            raise InputError(f"To mark task {task!r}, give either a label or worker=.")
        if worker is not None:
            # Of a worker's repeats, the one that the model thinks best.
            row = min(worker_rows(self.data, code, worker), key=lambda row: self.model.estimates_.error[row])
            label = self.data.coded.distinct[self.data.coded.label[row]]
        if token is not None:
            token = checked_token(self.data, code, token)
            label = with_token(self.data, code, None, token, label if worker is None else label[token])[token]
        else:
            label = parse_gold(self.data, task, label)
            if is_whole(self.data, label):
                # A distance that fails on this label must fail here, before the log holds it for good.
                self.distances.to_label(code, label)
                self._note_check(code, label)
        self._change(lambda: self._book.mark(code, label, token, worker))

    def unmark(self, task: Any, token: int | None = None) -> None:
        """Takes the gold off a task, or off one of its tokens. Without gold there, nothing happens."""
        code = self._task_code(task)
        if token is not None:
            token = checked_token(self.data, code, token)
        if code in self.marks:
            self._change(lambda: self._book.unmark(code, token))

    def undo(self) -> None:
        """Takes back this review's latest mark or unmark, if there is one."""
        if self.can_undo:
            self._change(self._book.undo)

    def redo(self) -> None:
        if self.can_redo:
            self._change(self._book.redo)

    def save_gold(self, path: str | os.PathLike[str] | None = None) -> None:
        """Logs to `path` from now on, the marks so far included.

        Without a path, writes any unsaved marks to the present log and takes in those of other notebooks.
        """
        if path is None and self.gold_log is None:
            raise InputError('There is no gold log yet: name one, as in save_gold("gold.jsonl").')
        self._change(self._book.sync if path is None else lambda: self._book.attach(path), after_close=True)
        if path is not None:
            for note in self._book.notes:
                warn(note)

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Calls `listener` with "frame", "gold", "status", "selection" or "closed", on any thread.

        Returns the function that ends the subscription.
        """
        self._listeners = [*self._listeners, listener]

        def unsubscribe() -> None:
            self._listeners = [other for other in self._listeners if other is not listener]

        return unsubscribe

    def wait(self, timeout: float | None = None) -> Self:
        """Returns once the last fit is in `model`, and raises what that fit raised."""
        if not self._refitter.wait(timeout):
            raise TimeoutError(f"The model is still {self._status.phase} after {timeout} s.")
        if self._failure is not None:
            raise self._failure
        return self

    def stop(self) -> None:
        """Interrupts the running fit; `model` keeps the last good result. The next mark fits again."""
        self._refitter.cancel()
        if self._status.phase in ("fitting", "compiling"):
            self._set_status(phase="idle", changes="Stopped before the fit was finished")

    def close(self) -> None:
        """Stops fitting and closes the widgets. `gold` and `model` stay readable."""
        if self._status.phase != "closed":
            self._status = replace(self._status, phase="closed")
            self._refitter.cancel()
            self._first_fit = iter(())
            self._notify("closed")
            self._listeners = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _task_code(self, task: Any) -> int:
        code = self.data.coded.task_code(task)
        if code is None:
            examples = ", ".join(map(repr, self.data.coded.tasks[:3].tolist()))
            raise InputError(f"There is no task {task!r} in this data; its tasks are like {examples}.")
        return code

    def _gold_for_fit(self) -> Gold:
        return Gold(dict(sorted(self._book.labels.items())))

    def _note_check(self, task: int, label: Any) -> None:
        """Called just before a whole task is marked, while the model's own answer still stands."""

    def _note_settled(self) -> None:
        """Called when the model has learnt all the gold."""

    def _change(self, change: Callable[[], None], after_close: bool = False) -> None:
        if self._status.phase == "closed" and not after_close:
            raise AnnoError("This review is closed: open another with aw.explore to mark more gold.")
        before = self._book.labels
        try:
            with self._lock:
                change()
        finally:
            self._notify("gold")
            if self._book.labels is not before and self._status.phase != "closed":
                self._refit()

    def _refit(self) -> None:
        if self._before_marks is None or self._status.phase != "fitting":
            self._before_marks = self.model
        self._failure = None
        self._set_status(phase="fitting", error=None, changes="", changed_tasks=())
        self._refitter.request(lambda: self._estimator.iter_fit(self.data, self._gold_for_fit(), self.model))

    def _on_frame(self, model: Estimator) -> None:
        self.model = model
        self._notify("frame")

    def _on_phase(self, phase: str, failure: Exception | None) -> None:
        if failure is not None:
            self._failure = failure
            self._set_status(phase=phase, error=_explain(failure))
        elif phase == "fitting":
            self._set_status(phase=phase)
        else:
            self._note_settled()
            before = self._before_marks or self.model
            tasks = changed_tasks(before, self.model)
            changes = describe_changes(before, self.model, len(tasks)) if self._before_marks else ""
            self._set_status(phase=phase, changes=changes, changed_tasks=tasks)

    def _set_status(self, **changes: Any) -> None:
        status = replace(self._status, **changes)
        if self._status.phase != "closed" and status != self._status:
            self._status = status
            self._notify("status")

    def _notify(self, event: str) -> None:
        for listener in self._listeners:
            try:
                listener(event)
            except Exception as error:
                # A broken view must not stop a mark or a fit, nor go unseen.
                self._failure = error
                self._status = replace(self._status, error=_explain(error))


def _first_snapshot(steps: Iterator[Step], title: str) -> Estimator:
    for step in with_progress(steps, title):
        if step.snapshot is not None:
            return step.snapshot()
    raise AnnoError(f"{title} ended without a result.")


def _explain(error: Exception) -> str:
    return str(error) if isinstance(error, AnnoError) else f"{type(error).__name__}: {error}"
