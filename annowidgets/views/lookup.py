"""Finds the workers and tasks that a caller names."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from annowidgets.data.ids import id_key
from annowidgets.errors import InputError
from annowidgets.wording import listed, shown


def positions(ids: pd.Index, wanted: Any) -> list[int]:
    """Where one id, or each of several, is among the data's `ids`."""
    several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    names = list(wanted) if several else [wanted]
    if not names:
        raise InputError(f"No {ids.name} is named: name at least one, or leave the argument out.")
    known = {id_key(name): position for position, name in enumerate(ids.tolist())}
    for name in names:
        if id_key(name) not in known:
            raise InputError(f"There is no {ids.name} {shown(name)} in this data; it has {listed(ids, 3)}.")
    return list(dict.fromkeys(known[id_key(name)] for name in names))


def position(ids: pd.Index, wanted: Any) -> int:
    return positions(ids, [wanted])[0]
