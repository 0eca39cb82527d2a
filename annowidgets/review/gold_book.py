"""The gold of a review: what was given at the start, and the marks made over it, with undo."""

import operator
import os
from collections import defaultdict
from dataclasses import replace
from typing import Any

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import parse_gold
from annowidgets.data.ids import id_key
from annowidgets.errors import InputError, UnsavedMarkError
from annowidgets.storage.gold_entries import Entry, current_user
from annowidgets.storage.gold_log import GoldLog
from annowidgets.storage.stored_labels import restore_label, store_label, stored_id


class GoldBook:
    """A task's gold is its entries played in order over the given gold, less those that were undone.

    Undo names the entry that it takes back, so it never touches a mark made in another notebook.
    """

    def __init__(self, data: Annotations, given: dict[int, Any], reviewer: str | None = None) -> None:
        self.labels = dict(given)
        """By task code. Replaced, never changed, so that other threads may read it."""
        self.unusable: dict[str, str] = {}
        """Why the marks of a task cannot be applied to this data, by task id."""
        self.pending: list[Entry] = []
        """Entries that no log holds yet."""
        self.log: GoldLog | None = None
        self.save_error: str | None = None
        self._data, self._given, self._reviewer = data, given, reviewer or current_user()
        self._history: dict[str, list[Entry]] = {}
        self._objects: dict[str, Any] = {}
        self._unstorable: list[tuple[int, Any]] = []
        self._done: list[Entry] = []
        self._undone: list[Entry] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    @property
    def entries(self) -> list[Entry]:
        """Every entry once, in order. A failed write may have reached the log though it is still pending."""
        return list(
            {entry.id: entry for entry in [*(self.log.entries if self.log else ()), *self.pending]}.values()
        )

    @property
    def unstorable(self) -> list[int]:
        """Tasks whose gold was marked before there was a log, with an object that the log cannot hold."""
        return [task for task, label in self._unstorable if self.log and self.labels.get(task) is label]

    @property
    def unsaved(self) -> list[int]:
        """Tasks whose latest marks should be in the log, but could not be written."""
        pending = [self._data.coded.task_code(entry.task) for entry in self.pending if self.save_error]
        return [task for task in dict.fromkeys([*pending, *self.unstorable]) if task is not None]

    @property
    def settled(self) -> list[int]:
        """Tasks whose gold is whole."""
        return [task for task, label in self.labels.items() if self._data.kind_spec.is_whole(label)]

    @property
    def notes(self) -> list[str]:
        """What is wrong with the log, and which of its marks do not fit this data."""
        if self.log is None:
            return []
        notes = list(self.log.problems)
        if unusable := list(self.unusable.items()):
            listed = "; ".join(f"{task} ({why})" for task, why in unusable[:5])
            more = f"; and {len(unusable) - 5} more" if len(unusable) > 5 else ""
            notes.append(f"{self.log.path.name} keeps marks that are not used, for task {listed}{more}.")
        if tasks := ", ".join(str(self._task_id(task)) for task in self.unstorable):
            notes.append(
                f"{self.log.path.name} holds only a description of the gold for task {tasks}, which will not "
                "be restored. Mark it again with plain lists, dicts, text and numbers, or with worker=."
            )
        return notes

    def attach(self, path: str | os.PathLike[str]) -> None:
        """Logs to `path` from now on, adding the marks so far to those that it holds."""
        log = GoldLog(path)
        held = {entry.id for entry in log.entries}
        self.pending, self.log = [entry for entry in self.entries if entry.id not in held], log
        self.sync()

    def mark(self, task: int, label: Any, token: int | None = None, worker: Any = None) -> None:
        stored = store_label(self._data, task, label)
        if stored is None and self.log is not None:
            raise InputError(
                f"The gold log cannot hold this {type(label).__name__}, which no worker gave (task "
                f"{self._task_id(task)}). Use plain lists, dicts, text and numbers, or mark with worker=."
            )
        fields: dict[str, Any] = {"worker": None if worker is None else stored_id(worker)}
        fields |= stored or {"label": repr(label), "spelling": "python"}
        entry = Entry("mark", self._task_id(task), token=token, by=self._reviewer, **fields)
        self._objects[entry.id] = label
        if stored is None:
            self._unstorable.append((task, label))
        self._do(entry)

    def unmark(self, task: int, token: int | None = None) -> None:
        self._do(Entry("unmark", self._task_id(task), token=token, by=self._reviewer))

    def undo(self) -> None:
        self._undone.append(entry := self._done.pop())
        self._add(Entry("undo", entry.task, undoes=entry.id, by=self._reviewer))

    def redo(self) -> None:
        undone = self._undone.pop()
        fresh = Entry(undone.action, undone.task)
        self._done.append(entry := replace(undone, id=fresh.id, at=fresh.at))
        if undone.id in self._objects:
            self._objects[entry.id] = self._objects[undone.id]
        self._add(entry)

    def sync(self) -> None:
        """Writes what is pending and takes in other notebooks' marks."""
        try:
            if self.log is not None:
                self.log.sync(self.pending)
                self.pending, self.save_error = [], None
        except (OSError, InputError) as error:
            assert self.log is not None
            self.save_error = (
                f"Not saved to {self.log.path}: {getattr(error, 'strerror', None) or error}. The marks are "
                "kept in this kernel: mend the cause and call save_gold(), or use save_gold(another_path)."
            )
            raise UnsavedMarkError(self.save_error) from None
        finally:
            self._replay()

    def _task_id(self, task: int) -> int | str:
        return stored_id(self._data.coded.tasks[task])

    def _do(self, entry: Entry) -> None:
        self._done.append(entry)
        self._undone.clear()
        self._add(entry)

    def _add(self, entry: Entry) -> None:
        self.pending.append(entry)
        self.sync()

    def _replay(self) -> None:
        entries = self.entries
        undone = {entry.undoes for entry in entries}
        history: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            standing = history[id_key(entry.task)]
            if entry.action != "undo" and entry.id not in undone:
                standing.append(entry)
        changed = [key for key, standing in history.items() if standing != self._history.get(key)]
        labels = dict(self.labels) if changed else self.labels
        for key in changed:
            self.unusable.pop(key, None)
            task = self._data.coded.task_code(key)
            if task is None:
                if history[key] and (history[key][-1].action, history[key][-1].token) != ("unmark", None):
                    self.unusable[key] = "the task is not in this data"
            elif (label := self._play(task, history[key])) is None:
                labels.pop(task, None)
            else:
                labels[task] = label
        self.labels, self._history = labels, history

    def _play(self, task: int, entries: list[Entry]) -> Any:
        label = self._given.get(task)
        for entry in entries:
            if entry.token is None:
                self.unusable.pop(id_key(entry.task), None)
            try:
                label = self._apply(task, label, entry)
            except InputError as error:
                self.unusable[id_key(entry.task)] = str(error).rstrip(".")
        return label

    def _apply(self, task: int, label: Any, entry: Entry) -> Any:
        if entry.token is not None:
            token = checked_token(self._data, task, entry.token)
            return with_token(self._data, task, label, token, entry.label)
        if entry.action == "unmark":
            return None
        if entry.id in self._objects:
            return self._objects[entry.id]
        restored = restore_label(self._data, task, entry.label, entry.spelling, entry.worker)
        return parse_gold(self._data, entry.task, restored)


def checked_token(data: Annotations, task: int, token: int) -> int:
    """`token` as a plain int, if the task has a token there."""
    token, task_id = operator.index(token), id_key(data.coded.tasks[task])
    if not data.kind_spec.tag_per_token:
        raise InputError(f"token= is for tags, but task {task_id} holds {data.kind} labels.")
    length = len(data.coded.labels_of(task)[0])
    if not 0 <= token < length:
        raise InputError(f"Task {task_id} has no token {token}: its {length} tokens are counted from 0.")
    return token


def with_token(data: Annotations, task: int, tags: Any, token: int, tag: Any) -> Any:
    """A task's gold tags with one token set, or cleared by None. None if no token is left marked."""
    changed = [None] * len(data.coded.labels_of(task)[0]) if tags is None else list(tags)
    changed[token] = tag
    if all(one is None for one in changed):
        return None
    return parse_gold(data, id_key(data.coded.tasks[task]), changed)
