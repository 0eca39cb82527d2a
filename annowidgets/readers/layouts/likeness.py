"""Whether columns hold the same sort of values, as those of several annotators do."""

import re
from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.ids import id_key, is_missing
from annowidgets.kinds.cells import MISSING_WORDS
from annowidgets.readers.tables.cells import cell_number
from annowidgets.readers.tables.sources import is_prose

_SAMPLE_ROWS = 500
_FEW_VALUES = 20


def sample(column: pd.Series) -> list[Any]:
    cells = column.dropna()
    cells = cells[cells != ""] if pd.api.types.is_string_dtype(cells) else cells
    spread = cells.iloc[:: max(1, len(cells) // _SAMPLE_ROWS)].tolist()
    return [
        cell for cell in spread if not is_missing(cell) and str(cell).strip().lower() not in MISSING_WORDS
    ]


def alike(frame: pd.DataFrame, names: list[Any]) -> list[Any]:
    """The columns that hold the same sort of values as others do, and those that hold nothing yet."""
    words, numbers, empty = {}, {}, []
    for name in names:
        cells = sample(frame[name])
        values = [cell_number(cell) or cell_number(cell, ",") for cell in cells]
        if not cells:
            empty.append(name)
        elif values.count(None) <= len(values) / 4:  # A stray "?" is reported once the labels are read.
            numbers[name] = np.array([value for value in values if value is not None], dtype=float)
        else:
            texts = ("[" if text[:1] in "[({" else text.lower() for text in map(str, cells))
            words[name] = Counter(re.findall(r"\w+|[^\w\s]", " ".join(texts)))
    users = Counter(word for counts in words.values() for word in counts)
    shared = {name: sum(n for word, n in counts.items() if users[word] > 1) for name, counts in words.items()}
    similar = [name for name, counts in words.items() if shared[name] > 0.25 * counts.total()]
    # A premise and its hypothesis share words too, but classes that agree are the surer sign.
    prose = [name for name in similar if is_free_text(sample(frame[name]))]
    if prose and agreeing(frame, [name for name in (*similar, *numbers) if name not in prose]):
        similar = [name for name in similar if name not in prose]
    if len(numbers) > max(1, len(similar)):
        low, high = (
            np.median([extreme(values) for values in numbers.values()]) for extreme in (np.min, np.max)
        )
        reach = max(high - low, 1)
        similar = [
            name for name, values in numbers.items() if low - reach <= np.median(values) <= high + reach
        ]
    chosen = {*similar, *empty}
    return [name for name in names if name in chosen] if len(similar) > 1 else []


def is_free_text(cells: list[Any]) -> bool:
    return len(set(map(str, cells))) > 0.7 * len(cells) and sum(map(is_prose, cells)) > len(cells) / 2


def same_few_values(frame: pd.DataFrame, names: list[Any]) -> bool:
    """Without a task column, only columns that share a few values are surely annotators' and not ids."""
    values = [set(map(_spelling, sample(frame[name]))) for name in names]
    every = set[str]().union(*values)
    return len(every) <= min(_FEW_VALUES, len(frame) - 1) and all(
        len(own) >= len(every) / 2 for own in values
    )


def _spelling(cell: Any) -> str:
    number = cell_number(cell)
    return str(cell if number is None else number).removesuffix(".0")


def agreeing(frame: pd.DataFrame, names: list[Any]) -> list[Any]:
    """The columns of classes or ratings, if row by row they are clearly closer than by chance."""
    samples = {name: list(map(str, sample(frame[name]))) for name in names}
    few = [
        name for name, cells in samples.items() if 0 < len(set(cells)) <= min(_FEW_VALUES, 0.7 * len(cells))
    ]
    rows = frame[few].iloc[:: max(1, len(frame) // _SAMPLE_ROWS)].to_numpy(object).tolist()
    filled = [[id_key(cell) for cell in row if not is_missing(cell) and cell != ""] for row in rows]
    pairs = [pair for row in filled for pair in pairwise(row)]
    if not pairs:
        return []
    counts = Counter(cell for pair in pairs for cell in pair)
    chance = sum((n / counts.total()) ** 2 for n in counts.values())
    matches = sum(left == right for left, right in pairs) / len(pairs)
    return few if matches - chance > 0.15 * (1 - chance) or _rise_together(pairs) else []


def _rise_together(pairs: list[tuple[str, str]]) -> bool:
    numbers = np.array([[cell_number(cell) for cell in pair] for pair in pairs], dtype=float)
    numbers = numbers[np.isfinite(numbers).all(axis=1)]
    if len(numbers) <= len(pairs) / 2:
        return False
    return bool(np.var(numbers[:, 0] - numbers[:, 1]) < np.var(numbers))
