"""Counts, lists and warnings as people read them."""

import os
import sys
import warnings
from collections.abc import Iterable
from types import FrameType
from typing import Any

import numpy as np

from annowidgets.errors import AnnoWarning

_PACKAGE = os.path.dirname(__file__) + os.sep


def counted(n: Any, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 'es' if noun.endswith(('s', 'x')) else 's'}"


def shown(value: Any, most: int = 60) -> str:
    """A short repr, without NumPy's wrapping."""
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def listed(values: Iterable[Any], most: int = 12) -> str:
    values = list(values)
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(shown(value) for value in values[:most]) + rest


def warn(message: str) -> None:
    """Warns from the caller's own line, however deep in the package this is."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, AnnoWarning, stacklevel=level)
