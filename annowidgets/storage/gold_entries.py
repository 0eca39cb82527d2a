"""One line of the gold log. docs/gold.md describes the format, which every later release must open."""

import getpass
import json
import os
import secrets
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any

from annowidgets.errors import InputError

FORMAT_KEY = "annowidgets_gold"
FORMAT_VERSION = 1
LINE_START = f'{{"{FORMAT_KEY}"'.encode()


class NewerFormatError(InputError):
    """A line written by a later release."""


@dataclass(frozen=True)
class Entry:
    action: str
    """"mark", "unmark" or "undo"."""
    task: Any
    label: Any = None
    spelling: str | None = None
    """Where JSON cannot hold the label: "python" for a literal, "worker" for one found by its worker."""
    token: int | None = None
    worker: Any = None
    """Whose label was taken."""
    undoes: str | None = None
    by: str | None = None
    at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="milliseconds"))
    id: str = field(default_factory=lambda: secrets.token_hex(6))

    def to_line(self) -> bytes:
        record = {FORMAT_KEY: FORMAT_VERSION} | {k: v for k, v in vars(self).items() if v is not None}
        # A lone surrogate cannot be UTF-8, but its backslash form is a valid JSON escape.
        return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"

    @classmethod
    def from_line(cls, line: bytes) -> "Entry | None":
        """None for a line that is no entry."""
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            return None
        if not isinstance(record, dict) or not isinstance(record.get(FORMAT_KEY), int):
            return None
        if record[FORMAT_KEY] > FORMAT_VERSION:
            raise NewerFormatError(f"format {record[FORMAT_KEY]}")
        needs = {"mark": "label", "unmark": "task", "undo": "undoes"}.get(str(record.get("action")))
        if needs is None or record.get(needs) is None or record.get("task") is None:
            return None
        if not isinstance(record.get("token", 0), int) or not isinstance(record.get("undoes", ""), str):
            return None
        # A line typed by hand may lack these; it still needs one identity each time it is read.
        known: dict[str, Any] = {"at": ""} | {f.name: record[f.name] for f in fields(cls) if f.name in record}
        known["id"] = str(record.get("id") or line.strip().hex())
        return cls(**known)


def current_user() -> str:
    try:
        return os.environ.get("JUPYTERHUB_USER") or getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
