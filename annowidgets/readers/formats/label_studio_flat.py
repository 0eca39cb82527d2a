"""Label Studio's JSON-MIN and CSV: one row an annotation, with inputs and answers side by side."""

from typing import Any

import orjson

from annowidgets.data.ids import is_missing
from annowidgets.readers.formats.collector import Collector, what_was_shown
from annowidgets.readers.formats.label_studio_results import Question, Value
from annowidgets.readers.request import CHOICES, Request
from annowidgets.readers.tables.names import is_gold_name, is_id_name, plain, suggesting
from annowidgets.readers.tables.reading import Reading
from annowidgets.readers.tables.sources import source_key
from annowidgets.readers.tables.table import Table

_OWN = {"id", "annotator", "annotationid", "createdat", "updatedat", "leadtime", "agreement", "history"}
_FLAGS = {"wascancelled", "groundtruth"}
_SHAPES = {"start", "x", "points", "rle", "choices", "taxonomy", "rating", "number", "ranker", "selected"}


def matches(table: Table) -> bool:
    names = set(map(plain, table.frame.columns))
    return {"annotator", "annotationid", "id"} <= names and not names.isdisjoint({"leadtime", "createdat"})


def read(table: Table, request: Request) -> Reading:
    format = "Label Studio JSON-MIN" if table.format.startswith("JSON") else "Label Studio CSV"
    found = Collector(table.origin, format, table.locate, table.folder, list(table.notes))
    cells = {
        name: [None if is_missing(cell) or cell == "" else cell for cell in column.tolist()]
        for name, column in table.frame.items()
    }
    own = {plain(name): cells.pop(name) for name in list(cells) if plain(name) in _OWN | _FLAGS}
    values = {name: [_values(cell) for cell in column] for name, column in cells.items()}
    fields = _answer_columns(table, own["id"], cells, values)
    name = request.choose(fields, table.origin, others=map(str, cells))
    example = next((value[0] for value in values[name] if value), None)
    with found.at(table.frame.index[0]):
        question = None if example is None else Question(name, example, found)
    for row, place in enumerate(table.frame.index):
        task, worker = own["id"][row], own["annotator"][row]
        flags = {flag for flag in _FLAGS & own.keys() if str(own[flag][row]).lower() == "true"}
        if (worker is None and own["annotationid"][row] is None) or "wascancelled" in flags:
            found.count("Left out {} without a submitted annotation.", "row", task is not None)
            continue
        with found.at(place):
            data = {key: column[row] for key, column in cells.items() if key not in fields and key != name}
            label = _label(question, task, data, cells[name][row], values[name][row], found)
            found.add(place, task, worker.get("email") if isinstance(worker, dict) else worker, label)
            if "groundtruth" in flags and label is not None:
                found.gold[task] = label
    kind = question.kind if question else None
    reading = found.reading(kind, name, local_ids=True, untyped=table.untyped, decimal=table.decimal)
    first = {str(key): column[0] for key, column in cells.items()}
    reading.columns |= question.names(first) if question else {"from_name": name}
    return reading


def _label(
    question: Question | None, task: Any, data: dict[Any, Any], cell: Any, values: Any, found: Collector
) -> Any:
    if question is None:
        if task not in found.sources:
            found.sources[task] = what_was_shown(data)
        return cell
    # A lone choice or line of text is written bare.
    if values is None and cell is not None:
        values = [{"choices" if question.kind == CHOICES else "text": [cell]}]
    return question.labels(task, data, [values or []])[0]


def _values(cell: Any) -> list[Value] | None:
    """The controls' values in a cell, or None if it holds something plain."""
    if isinstance(cell, str) and cell.startswith(("[", '{"')):
        try:
            cell = orjson.loads(cell)
        except orjson.JSONDecodeError:
            return None
    values = cell if isinstance(cell, list) else [cell]
    shaped = all(isinstance(v, dict) and (v.keys() & _SHAPES or v.keys() == {"text"}) for v in values)
    return values if shaped else None


def _answer_columns(
    table: Table, ids: list[Any], cells: dict[Any, list[Any]], values: dict[Any, list[Any]]
) -> list[str]:
    """The export does not say which columns are the task's and which the annotator's."""
    shaped = [name for name in cells if any(values[name])]
    plain_cells = {
        name: filled
        for name, column in cells.items()
        if name not in shaped and (filled := [str(cell) for cell in column if cell is not None])
    }
    if varying := [name for name in plain_cells if _varies(ids, cells[name])]:
        return shaped + varying
    names = list(table.frame.columns)
    if table.format.startswith("JSON") and "id" in names[1:] and names != sorted(names):
        # JSON-MIN lists the inputs, then the id, then the answers.
        return shaped + [name for name in names[names.index("id") + 1 :] if name in plain_cells]
    rest = [
        name
        for name, filled in plain_cells.items()
        if not (source_key(name, max(filled, key=len)) or is_id_name(name) or is_gold_name(name))
        and not str(name).startswith("Unnamed: ")
    ]
    named = suggesting("label", rest)
    if named or shaped:
        return shaped + named
    classes = [name for name in rest if len(set(plain_cells[name])) < len(plain_cells[name]) * 0.8]
    alone = len(rest) == 1 and len(plain_cells) > 1
    return classes or (rest if alone else [])


def _varies(ids: list[Any], column: list[Any]) -> bool:
    """Whether some task has two different cells."""
    return len(set(zip(map(str, ids), map(str, column), strict=True))) > len(set(map(str, ids)))
