"""The real data sets and their scores, from the folder that ANNOWIDGETS_SHARED names."""

import importlib.util
import os
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

SIX_SETS = ("urdu", "jaen_t1", "pico", "parses_basic", "rankings", "boxes")
CLASS_SETS = ("bird", "dog", "rte", "trec", "web", "music", "product", "face")


def shared_folder() -> Path | None:
    folder = os.environ.get("ANNOWIDGETS_SHARED")
    return Path(folder).resolve() if folder and Path(folder).is_dir() else None


def required_folder() -> Path:
    return shared_folder() or sys.exit("Set ANNOWIDGETS_SHARED to the folder with data/ and yardstick.py.")


def set_folder(name: str) -> Path:
    return required_folder() / "data" / name


@cache
def _load_script(name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, required_folder() / f"{name}.py")
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load_yardstick() -> ModuleType:
    return _load_script("yardstick")


def load_reviewers() -> ModuleType:
    load_yardstick()  # The reviewers import it by name.
    return _load_script("reviewers")


def load_table(name: str, table: str = "labels") -> pd.DataFrame:
    """A set's "labels" or "tasks" as a plain frame, read without the package."""
    return pd.DataFrame(load_yardstick().records(set_folder(name) / f"{table}.jsonl"))


def load_gold(name: str) -> dict[str, Any]:
    return load_yardstick().by_task(set_folder(name) / "gold.jsonl")
