"""What a custom distance has already given, in memory and optionally on disk."""

import hashlib
import sqlite3
import warnings
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from annowidgets.errors import AnnoWarning, InputError

_FILE = "distances-v1.sqlite"
_CREATE_TABLE = "CREATE TABLE IF NOT EXISTS pairs (key BLOB PRIMARY KEY, distance REAL) WITHOUT ROWID"


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=12).digest()


class PairCache:
    """Distances by the digests of two labels. The file holds numbers only, and no label."""

    def __init__(self, function: Callable[..., Any], folder: str | Path | None) -> None:
        if folder is not None and not isinstance(folder, str | Path):
            raise InputError(f"cache= must be a folder's path, not {folder!r}.")
        self._known: dict[bytes, float] = {}
        self._path = None if folder is None else Path(folder).expanduser() / _FILE
        self._prefix = b"" if folder is None else digest(fingerprint(function, set()))

    def get(self, keys: list[bytes]) -> list[float | None]:
        if self._path and (unknown := [self._prefix + key for key in keys if key not in self._known]):
            found = self._query(self._path, "SELECT key, distance FROM pairs WHERE key = ?", zip(unknown))
            self._known.update((key.removeprefix(self._prefix), value) for key, value in found)
        return [self._known.get(key) for key in keys]

    def put(self, found: dict[bytes, float]) -> None:
        self._known.update(found)
        if self._path and found:
            rows = ((self._prefix + key, value) for key, value in found.items())
            self._query(self._path, "INSERT OR REPLACE INTO pairs VALUES (?, ?)", rows)

    def _query(self, path: Path, query: str, arguments: Iterable[tuple[Any, ...]]) -> list[Any]:
        """One connection for the batch, so that any thread may ask. A cache that fails costs only time."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, timeout=30)) as database, database:
                database.execute(_CREATE_TABLE)
                # One transaction, or each row would lock the file anew.
                database.execute("BEGIN")
                return [row for each in arguments for row in database.execute(query, each)]
        except (OSError, sqlite3.Error) as error:
            self._path = None
            message = f"The distance cache {path} cannot be used ({error}). Delete it or name another folder."
            warnings.warn(message, AnnoWarning, stacklevel=2)
            return []


def fingerprint(value: Any, visited: set[int], home: str | None = None) -> str:
    """Changes with a function's code, and with the values and same-module functions that it refers to."""
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, CodeType):
        constants = [fingerprint(constant, visited) for constant in value.co_consts]
        return repr((value.co_code, value.co_names, constants))
    if isinstance(value, FunctionType):
        if id(value) in visited or home not in (None, value.__module__):
            return f"{value.__module__}.{value.__qualname__}{_closure(value, visited)}"
        visited.add(id(value))
        used = [value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__]
        parts = [value.__code__, *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values(), *used]
        return repr([fingerprint(part, visited, value.__module__) for part in parts]) + _closure(
            value, visited
        )
    if isinstance(value, partial):
        parts = [value.func, *value.args, *(part for item in sorted(value.keywords.items()) for part in item)]
        return repr([fingerprint(part, visited) for part in parts])
    if isinstance(value, MethodType):
        return fingerprint(value.__func__, visited) + _content(value.__self__)
    if hasattr(value, "__wrapped__") and not isinstance(value, type):
        return fingerprint(value.__wrapped__, visited, home)
    if isinstance(call := vars(type(value)).get("__call__"), FunctionType):
        return fingerprint(call, visited, home) + _content(value)
    return _content(value)


def _closure(function: FunctionType, visited: set[int]) -> str:
    cells = [cell for cell in function.__closure__ or () if id(cell) not in visited]
    visited.update(map(id, cells))
    return repr([fingerprint(cell.cell_contents, visited) for cell in cells if _is_filled(cell)])


def _is_filled(cell: CellType) -> bool:
    try:
        _ = cell.cell_contents
    except ValueError:
        return False
    return True


def _names(code: CodeType) -> list[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return list(chain(code.co_names, *inner))


def _content(value: Any) -> str:
    import joblib

    try:
        return joblib.hash(sorted(map(repr, value)) if isinstance(value, frozenset) else value)
    except Exception:  # Pickling runs the object's own code. An address in the repr only costs a miss.
        return repr(value)
