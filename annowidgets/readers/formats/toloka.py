"""Toloka's results: INPUT:, OUTPUT:, GOLDEN: and ASSIGNMENT: columns."""

from collections import defaultdict
from typing import Any

import orjson
import pandas as pd

from annowidgets.data.ids import id_key, is_blank
from annowidgets.readers.formats.collector import Collector, box, what_was_shown
from annowidgets.readers.request import Request
from annowidgets.readers.tables.names import plain
from annowidgets.readers.tables.reading import Reading
from annowidgets.readers.tables.table import Table

_NOT_DONE = ("rejected", "skipped", "expired", "active")


def matches(table: Table) -> bool:
    groups = _groups(table.frame)
    return "INPUT" in groups and ("OUTPUT" in groups or "GOLDEN" in groups)


def read(table: Table, request: Request) -> Reading:
    found = Collector(table.origin, "Toloka", table.locate, table.folder, list(table.notes))
    groups = {
        prefix: {name: _cells(table.frame[column]) for name, column in columns.items()}
        for prefix, columns in _groups(table.frame).items()
    }
    inputs, controls = groups["INPUT"], groups.get("GOLDEN", {})
    about = {plain(name): cells for name, cells in groups.get("ASSIGNMENT", {}).items()}
    outputs = controls if request.for_gold and controls else groups.get("OUTPUT", {})
    answered = [name for name, cells in outputs.items() if any(cell is not None for cell in cells)]
    name = request.choose(answered, table.origin, others=outputs)
    nothing = [None] * len(table.frame)
    workers = nothing if outputs is controls else about.get("workerid", about.get("userid", nothing))
    regions = any(_is_shapes(cell) for cell in outputs[name])
    for row, place in enumerate(table.frame.index):
        shown = {key: cells[row] for key, cells in inputs.items() if cells[row] is not None}
        if not shown and outputs[name][row] is None:  # An empty row ends each page of tasks.
            continue
        if (status := str(about.get("status", nothing)[row]).strip().lower()) in _NOT_DONE:
            found.count("Left out {}.", f"{status} answer")
            continue
        with found.at(place):
            task = _task(shown, about.get("taskid", nothing)[row] if len(inputs) > 1 else None)
            if task not in found.sources:
                # Regions are shares of the image's width and height.
                found.sources[task] = what_was_shown(shown) | ({"width": 1, "height": 1} if regions else {})
            worker = "" if workers[row] is None and workers is not nothing else workers[row]
            found.add(place, task, worker, _label(outputs[name][row], regions))
            if (control := controls.get(name, nothing)[row]) is not None:
                found.gold[task] = _label(control, regions)
    return found.reading("boxes" if regions else None, name, untyped=table.untyped, decimal=table.decimal)


def _groups(frame: pd.DataFrame) -> dict[str, dict[str, Any]]:
    groups: dict[str, dict[str, Any]] = defaultdict(dict)
    for column in frame.columns:
        prefix, colon, name = str(column).partition(":")
        if colon:
            groups[prefix.strip().upper()][name.strip()] = column
    return groups


def _cells(column: pd.Series) -> list[Any]:
    return [None if is_blank(cell) else cell for cell in column.tolist()]


def _task(shown: dict[str, Any], task_id: Any) -> Any:
    """The input itself, by which gold files and other pools know the task too."""
    return " | ".join(id_key(value).strip() for value in shown.values()) if task_id is None else task_id


def _is_shapes(cell: Any) -> bool:
    return isinstance(cell, str) and cell.lstrip("[ ").startswith("{") and '"rectangle"' in cell


def _label(cell: Any, regions: bool) -> Any:
    if cell is None or not regions:
        return cell
    text = cell.replace("\\,", ",").strip()
    shapes = orjson.loads(text if text.startswith("[") else f"[{text}]")
    return [box(s["left"], s["top"], s["width"], s["height"], s.get("label")) for s in shapes]
