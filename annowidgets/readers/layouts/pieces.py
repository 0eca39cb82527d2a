"""Tables with a row for each box, span or token, which together make one label."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.coded import object_array
from annowidgets.data.ids import is_blank, is_missing
from annowidgets.errors import InputError
from annowidgets.readers.formats.collector import box
from annowidgets.readers.request import Request
from annowidgets.readers.tables.cells import cell_number
from annowidgets.readers.tables.columns import Columns
from annowidgets.readers.tables.names import plain
from annowidgets.readers.tables.reading import Reading
from annowidgets.readers.tables.sources import join_sources
from annowidgets.readers.tables.table import Table
from annowidgets.wording import listed, shown

_LAYOUTS = {
    "x0 y0 x1 y1": "boxes",
    "x1 y1 x2 y2": "boxes",
    "xmin ymin xmax ymax": "boxes",
    "left top right bottom": "boxes",
    "x y width height": "boxes",
    "x y w h": "boxes",
    "left top width height": "boxes",
    "start end": "spans",
    "startoffset endoffset": "spans",
    "tokenindex": "tags",
    "tokenid": "tags",
    "position": "tags",
}


def read(table: Table, request: Request) -> Reading | None:
    """None unless the table has such columns, and a worker has several rows for a task or no other label."""
    frame = table.frame
    names = {plain(name): name for name in frame.columns}
    layout = next((words for words in _LAYOUTS if names.keys() >= set(words.split())), None)
    if layout is None or request.kind not in (None, kind := _LAYOUTS[layout]):
        return None
    parts = [names[word] for word in layout.split()]
    token = names.get("token", names.get("word")) if kind == "tags" else None
    if kind == "tags" and token is None and request.kind is None:
        return None
    quoted = [names["text"]] if kind == "spans" and "text" in names else []
    rest = replace(table, frame=frame.drop(columns=[*parts, *([] if token is None else [token])]))
    columns = Columns(rest, {"task": request.task, "worker": request.worker, "label": request.question})
    if "task" not in columns.found or (kind == "tags" and "label" not in columns.found):
        return None
    keys = pd.DataFrame(
        {role: columns.column(role).map(str) for role in ("task", "worker") if role in columns.found}
    )
    cells = [[_number(cell, table) for cell in frame[name].tolist()] for name in parts]
    if "label" in columns.found and request.kind is None:
        # The same region on all of a task's rows was shown to the workers, not drawn by them.
        given = (keys[["task"]].assign(region=list(map(str, zip(*cells, strict=True))))).drop_duplicates()
        # With one row each and no text that they fit, start and end are more likely times.
        times = kind == "spans" and not (quoted and _fit(frame[quoted[0]], *cells))
        if (given["task"].is_unique or times) and not keys.duplicated().any():
            return None
    if any(isinstance(column[0], str) for column in cells if column):  # Such as times of day.
        return None
    classes = columns.column("label").tolist() if "label" in columns.found else [None] * len(frame)
    groups = list(keys.groupby(list(keys.columns), sort=False, dropna=False).indices.values())
    pieces = list(zip(*cells, strict=True))
    for row, piece in zip(frame.index, pieces, strict=True):
        if not (all(part is None for part in piece) or all(isinstance(part, int | float) for part in piece)):
            raise InputError(f"{table.locate(row)}: {listed(parts)} must all be numbers, not {shown(piece)}.")
    groups = [rows for rows in groups if keys["task"].iloc[rows[0]] not in ("", "None", "nan")]
    if kind == "tags":
        groups = [
            np.array(sorted((row for row in rows if pieces[row][0] is not None), key=pieces.__getitem__))
            for rows in groups
        ]
        groups = [rows for rows in groups if len(rows)]
    if not groups:
        return None
    labels = [_label(kind, layout, [(pieces[row], classes[row]) for row in rows]) for rows in groups]
    only_quotes = quoted and not _is_document(frame[quoted[0]], cells[-1])
    first = rest.frame.drop(columns=quoted if only_quotes else []).iloc[[rows[0] for rows in groups]]
    first = first.assign(**{str(columns.found.get("label", "label")): object_array(labels)})
    reading = Columns(replace(rest, frame=first), {"label": "label"} | columns.found).reading()
    if token is not None:
        words = object_array([[str(word) for word in frame[token].iloc[rows]] for rows in groups])
        tokens = pd.DataFrame({"task": reading.frame["task"].to_numpy(), "tokens": words})
        reading.tasks = join_sources(tokens.drop_duplicates("task"), reading.tasks)
    reading.notes.append(f"Joined each worker's rows for a task into one label, by {listed(parts)}.")
    return replace(reading, kind=kind)


def _number(cell: Any, table: Table) -> Any:
    if is_blank(cell):
        return None
    number = cell_number(cell, "," if table.decimal and "," in str(cell) else ".")
    return str(cell) if number is None else number


def _fit(texts: pd.Series, starts: list[Any], ends: list[Any]) -> bool:
    """Whether most offsets lie within their text, or are about as far apart as it is long."""
    fits = [
        end <= len(str(text)) or abs(end - start - len(str(text))) <= 2
        for text, start, end in zip(texts, starts, ends, strict=True)
        if isinstance(start, int | float) and isinstance(end, int | float)
    ]
    return sum(fits) > len(fits) / 2


def _is_document(texts: pd.Series, ends: list[Any]) -> bool:
    """Whether a text column holds the whole text, and not just the marked words."""
    return all(len(str(text)) >= (end or 0) for text, end in zip(texts, ends, strict=True))


def _label(kind: str, layout: str, pieces: list[tuple[tuple[Any, ...], Any]]) -> list[Any]:
    named = [(piece, None if is_missing(name) or name == "" else name) for piece, name in pieces]
    if kind == "tags":
        return [name for _, name in named]
    sized = layout.endswith((" height", " h"))
    return [
        box(*[*piece, name]) if sized else [*piece, name] for piece, name in named if piece[0] is not None
    ]
