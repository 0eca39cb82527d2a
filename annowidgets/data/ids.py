"""Task and worker ids: 7 and "7" are one id, "007" is another."""

from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from annowidgets.models.core.arrays import IntArray


def id_key(value: Any) -> str:
    """The spelling by which ids are matched, whatever type they came in."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def id_order(key: str) -> tuple[int, int, str]:
    """Sorts whole numbers by value, ahead of other ids."""
    return (0, len(key), key) if key.isascii() and key.isdigit() else (1, 0, key)


def is_missing(value: Any) -> bool:
    """None, NaN or one of pandas' own blanks."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or value is pd.NA or value is pd.NaT


def is_blank(cell: Any) -> bool:
    """Missing, or nothing but white space."""
    return not cell.strip() if isinstance(cell, str) else is_missing(cell)


def encode_ids(column: pd.Series) -> tuple[IntArray, pd.Index]:
    """Each row's code (-1 where the id is missing) and the sorted ids, in the column's own type."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu" and len(column):
        values = column.to_numpy()
        if values.min() >= 0 and values.max() < 4 * len(values):
            used = np.bincount(values.astype(np.intp, copy=False)) > 0
            codes: IntArray = values.astype(np.intp) if used.all() else (np.cumsum(used) - 1)[values]
            return codes, pd.Index(np.flatnonzero(used).astype(values.dtype))
    if holds_strings(column):
        codes, ids = encode_strings(column)
        blank = np.flatnonzero(np.asarray(ids.array == "", dtype=bool))
        if not len(blank):
            return codes, ids
        return np.where(codes == blank[0], -1, codes - (codes > blank[0])), ids.delete(blank)
    if column.dtype == object and pd.api.types.infer_dtype(column) != "integer":
        return _encode_mixed(column)
    codes, ids = factorize(column)
    plain = ids.astype(ids.categories.dtype) if isinstance(ids, pd.CategoricalIndex) else ids
    merged, spelt = _encode_plain(plain)
    if len(spelt) < len(ids):
        return np.append(merged, -1)[codes], spelt
    order = np.argsort(merged)
    return renumber(codes, order), ids.take(order)


def encode_strings(column: pd.Series) -> tuple[IntArray, pd.Index]:
    """Each row's code (-1 where missing), and the distinct strings sorted by `id_order`."""
    codes, found = factorize(column)
    order = order_of_strings(found.array)
    return renumber(codes, order), found.take(order)


def order_of_strings(strings: Any) -> IntArray:
    """The positions that sort distinct strings by `id_order`."""
    try:
        array = pa.array(strings, pa.large_string())
    except UnicodeEncodeError:  # Half a surrogate pair, which Arrow cannot hold.
        return np.array(sorted(range(len(strings)), key=lambda i: id_order(strings[i])), dtype=np.intp)
    order = pc.sort_indices(array).to_numpy().astype(np.intp)
    if not (whole := np.asarray(pc.ascii_is_decimal(array))).any():
        return order
    length = np.where(whole, np.asarray(pc.binary_length(array)), np.inf)
    return order[np.argsort(length[order], kind="stable")]


def renumber(codes: IntArray, order: IntArray) -> IntArray:
    """Codes into `values` as codes into `values[order]`; -1 stays -1."""
    rank = np.full(len(order) + 1, -1, dtype=np.intp)
    rank[order] = np.arange(len(order))
    return rank.take(codes)


def factorize(column: pd.Series) -> tuple[IntArray, pd.Index]:
    """For a Series the distinct values are always an Index, which pandas' annotations do not say."""
    return cast("tuple[IntArray, pd.Index]", column.factorize())


def holds_strings(column: pd.Series) -> bool:
    if column.dtype == object:
        return pd.api.types.infer_dtype(column) == "string"
    return isinstance(column.dtype, pd.StringDtype) or column.dtype.kind == "U"


def _encode_plain(ids: pd.Index) -> tuple[IntArray, pd.Index]:
    if len(ids) and ids.inferred_type == "integer" and ids.min() >= 0:
        return np.argsort(ids.argsort()), ids
    return (encode_ids if ids.inferred_type == "string" else _encode_mixed)(pd.Series(ids, dtype=object))


def _encode_mixed(column: pd.Series) -> tuple[IntArray, pd.Index]:
    values = column.tolist()
    keys = ["" if is_missing(value) else id_key(value) for value in values]
    # Of several spellings an integer is kept first and text last, so the rows' order does not matter.
    spellings = {(key, type(value)): value for key, value in zip(keys, values, strict=True) if key}
    preferred = sorted(spellings, key=lambda pair: (pair[1] is not int, pair[1] is str, pair[1].__name__))
    kept = {key: spellings[key, type_] for key, type_ in reversed(preferred)}
    codes = {key: code for code, key in enumerate(sorted(kept, key=id_order))}
    ids = pd.Index([kept[key] for key in codes], dtype=object, tupleize_cols=False)
    return np.array([codes.get(key, -1) for key in keys], dtype=np.intp), ids
