"""Task and worker ids: 7 and "7" are one id, "007" is another."""

from typing import Any

import numpy as np


def id_key(value: Any) -> str:
    """The spelling by which ids are matched, whatever type they came in."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def id_order(key: str) -> tuple[int, int, str]:
    """Sorts whole numbers by value, ahead of other ids."""
    return (0, len(key), key) if key.isascii() and key.isdigit() else (1, 0, key)
