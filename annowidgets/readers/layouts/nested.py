"""A row for each task, with everyone's labels inside one cell."""

from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.ids import is_blank, is_missing
from annowidgets.errors import InputError, LabelError
from annowidgets.kinds.cells import read_literal
from annowidgets.readers.request import Request
from annowidgets.readers.tables.columns import Columns, long_reading
from annowidgets.readers.tables.json_text import records_frame
from annowidgets.readers.tables.names import is_gold_name, plain, ranked_role, role_of, suggesting
from annowidgets.readers.tables.reading import Reading
from annowidgets.readers.tables.sources import sources_in
from annowidgets.readers.tables.table import Table

_NOT_LABELS = ("meta", "metadata", "info", "data", "config", "features", "extra")


def read(table: Table, request: Request) -> Reading | None:
    """None if the table is not nested."""
    frame = table.frame
    examples = {name: _example(frame[name]) for name in frame.columns}
    workers = [name for name in frame.columns if role_of(name) == "worker" or name == request.worker]
    if any(isinstance(examples[name], str | int | float) for name in workers):
        return None
    fields = [name for name, example in examples.items() if _holds_labels(example)]
    fields = [n for n in fields if n == request.question or not (plain(n) in _NOT_LABELS or is_gold_name(n))]
    if not fields:
        listing = next((name for name in workers if isinstance(examples[name], list)), None)
        return None if listing is None else _side_by_side(table, request, listing, examples)
    if request.field is None:
        fields = suggesting("label", fields) or fields
        plain_label = any(role_of(name) == "label" and name not in fields for name in frame.columns)
        if plain_label and isinstance(examples[fields[0]], dict) and not ranked_role(str(fields[0])):
            return None
    field = request.field if request.field in fields else None
    name = Request(field, likely=request.likely).choose(fields, table.origin)
    inner = request.label if field or request.field is None else request.field
    records, rows = [], []
    for row, cell in zip(frame.index, frame[name].tolist(), strict=True):
        found = _records(_unpacked(cell), f"{table.locate(row)}: {name!r}")
        records += found
        rows += [row] * len(found)
    if not records:
        return None
    inside = records_frame(records, table.origin).set_axis(rows)
    ids, task = _task_ids(table, request, [n for n in frame.columns if n not in fields])
    inside = inside.drop(columns="task", errors="ignore").assign(task=ids.loc[rows].to_numpy(object))
    named = {"task": "task", "worker": request.worker, "label": None if inner == name else inner}
    reading = long_reading(
        Table(inside.reset_index(drop=True), table.origin, table.format, table.locate), named
    )
    return table.reading(
        reading.frame.set_axis(rows),
        f"nested {table.format}",
        tasks=sources_in(frame.drop(columns=fields), ids, table.folder),
        columns={"task": str(task), "field": str(name)},
        notes=[f"The keys inside {name!r} were read as workers."] if isinstance(examples[name], dict) else [],
    )


def _unpacked(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith(("{", "[")):
        try:
            return read_literal(cell)
        except LabelError:
            return cell
    return cell.tolist() if isinstance(cell, np.ndarray) else cell


def _example(column: pd.Series) -> Any:
    cells = (_unpacked(cell) for cell in column.iloc[:200].tolist() if not is_missing(cell))
    return next((cell for cell in cells if not isinstance(cell, dict | list | str) or cell), None)


def _holds_labels(example: Any) -> bool:
    if isinstance(example, list) and isinstance(example[0], dict):
        return "worker" in map(role_of, example[0])
    return isinstance(example, dict)


def _records(cell: Any, place: str) -> list[dict[Any, Any]]:
    if isinstance(cell, dict):
        return [
            label | {"worker": worker}
            if isinstance(label, dict) and "label" in map(role_of, label)
            else {"worker": worker, "label": label}
            for worker, label in cell.items()
        ]
    if isinstance(cell, list) and all(isinstance(record, dict) for record in cell):
        return cell
    if is_blank(cell):
        return []
    raise InputError(f'{place} should hold each worker\'s label, as in {{"anna": "cat"}}. Correct it.')


def _task_ids(table: Table, request: Request, names: list[Any]) -> tuple[pd.Series, Any]:
    outer = Table(table.frame[names], table.origin, table.format, table.locate)
    task = Columns(outer, {"task": request.task}, roles=("task",))
    if "task" in task.found:
        return task.column("task"), task.found["task"]
    return pd.Series(range(len(table.frame)), table.frame.index), "the row number"


def _side_by_side(table: Table, request: Request, workers: Any, examples: dict[Any, Any]) -> Reading | None:
    """One list of workers, and one of their labels."""
    frame = table.frame
    lists = [
        n for n, cell in examples.items() if n != workers and isinstance(cell, list) and not is_gold_name(n)
    ]
    name = request.choose(suggesting("label", lists) or lists, table.origin, others=lists)
    ids, task = _task_ids(table, request, [n for n in frame.columns if n not in (name, workers)])
    records, rows = [], []
    for row, key, who, given in zip(frame.index, ids, frame[workers], frame[name], strict=True):
        who, given = ([] if is_missing(cell) else _unpacked(cell) or [] for cell in (who, given))
        if not (isinstance(who, list) and isinstance(given, list) and len(who) == len(given)):
            raise InputError(f"{table.locate(row)}: {workers!r} and {name!r} must be lists of one length.")
        records += [{"task": key, "worker": w, "label": label} for w, label in zip(who, given, strict=True)]
        rows += [row] * len(who)
    return table.reading(
        records_frame(records, table.origin).set_axis(rows),
        f"nested {table.format}",
        tasks=sources_in(frame.drop(columns=[name, workers]), ids, table.folder),
        columns={"task": str(task), "worker": str(workers), "label": str(name)},
    )
