import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annowidgets.data.coded import sort_rows
from annowidgets.data.ids import encode_ids, id_key, id_order
from annowidgets.readers.tables.cells import typed_ids


def check_against_plain_sorting(column):
    codes, ids = encode_ids(column)
    keys = list(map(id_key, column.tolist()))
    expected = sorted(set(keys) - {""}, key=id_order)
    assert list(map(id_key, ids.tolist())) == expected
    assert [[*expected, ""][code] for code in codes[:200]] == keys[:200]


@given(st.lists(st.integers(-3, 30) | st.text("01a é", max_size=3) | st.sampled_from([2.0, 2.5]), min_size=1))
def test_any_ids_sort_as_their_keys_do(ids):
    check_against_plain_sorting(pd.Series(ids, dtype=object))
    check_against_plain_sorting(pd.Series(list(map(id_key, ids))))
    check_against_plain_sorting(pd.Series(list(map(id_key, ids)), dtype="category"))
    check_against_plain_sorting(pd.Series([0, *(value for value in ids if isinstance(value, int))]))


@pytest.mark.parametrize("pattern", ["{}", "0{}", "é{}", "https://example.org/{}", "{} a long name", "a\0{}"])
@pytest.mark.parametrize("extra", [[], ["", "x"]])
def test_long_columns_sort_as_their_keys_do(pattern, extra):
    numbers = np.random.default_rng(0).integers(90_000, size=25_000)
    column = pd.Series([*map(pattern.format, numbers)], dtype="string[pyarrow]")
    check_against_plain_sorting(pd.concat([column[:7], pd.Series(extra, dtype=column.dtype), column[9:]]))


@pytest.mark.parametrize("largest", [3, 2**22, 2**40])
def test_rows_sort_as_lexsort_does(largest):
    random = np.random.default_rng(0)
    columns = [random.choice([0, 1, largest], 200) for _ in range(3)]
    expected, ordered = np.lexsort(columns[::-1]), [column.copy() for column in columns]
    assert sort_rows(*ordered).tolist() == expected.tolist()
    assert np.array_equal(ordered, [column[expected] for column in columns])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["10", "0", " 7 "], [10, 0, 7]),
        (["1.0", "20.0"], [1, 20]),
        (["7", "007"], ["7", "007"]),
        (["1", "0x1F"], ["1", "0x1F"]),
        (["1.0", "1.10"], ["1.0", "1.10"]),
        (["1", "9" * 25], ["1", "9" * 25]),
    ],
)
def test_cells_become_integers_only_if_no_spelling_is_lost(cells, expected):
    assert typed_ids(pd.Series(cells)).tolist() == expected
