"""The table in a file, chosen by content."""

import os
from pathlib import Path
from typing import Any

from annowidgets.errors import InputError
from annowidgets.readers.tables.delimited import read_delimited
from annowidgets.readers.tables.excel import is_workbook, likeliest_sheets, read_workbook
from annowidgets.readers.tables.files import File, FileOptions
from annowidgets.readers.tables.frames import frame_table, read_parquet
from annowidgets.readers.tables.json_text import json_table, looks_like_json, parse_json
from annowidgets.readers.tables.table import Table
from annowidgets.wording import listed


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def real_paths(source: Any) -> tuple[Path, ...]:
    """The file that a source names, if it is a path, in a form that outlasts a change of folder."""
    return (Path(os.path.realpath(os.path.expanduser(source))),) if is_path(source) else ()


def is_text(file: File) -> bool:
    return not (file.data.startswith(b"PAR1") or file.archive or is_workbook(file))


def as_table(source: Any, options: FileOptions | None = None) -> Table:
    """A path or a data frame."""
    return file_table(File.open(source, options or FileOptions())) if is_path(source) else frame_table(source)


def file_table(file: File) -> Table:
    if file.data.startswith(b"PAR1"):
        return read_parquet(file)
    if is_workbook(file):
        return one_sheet(file, read_workbook(file))
    return json_table(parse_json(file)) if looks_like_json(file) else read_delimited(file)


def one_sheet(file: File, sheets: list[tuple[str, Table]]) -> Table:
    likeliest = likeliest_sheets(sheets)
    if len(likeliest) > 1:
        names = listed(name for name, _ in likeliest)
        raise InputError(
            f"{file.name} has several sheets that could be meant: {names}. Name one with sheet=."
        )
    name, table = likeliest[0]
    if len(sheets) > 1:
        table.notes.append(f"Of the sheets of {file.name}, {name!r} was read; sheet= changes that.")
    return table
