"""A table of cells, and how its header is found."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from annowidgets.data.ids import is_blank
from annowidgets.readers.tables.names import role_of, roles_among
from annowidgets.readers.tables.reading import Reading

_DATA_CELL = re.compile(r"-?\d+([.,]\d+)?|https?://.*|[\[({].*", re.DOTALL)


@dataclass
class Table:
    frame: pd.DataFrame
    origin: str
    format: str
    locate: Callable[[Any], str]
    """A row's index to its place in words."""
    untyped: bool = False
    """Whether numbers may stand as text, as in a CSV file or a sheet."""
    decimal: str | None = None
    folder: Path | None = None
    """Where relative paths to images start from."""
    notes: list[str] = field(default_factory=list)
    first_row: list[Any] | None = None
    """The header's cells as they were, in case the file has no header and they are data."""
    index: pd.Index | None = None
    """A data frame's own unnamed index, which may hold its tasks."""

    def reading(self, frame: pd.DataFrame, format: str | None = None, **more: Any) -> Reading:
        """Labels taken from this table; `frame` keeps this table's index."""
        notes = self.notes + more.pop("notes", [])
        more = {"untyped": self.untyped, "decimal": self.decimal, "notes": notes} | more
        return Reading(frame, self.origin, format or self.format, self.locate, **more)

    @property
    def index_is_plain(self) -> bool:
        return isinstance(self.index, pd.RangeIndex | None)

    @property
    def lacks_header(self) -> bool:
        """Whether the first row looks like data: it starts with a number or address, and names no role."""
        if not self.first_row or any(role_of(cell) for cell in self.first_row):
            return False
        first = str(self.first_row[0])
        return bool(_DATA_CELL.fullmatch(first)) or bool((self.frame.iloc[:50, 0] == first).any())

    def without_header(self) -> "Table":
        """The same table with its first row as data, and columns numbered from 0."""
        assert self.first_row is not None
        body = self.frame.set_axis(range(self.frame.shape[1]), axis=1)
        frame = pd.concat([pd.DataFrame([self.first_row], index=[-1]), body])
        notes = [*self.notes, f"{self.origin} was read as having no header."]
        return replace(self, frame=frame, notes=notes, first_row=None)


def find_header(rows: Sequence[Sequence[Any]]) -> int:
    """The header's position among a file's first rows, below any title and empty rows."""
    filled = [[i for i, cell in enumerate(row) if not is_blank(cell)] for row in rows]
    sizes = Counter(len(cells) for cells in filled if len(cells) > 1)
    usual = max(sizes, key=lambda size: (sizes[size], size), default=1)
    # A saved index leaves the header's first cell empty.
    is_full = [len(cells) >= usual or (len(cells) == usual - 1 > 0 and cells[0] > 0) for cells in filled]
    full = is_full.index(True) if any(is_full) else 0
    roles = [len(roles_among(row[:200])) for row in rows[:15]]
    if full < len(roles) and roles[full] >= 2:
        return full
    return next((position for position, found in enumerate(roles) if found >= 2), full)


def column_names(header: Sequence[Any]) -> list[str]:
    """Trimmed and distinct, spelt as pandas would."""
    names, seen = [], Counter[str]()
    for position, cell in enumerate(header):
        name = f"Unnamed: {position}" if is_blank(cell) else str(cell).strip().lstrip("\ufeff")
        names.append(f"{name}.{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return names
