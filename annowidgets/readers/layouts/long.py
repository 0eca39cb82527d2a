"""Long tables, a row for each label; without a worker column, one annotator's answers."""

from dataclasses import replace

from annowidgets.readers.request import NoAnswersError, Request
from annowidgets.readers.tables.columns import Columns, resolve_column
from annowidgets.readers.tables.reading import Reading
from annowidgets.readers.tables.table import Table

_GUARD = r"^'('*[=+\-@\t\r])"


def read(table: Table, request: Request) -> Reading:
    named = {"task": request.task, "worker": request.worker, "label": request.question}
    positions = [name for name in named.values() if name is not None]
    if table.lacks_header and positions and all(str(name).isdigit() for name in positions):
        table = table.without_header()
    if request.field is not None and request.label is None:
        named["label"] = resolve_column(table, request.field, "field")
    columns = Columns(unguarded(table), named)
    columns.complete()
    if len(columns.found) == 3:
        return columns.reading()
    if columns.found.keys() == {"task", "label"} and (table.format != "table" or request.one_of_several):
        ids = columns.column("task").dropna().astype(str)
        ids = ids[ids.str.strip() != ""]
        # One person may do a few tasks again; many repeats mean that a worker column was missed.
        if ids.duplicated().mean() <= 0.1 or ids.empty:
            return columns.reading()
    error = columns.unclear()
    raise error if "worker" in columns.found else NoAnswersError(str(error))


def unguarded(table: Table) -> Table:
    """Our own CSV files put an apostrophe before whatever a spreadsheet would run as a formula."""
    names = list(table.frame.columns)
    if not table.format.startswith(("CSV", "TSV")) or not (
        names[:2] == ["task", "label"] or names[:4] == ["task", "worker", "label", "error"]
    ):
        return table
    columns = {name: table.frame[name] for name in ("task", "worker", "label") if name in names}
    guarded = {name: cells for name, cells in columns.items() if cells.str.startswith("'").any()}
    cells = {name: cells.str.replace(_GUARD, r"\1", regex=True) for name, cells in guarded.items()}
    return replace(table, frame=table.frame.assign(**cells))
