"""`aw.read`: a path, folder, list or table to `Annotations`."""

from typing import Any

from annowidgets.data.annotations import Annotations
from annowidgets.data.columns import long_reading
from annowidgets.data.tables import FileOptions, as_table
from annowidgets.kinds import Kind


def read(
    source: Any,
    kind: str | Kind | None = None,
    tasks: Any = None,
    field: str | None = None,
    repeats: str = "keep",
    *,
    task: Any = None,
    worker: Any = None,
    label: Any = None,
    missing: Any = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Annotations:
    if isinstance(source, Annotations):
        return source
    table = as_table(source, FileOptions(encoding, sheet))
    reading = long_reading(table, {"task": task, "worker": worker, "label": label or field})
    if decimal:
        reading.decimal, reading.decimal_named = decimal, True
    return Annotations(reading, kind, tasks, repeats, missing=missing)
