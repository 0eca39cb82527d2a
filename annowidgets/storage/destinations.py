"""The guard that every output passes: nothing is written over people's labels or a gold log."""

import contextlib
import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annowidgets.atomic import check_destination, write_atomically
from annowidgets.errors import InputError

if TYPE_CHECKING:
    from annowidgets.data.annotations import Annotations
    from annowidgets.estimators.base import Estimator

BYTES_READ = 2_000_000
"""How much of a file is looked at."""

# Every release's outputs must match these; tests/writers/test_destinations.py writes each format.
_OUR_COLUMNS = re.compile(
    r"task,label,source,confidence,difficulty,tie,n_labels|task,worker,label,error|worker,skill,skill_low,.*"
)
_OUR_DOCUMENTS = re.compile(
    rb"""
    \[\{"data":\ \{(?=.*"answer_source":).*"ground_truth":\ \w+\}\]\}\]\n\Z  # Label Studio
    | \{"info":\ \{"description":\ "Answers\ aggregated\ by\ annowidgets"\}  # COCO
    | \#\ id\ =\ [^\n]*\n\#\ source\ =\ (gold|model)\n\#\ confidence\ =  # CoNLL
    | \s*(?i:<!doctype\ html|<svg) | \{.*"\$schema":\ "https://vega\.github\.io/  # Reports and charts
    """,
    re.VERBOSE | re.DOTALL,
)


def write_output(path: str | os.PathLike[str], source: Any, content: Callable[["Estimator"], bytes]) -> Path:
    """Writes what `content` makes of a model, or of a review's once it has learnt all the gold."""
    from annowidgets.estimators.fitted import fitted_model, is_review

    # A review's latest fit knows the same files as its last, so a refusal need not wait for that.
    latest = source.model if is_review(source) else fitted_model(source)
    log = [source.gold_log] if is_review(source) and source.gold_log else []
    protect(check_destination(path), latest.data_, [*latest.gold_.files, *log])
    return write_atomically(path, content(fitted_model(source)))


def protect(
    path: str | os.PathLike[str], data: "Annotations | None" = None, gold_files: Iterable[Path] = ()
) -> None:
    """Raises unless the path is new, or holds our own earlier output or something that is not labels."""
    real = Path(os.path.realpath(os.path.expanduser(path)))
    if real.exists() and not real.is_file():
        return
    remedy = "Choose another name"
    if real.suffix == ".torn":
        what: str | None = "what was set aside from a gold log"
    elif any(_is_same(real, file) for file in gold_files):
        what = "the file that keeps the gold"
    elif data is not None and any(_is_same(real, file) for file in data.files):
        what = "a file that the data was read from"
    else:
        what = _worth_keeping(real, data) if real.exists() else None
        remedy += ", or move that file away first"
    if what:
        raise InputError(f"Writing {path} would replace {what}. Nothing was written. {remedy}.")


def _is_same(real: Path, other: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return real == Path(os.path.realpath(other)) or real.samefile(other)
    return False


def _worth_keeping(path: Path, data: "Annotations | None") -> str | None:
    from annowidgets.readers.recognising import holds_labels
    from annowidgets.storage.gold_entries import FORMAT_KEY

    try:
        with path.open("rb") as file:
            start = file.read(BYTES_READ)
            file.seek(max(len(start), path.stat().st_size - BYTES_READ))
            end = file.read()
    except OSError as error:
        return f"a file that cannot be checked for labels ({error.strerror})"
    if not start or _is_ours(path, start + end):
        return None
    if f'"{FORMAT_KEY}":'.encode() in start:
        return "a gold log"
    found = holds_labels(path, start, not end, data)
    if found is None:
        return "a file that is too large to check for labels"
    return "a file that holds people's labels" if found else None


def _is_ours(path: Path, ends: bytes) -> bool:
    """By what the writers put at the start and end of a file, so that its size does not matter."""
    from annowidgets.storage.archive import RECORD

    if _OUR_DOCUMENTS.match(ends):
        return True
    try:
        if ends.startswith(b"PAR1"):
            from pyarrow.parquet import read_schema

            names = read_schema(path).names
        elif ends.startswith(b"PK"):
            with zipfile.ZipFile(path) as archive:
                if archive.namelist()[0] == RECORD:
                    return True
                names = _sheet_header(archive)
        else:
            line = ends.partition(b"\n")[0].decode("utf-8-sig").rstrip("\r")
            names = json.loads(line) if line.startswith("{") else re.split("[,\t]", line)
    except (OSError, LookupError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False
    return bool(_OUR_COLUMNS.fullmatch(",".join(names)))


def _sheet_header(book: zipfile.ZipFile) -> list[str]:
    """The header of a workbook as we write it, with one sheet. The reader would load all of its rows."""
    with book.open("xl/worksheets/sheet1.xml") as sheet, book.open("xl/sharedStrings.xml") as texts:
        last_column = re.findall(rb'<dimension ref="A1:([A-Z])\d', sheet.read(4096))[0]
        names = re.findall("<t>([^<]*)</t>", texts.read(4096).decode(errors="ignore"))
    return [] if "xl/worksheets/sheet2.xml" in book.namelist() else names[: ord(last_column) - ord("A") + 1]
