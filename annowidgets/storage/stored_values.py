"""Ids, labels and settings as a saved model holds them: JSON, with a tag for the types that JSON lacks."""

import math
import os
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from annowidgets.data.coded import object_array
from annowidgets.errors import InputError
from annowidgets.kinds import Kind
from annowidgets.kinds.registry import KINDS
from annowidgets.kinds.tree import is_nltk_tree
from annowidgets.wording import shown

_CONTAINERS: dict[str, Callable[[Any], Any]] = {"tuple": tuple, "set": set, "frozenset": frozenset}


class MissingFunction:
    """Stands where the saved model had one of the user's functions, which no file holds."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, *_: Any) -> NoReturn:
        raise InputError(
            f"The function {self.__name__} is not stored in a saved model. "
            "Give it again, as in aw.load(path, distance=...) or aw.load(path, features=...)."
        )

    def __repr__(self) -> str:
        return f"<{self.__name__}, not saved>"


def _refuse(value: Any) -> NoReturn:
    raise InputError(
        f"{shown(value)} ({type(value).__name__}) cannot be saved, as only its own code could rebuild it. "
        "Use text, numbers, lists and dicts; or write the results with aw.write, or use pickle."
    )


def encode(value: Any, otherwise: Callable[[Any], Any] = _refuse) -> Any:
    """Every JSON object in the result is `{tag: content}`, so none is mistaken for a user's dict."""
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": str(value)}

    def each(items: Any) -> list[Any]:
        return [encode(item, otherwise) for item in items]

    if type(value) is list:
        return each(value)
    if type(value) in (tuple, set, frozenset):
        return {type(value).__name__: each(value if isinstance(value, tuple) else sorted(value, key=repr))}
    if type(value) is dict:
        return {"dict": each(map(list, value.items()))}
    if isinstance(value, np.ndarray):
        return {"array": encode(value.tolist(), otherwise)}
    if isinstance(value, pd.Timestamp):
        return {"timestamp": value.isoformat()}
    if is_nltk_tree(value):
        return {"tree": each([value.label(), *value])}
    return None if value is pd.NA or value is pd.NaT else otherwise(value)


def encode_setting(value: Any) -> Any:
    if isinstance(value, type) and issubclass(value, Kind):
        value = value()
    if isinstance(value, Kind):
        if KINDS.get(value.name) is not type(value):
            title = type(value).__name__
            raise InputError(
                f"To save {title} labels, call aw.kinds.register({title}) first, and before loading too."
            )
        return {"kind": [value.name, encode(value.options)]}
    if isinstance(value, pd.DataFrame):
        return {"table": encode_table(value if "task" in value else _with_keys(value))}
    if isinstance(value, pd.Series):
        return encode_setting(value.to_frame(value.name or "feature"))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if callable(value):
        return {"function": getattr(value, "__name__", type(value).__name__)}
    return encode(value)


def _with_keys(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename_axis(["task", "position"][: table.index.nlevels]).reset_index()


def encode_table(table: pd.DataFrame) -> list[Any]:
    return [[encode(name, str), encode(cells.tolist(), str)] for name, cells in table.items()]


def decode_table(columns: list[Any]) -> pd.DataFrame:
    return pd.DataFrame(
        {decode(name): object_array(decode(cells)) for name, cells in columns}
    ).infer_objects()


def decode(stored: Any) -> Any:
    if isinstance(stored, list):
        return [decode(item) if isinstance(item, list | dict) else item for item in stored]
    if not isinstance(stored, dict):
        return stored
    ((tag, content),) = stored.items()
    if tag == "table":
        return decode_table(content)
    builders: dict[str, Callable[[Any], Any]] = {
        **_CONTAINERS,
        "dict": dict,
        "float": float,
        "array": np.array,
        "timestamp": pd.Timestamp,
        "tree": _nltk_tree,
        "kind": lambda parts: _kind(*parts),
        "function": MissingFunction,
    }
    return builders[tag](decode(content))


def _kind(name: str, options: dict[str, Any]) -> Kind:
    if name not in KINDS:
        raise InputError(
            f"The saved model has labels of kind {shown(name)}, which is not known here. "
            "If it is your own, define it and call aw.kinds.register before aw.load."
        )
    return KINDS[name](**options)


def _nltk_tree(parts: list[Any]) -> Any:
    from nltk import Tree

    return Tree(parts[0], parts[1:])
