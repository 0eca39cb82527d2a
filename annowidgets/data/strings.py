"""Columns of strings as sorted codes, without making a Python object of each."""

import os
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from annowidgets.models.core.arrays import IntArray

_FIRST_BYTES = np.array([(1 << 8 * n) - 1 for n in range(9)], dtype=np.uint64)
_MANY = 20_000
"""Below this many strings, Arrow's own hashing and sorting are as quick."""


def id_order(key: str) -> tuple[int, int, str]:
    """Sorts whole numbers by value, ahead of other ids."""
    return (0, len(key), key) if key.isascii() and key.isdigit() else (1, 0, key)


def renumber(codes: IntArray, order: IntArray) -> IntArray:
    """Codes into `values` as codes into `values[order]`; -1 stays -1."""
    rank = np.full(len(order) + 1, -1, dtype=np.intp)
    rank[order] = np.arange(len(order))
    return rank.take(codes)


def factorize(column: pd.Series) -> tuple[IntArray, pd.Index]:
    """For a Series the distinct values are always an Index, which pandas' annotations do not say."""
    return cast("tuple[IntArray, pd.Index]", column.factorize())


def encode_strings(column: pd.Series) -> tuple[IntArray, pd.Index]:
    """Each row's code (-1 where missing), and the distinct strings sorted by `id_order`."""
    in_arrow = getattr(column.dtype, "storage", None) == "pyarrow"
    if in_arrow and len(column) >= _MANY and (short := _encode_short(as_arrow(column.array))):
        codes, strings, order = short
        order = _numbers_first(strings, order)
        return renumber(codes, order), pd.Index(pd.array(strings.take(order), column.dtype))
    codes, found = factorize(column)
    order = order_of_strings(found.array)
    return renumber(codes, order), found.take(order)


def as_arrow(strings: Any) -> pa.ChunkedArray:
    array = pa.array(strings, type=pa.large_string(), from_pandas=True)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def order_of_strings(strings: Any) -> IntArray:
    """The positions that sort distinct strings by `id_order`."""
    try:
        array = as_arrow(strings)
    except UnicodeEncodeError:  # Half a surrogate pair, which Arrow cannot hold.
        return np.array(sorted(range(len(strings)), key=lambda i: id_order(strings[i])), dtype=np.intp)
    if len(array) < _MANY:
        order = pc.sort_indices(array)
    else:  # Most comparisons end within the first sixteen bytes, which lie together in memory this way.
        skip = len(_shared_start(array))
        first, second = (_eight_bytes(array, at).byteswap() for at in (skip, skip + 8))
        keys = pa.table({"first": first, "second": second, "whole": array}).combine_chunks()
        order = pc.sort_indices(keys, sort_keys=[(name, "ascending") for name in keys.column_names])
    return _numbers_first(array, order.to_numpy().astype(np.intp))


def _numbers_first(strings: Any, order: IntArray) -> IntArray:
    whole = np.asarray(pc.ascii_is_decimal(strings))
    if not whole.any():
        return order
    last = np.iinfo(np.uint16).max
    length = np.where(whole, np.minimum(np.asarray(pc.binary_length(strings)), last - 1), last)
    return order[np.argsort(length.astype(np.uint16)[order], kind="stable")]


def _encode_short(strings: pa.ChunkedArray) -> tuple[IntArray, pa.Array, IntArray] | None:
    """Ids that differ within eight bytes are hashed and sorted as integers, several times faster."""
    if strings.null_count:
        return None
    start = _shared_start(strings)
    for offsets, data in map(buffers, strings.chunks):
        if np.diff(offsets).max(initial=0) > len(start) + 8 or not data.min(initial=1):
            return None
    found = pc.dictionary_encode(pa.array(_eight_bytes(strings, len(start))))
    codes, numbers = found.indices.to_numpy(), found.dictionary.to_numpy()
    ends = pa.array(numbers.astype("<u8").view("S8"), pa.large_binary())
    if start:
        ends = pc.binary_join_element_wise(pa.scalar(start, ends.type), ends, pa.scalar(b"", ends.type))
    return codes, ends.cast(pa.large_string()), np.argsort(numbers.byteswap())


def _shared_start(strings: pa.ChunkedArray) -> bytes:
    """What all the strings start with, if that is worth skipping: "worker_" or an address."""
    spread = [strings[i].as_py() for i in range(0, len(strings), len(strings) // 40)]
    start = os.path.commonprefix(spread).rstrip("0123456789")  # noqa: RUF071
    return start.encode() if len(start) > 1 and pc.all(pc.starts_with(strings, start)).as_py() else b""


def buffers(chunk: pa.Array) -> tuple[IntArray, IntArray]:
    """Where each string starts and ends in the bytes, and the bytes."""
    _, offsets, data = chunk.buffers()
    bounds = np.frombuffer(offsets, np.int64)[chunk.offset : chunk.offset + len(chunk) + 1]
    used = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    return bounds - bounds[0] if bounds[0] else bounds, used


def _eight_bytes(strings: pa.ChunkedArray, skip: int) -> IntArray:
    """Each string's eight bytes after the first `skip`, as a little-endian integer."""
    numbers, done = np.empty(len(strings), dtype=np.uint64), 0
    for chunk in strings.chunks:
        offsets, data = buffers(chunk)
        padded = np.concatenate([data, np.zeros(8 + skip, dtype=np.uint8)])
        windows = np.ndarray(len(data) + 1, "<u8", padded, offset=skip, strides=(1,))
        masks = _FIRST_BYTES.take(np.diff(offsets) - skip, mode="clip")
        np.bitwise_and(windows[offsets[:-1]], masks, out=numbers[done : done + len(chunk)])
        done += len(chunk)
    return numbers
