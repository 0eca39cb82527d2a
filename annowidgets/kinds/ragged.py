"""Many labels of different lengths in flat arrays, so that no Python loop runs over pairs."""

from collections.abc import Hashable, Iterable, Sequence, Sized
from itertools import chain
from typing import Any

import numpy as np

from annowidgets.models.arrays import FloatArray, IntArray


def lengths(labels: Sequence[Sized]) -> IntArray:
    return np.fromiter(map(len, labels), dtype=np.intp, count=len(labels))


def offsets(sizes: IntArray) -> IntArray:
    """Label i owns items `offsets[i]:offsets[i + 1]`."""
    starts = np.zeros(len(sizes) + 1, dtype=np.intp)
    np.cumsum(sizes, out=starts[1:])
    return starts


def owners(sizes: IntArray) -> IntArray:
    return np.repeat(np.arange(len(sizes)), sizes)


def ranges(starts: IntArray, sizes: IntArray) -> IntArray:
    """`arange(start, start + size)` for each, end to end."""
    ends = np.cumsum(sizes)
    return np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - ends + sizes, sizes)


def codes(values: Iterable[Hashable]) -> IntArray:
    """Small integers, equal where the values are."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values], dtype=np.intp)


def name_codes(labels: Sequence[Sequence[Any]]) -> IntArray:
    """Codes for the names in all the lists, end to end; 7 and "7" are one name."""
    return codes(map(str, chain.from_iterable(labels)))


def shared_counts(sizes: IntArray, items: IntArray, left: IntArray, right: IntArray) -> FloatArray:
    """For each pair, the size of the intersection of two bags of non-negative integers."""
    from scipy.sparse import csr_array

    if not len(items):
        return np.zeros(len(left))
    shape = len(sizes), int(items.max()) + 1
    bags = csr_array((np.ones(len(items), dtype=np.int32), items.copy(), offsets(sizes)), shape=shape)
    bags.sum_duplicates()
    shared = bags[left].minimum(bags[right])
    return np.diff(offsets(shared.data)[shared.indptr]).astype(float)


def one_minus_ratio(part: FloatArray, whole: FloatArray | IntArray) -> FloatArray:
    """1 − part / whole, and 0 where there is nothing to compare."""
    return 1 - np.divide(part, whole, out=np.ones(len(part)), where=whole > 0)


def one_minus_f1(sizes: IntArray, items: IntArray, left: IntArray, right: IntArray) -> FloatArray:
    return one_minus_ratio(2 * shared_counts(sizes, items, left, right), sizes[left] + sizes[right])
