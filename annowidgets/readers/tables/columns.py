"""Finds the task, worker and label columns of a long table, by name and then by content."""

import re
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.ids import id_key, is_missing
from annowidgets.errors import InputError
from annowidgets.models.core.arrays import IntArray
from annowidgets.readers.tables.frames import frame_table
from annowidgets.readers.tables.names import (
    ROLES,
    WEAK,
    is_bookkeeping,
    is_gold_name,
    is_id_name,
    plain,
    rank_as,
    suggesting,
)
from annowidgets.readers.tables.reading import Reading
from annowidgets.readers.tables.sources import sources_in
from annowidgets.readers.tables.table import Table
from annowidgets.wording import listed, warn

_TYPICAL_VALUES = {
    "worker": re.compile(
        r"(?i:w|worker|annotator|ann|rater|coder|user|u)[ _-]?\d+|\S+@\S+\.\w+|A[A-Z0-9]{11,20}"
    ),
    "task": re.compile(
        r"(?i:(t|task|item|q|doc|img|image|sent)[ _-]?\d+|https?://\S+|\S+\.(jpe?g|png|wav|mp3))"
    ),
}


class Columns:
    """`found` maps each role that could be settled to its column; a real doubt raises."""

    def __init__(self, table: Table, named: dict[str, Any], roles: tuple[str, ...] = ROLES) -> None:
        self.table, self.frame = table, table.frame
        self._names = list(table.frame.columns)
        self._codes: dict[Any, IntArray] = {}
        self.found = {role: self.resolve(name, role) for role, name in named.items() if name is not None}
        if len(self._taken()) > len(set(self._taken())):
            raise InputError(
                f"task=, worker= and label= must name different columns, not {listed(self._taken())}."
            )
        for role in roles:
            if role not in self.found and role in self._names and role not in self._taken():
                self.found[role] = role
        for role in ("worker", "task", "label"):
            if role in roles and role not in self.found and (name := self._by_name(role)) is not None:
                self.found[role] = name
        self._label_named = named.get("label") is not None

    def resolve(self, name: Any, option: str) -> Any:
        """The column that the caller means: by name in any case, or by position."""
        if isinstance(name, list | tuple):
            if option != "task":
                raise InputError(f"{option}= names one column here; aw.read takes a list for a wide table.")
            return [self.resolve(part, option) for part in name]
        return resolve_column(self.table, name, option)

    def complete(self) -> None:
        """Settles by content whatever the names left open."""
        for role, pattern in _TYPICAL_VALUES.items():
            if role not in self.found:
                self._take_only(role, [name for name in self.rest() if self._all_match(name, pattern)])
        if "worker" not in self.found and "task" in self.found:
            people = [name for name in self.rest() if plain(name) in ("name", "person", "who")]
            self._take_only("worker", [name for name in people if self._crosses(name, self.found["task"])])
        if "label" not in self.found and "task" in self.found:
            self._take_only("label", self._label_candidates())
        if "task" not in self.found and ("worker" in self.found or "label" in self.found):
            self._take_only("task", self._task_candidates())
            if "label" not in self.found and "task" in self.found:
                self._take_only("label", self._label_candidates())
        if self.found.keys() == {"task", "label"} and self.repeats(self.found["task"]):
            self._take_only(
                "worker", [name for name in self.rest() if self._crosses(name, self.found["task"])]
            )

    def unclear(self) -> InputError:
        missing = [role for role in ROLES if role not in self.found]
        could_be_wide = {"worker", "label"} <= set(missing) and len(self._names) > 2
        if self.table.lacks_header:
            return InputError(
                f"{self.table.origin} seems to have no header: it starts with {listed(self._names, 4)}. "
                "Add one, or give the columns by position, as in task=0, worker=1, label=2."
            )
        return InputError(
            f"Cannot tell which column of {self.table.origin} holds the {' or the '.join(missing)}. "
            f"Its columns are {listed(self._names, 20) or 'none'}. "
            f"Name {'it' if len(missing) == 1 else 'them'} with {', '.join(f'{role}=' for role in missing)}"
            + (", or list one column for each annotator with worker=[...]." if could_be_wide else ".")
        )

    def rest(self) -> list[Any]:
        """The columns that have no role yet and could have one."""
        taken = self._taken()
        return [
            name for name in self._names if not (name in taken or is_bookkeeping(name) or is_gold_name(name))
        ]

    def column(self, role: str) -> pd.Series:
        return self._column(self.found[role])

    def repeats(self, name: Any) -> bool:
        return self._n_distinct(name) < len(self.frame)

    def reading(self) -> Reading:
        """The long table; the worker is None where no column names one."""
        self._check_label_varies()
        roles = [role for role in ROLES if role in self.found]
        names = [self.found[role] for role in roles]
        if names == self._names == list(ROLES):
            return self.table.reading(self.frame, columns=dict(zip(ROLES, ROLES, strict=True)))
        frame = pd.DataFrame(
            {role: self.column(role) if role in roles else None for role in ROLES}, copy=False
        )
        others = [name for name in self._names if name not in (self.found.get("worker"), self.found["label"])]
        notes = [
            f"The column {name!r} looks like gold and was not used; gold= takes this file too."
            for name in others
            if is_gold_name(name) and name not in names and self.table.format != "table"
        ]
        return self.table.reading(
            frame,
            tasks=sources_in(self.frame[others], frame["task"], self.table.folder),
            columns={role: str(name) for role, name in zip(roles, names, strict=True)},
            notes=notes,
            named_by_file="worker" not in roles,
        )

    def _check_label_varies(self) -> None:
        """An `answer` or `category` on which no two workers ever differ may be what they were shown."""
        if self._label_named or len(self.found) < len(ROLES):
            return
        label, task = self.found["label"], self.found["task"]
        others = [name for name in self.rest() if not is_id_name(name)]
        if not others or len(self.frame) - self._n_distinct(task) < 10 or self._varies_within_tasks(label):
            return
        others = [
            name
            for name in others
            if self._varies_within_tasks(name)
            and not self._determines(self.found["worker"], name)
            and (name in self._ranks("label") or self._n_distinct(name) <= min(20, len(self.frame) / 2))
        ]
        if not others:
            return
        if len(others) == 1 and plain(label) != "label":
            self.found["label"] = others[0]
        warn(
            f"In {self.table.origin}, workers never differ on {label!r}, but do on {listed(others)}. "
            f"The labels were read from {self.found['label']!r}; label= settles that."
        )

    def _taken(self) -> list[Any]:
        return [part for name in self.found.values() for part in (name if isinstance(name, list) else [name])]

    def _column(self, name: Any) -> pd.Series:
        if not isinstance(name, list):
            return self.frame[name]
        rows = zip(*(self._column(part).tolist() for part in name), strict=True)
        keys = [["" if is_missing(part) else id_key(part) for part in row] for row in rows]
        return pd.Series([":".join(key) if any(key) else None for key in keys], self.frame.index)

    def _ranks(self, role: str) -> dict[Any, float]:
        names = [name for name in suggesting(role, self._names) if name not in self._taken()]
        return dict(sorted(((name, rank_as(role, name)) for name in names), key=lambda pair: pair[1]))

    def _by_name(self, role: str) -> Any:
        ranks = self._ranks(role)
        best = min(ranks.values(), default=np.inf)
        if role == "label":
            # Two columns that could each be a question's answer are a doubt, however they rank.
            reach = best + 0.15 if best < 1 else 2.5
            names = [name for name, rank in ranks.items() if rank <= reach]
            names = self._narrow(names, self._varies_within_tasks) if "task" in self.found else names
        else:
            reach = best + 0.5 if best < 1.5 else WEAK if best < WEAK else np.inf
            names = [name for name, rank in ranks.items() if rank <= reach]
            if role == "worker":
                names = [name for name in names if ranks[name] <= best + 0.5]
            if role == "task" and best > 3 and "worker" in self.found:
                # A bare id may only number the rows, while the text says which belong together.
                labelled = "label" in self.found or self._ranks("label")
                texts = [name for name in self.rest() if plain(name) == "text" and labelled]
                names += texts if names and not any(map(self.repeats, names)) else []
            names = self._one_key(names)
        if len(names) > 1:
            other = {
                "task": f", or several that together name a task: task={names[:2]}",
                "label": " or field=",
            }
            raise InputError(
                f"In {self.table.origin}, the {role} could be in {listed(names)}. "
                f"Name the column with {role}={other.get(role, '')}."
            )
        return names[0] if names else None

    def _one_key(self, names: list[Any]) -> list[Any]:
        """Of several id columns: not a row number, not a constant, and the finest where they nest."""
        names = self._narrow(names, lambda name: self._n_distinct(name) > 1)
        if "worker" in self.found:
            names = self._narrow(names, self.repeats)
        names = self._narrow(names, is_id_name)
        if len(names) > 1:
            finest = [name for name in names if all(self._determines(name, other) for other in names)]
            return finest[:1] or names
        return names

    def _label_candidates(self) -> list[Any]:
        names = [name for name in self.rest() if not (is_id_name(name) and name not in self._ranks("label"))]
        names = self._narrow(names, self._varies_within_tasks)
        names = self._narrow(names, lambda name: plain(name) != "text" or "worker" in self.found)
        names = self._narrow(names, lambda name: plain(name) == "text")
        names = self._narrow(names, lambda name: name in self._ranks("label"))
        if "worker" in self.found:
            names = self._narrow(names, lambda name: not self._determines(self.found["worker"], name))
        return names

    def _task_candidates(self) -> list[Any]:
        names = self._narrow(self.rest(), is_id_name)
        if "worker" in self.found:
            names = self._narrow(names, lambda name: self._crosses(name, self.found["worker"]))
        if "label" in self.found or len(self._ranks("label")) == 1:
            names = [name for name in names if name not in self._ranks("label")]
            return self._narrow(names, lambda name: plain(name) == "text")
        return [name for name in names if is_id_name(name)]

    def _take_only(self, role: str, names: list[Any]) -> None:
        if len(names) == 1:
            self.found[role] = names[0]

    @staticmethod
    def _narrow(names: list[Any], test: Any) -> list[Any]:
        """Those that pass, unless none does."""
        return names if len(names) < 2 else [name for name in names if test(name)] or names

    def _all_match(self, name: Any, pattern: re.Pattern[str]) -> bool:
        cells = [cell for cell in self.frame[name].iloc[:200] if not is_missing(cell)]
        return bool(cells) and all(
            isinstance(cell, str) and pattern.fullmatch(cell.strip()) for cell in cells
        )

    def _coded(self, name: Any) -> IntArray:
        key = tuple(name) if isinstance(name, list) else name
        if key not in self._codes:
            column = self._column(name)
            plain_cells = column.map(str) if column.dtype == object else column
            self._codes[key] = plain_cells.factorize(use_na_sentinel=False)[0]
        return self._codes[key]

    def _n_distinct(self, name: Any, other: Any = None) -> int:
        if other is None:
            return int(self._coded(name).max(initial=-1)) + 1
        return len(pd.unique(self._coded(name) * self._n_distinct(other) + self._coded(other)))

    def _determines(self, name: Any, other: Any) -> bool:
        return self._n_distinct(name, other) == self._n_distinct(name)

    def _varies_within_tasks(self, name: Any) -> bool:
        return not self._determines(self.found["task"], name)

    def _crosses(self, name: Any, other: Any) -> bool:
        """As tasks and workers do: each value comes back, but seldom beside the same other one."""
        rows = len(self.frame)
        return 1 < self._n_distinct(name) <= 0.75 * rows and self._n_distinct(name, other) >= 0.9 * rows


def resolve_column(table: Table, name: Any, option: str) -> Any:
    names = list(table.frame.columns)
    if name in names:
        return name
    if len(alike := [known for known in names if plain(known) == plain(name)]) == 1:
        return alike[0]
    if str(name).isdigit() and int(name) < len(names):
        return names[int(name)]
    near = get_close_matches(str(name), [str(known) for known in names], n=1)
    advice = f"Did you mean {near[0]!r}?" if near else f"Its columns are {listed(names, 20)}."
    raise InputError(f"{option}={name!r} is not a column of {table.origin}. {advice}")


def frame_reading(frame: Any, **named: Any) -> Reading:
    """The labels of a long frame. `named` holds the caller's columns for task, worker or label."""
    return long_reading(frame_table(frame), named)


def long_reading(table: Table, named: dict[str, Any]) -> Reading:
    columns = Columns(table, named)
    columns.complete()
    if len(columns.found) < len(ROLES):
        raise columns.unclear()
    return columns.reading()
