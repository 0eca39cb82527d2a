"""How many items two bags share, for many pairs at once: n-grams, brackets, entities, members."""

import numpy as np
import pandas as pd

from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.models.core.ragged import offsets, owners

_CELLS_AN_ITEM = 40
"""A row of counts beats a sorted list of items while it is at most this many times as long."""
_CELLS_AT_ONCE = 1 << 18


def shared_counts(sizes: IntArray, items: IntArray, left: IntArray, right: IntArray) -> FloatArray:
    """For each pair, the size of the intersection of two bags of non-negative integers."""
    if not len(items) or not len(left):
        return np.zeros(len(left))
    table = _count_table(sizes, items, left, right)
    if table is None:
        return _by_merging(sizes, items, left, right)
    step = max(_CELLS_AT_ONCE // table.shape[1], 1)
    shared = np.empty(len(left))
    for at in range(0, len(left), step):
        some = slice(at, at + step)
        both = np.minimum(table.take(left[some], axis=0), table.take(right[some], axis=0))
        shared[some] = np.einsum("ij->i", both)
    return np.where(left == right, sizes[left], shared)


def one_minus_ratio(part: FloatArray, whole: FloatArray | IntArray) -> FloatArray:
    """1 − part / whole, and 0 where there is nothing to compare."""
    return 1 - np.divide(part, whole, out=np.ones(len(part)), where=whole > 0)


def one_minus_f1(sizes: IntArray, items: IntArray, left: IntArray, right: IntArray) -> FloatArray:
    return one_minus_ratio(2 * shared_counts(sizes, items, left, right), sizes[left] + sizes[right])


def _count_table(sizes: IntArray, items: IntArray, left: IntArray, right: IntArray) -> IntArray | None:
    """Bags × items, or None if that would be too wide.

    Bags that are compared with each other, as a task's are, form a group. Each group numbers its own
    items and leaves out those that occur only once, which keeps the table narrow.
    """
    group = np.arange(len(sizes))
    for _ in range(4):
        np.minimum.at(group, left, group[right])
        np.minimum.at(group, right, group[left])
        group = group[group]
        if np.array_equal(group[left], group[right]):
            break
    else:
        return None
    group, groups = pd.factorize(group)
    if int(items.max()) * len(groups) >= 2**62:
        items = pd.factorize(items)[0]
    code, keys = pd.factorize(items * len(groups) + np.repeat(group, sizes))
    recurring = np.flatnonzero(np.bincount(code) > 1)
    home = (keys[recurring] % len(groups)).astype(np.min_scalar_type(len(groups)))
    widths = np.bincount(home, minlength=1)
    width = int(widths.max()) + 1
    if width > _CELLS_AN_ITEM * max(sizes.mean(), 4):
        return None
    column = np.zeros(len(keys), dtype=np.intp)
    column[recurring[np.argsort(home, kind="stable")]] = np.arange(len(home)) - np.repeat(
        offsets(widths)[:-1] - 1, widths
    )
    # No sum over a row exceeds its bag's size, so the smallest type that holds the sizes serves throughout.
    table = np.zeros((len(sizes), width), dtype=np.min_scalar_type(sizes.max()))
    np.add.at(table.ravel(), owners(sizes) * width + column[code], np.ones(len(code), dtype=table.dtype))
    table[:, 0] = 0
    return table


def _by_merging(sizes: IntArray, items: IntArray, left: IntArray, right: IntArray) -> FloatArray:
    from scipy.sparse import csr_array

    shape = len(sizes), int(items.max()) + 1
    bags = csr_array((np.ones(len(items), dtype=np.int32), items.copy(), offsets(sizes)), shape=shape)
    bags.sum_duplicates()
    shared = bags[left].minimum(bags[right])
    return np.diff(offsets(shared.data)[shared.indptr]).astype(float)
