import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.data.gold import match_gold


def crowd(labels):
    return aw.Annotations(pd.DataFrame({"task": [7, 7, 8, 8], "worker": list("abab"), "label": labels}))


@pytest.mark.parametrize(
    ("labels", "gold", "expected"),
    [
        ([1, 2] * 2, "1", 1),
        ([1, 2] * 2, 2.0, 2),
        (["1", "2"] * 2, 1, "1"),
        ([True, False] * 2, "false", False),
    ],
)
def test_gold_takes_the_datas_own_spelling(labels, gold, expected):
    found = match_gold(crowd(labels), pd.Series({"7": gold, "8": None}, dtype=object))
    assert repr(found.labels) == repr({0: expected})


def test_gold_for_an_unknown_task_is_named_and_kept_unused():
    with pytest.warns(aw.AnnoWarning, match="unknown task.*'007'"):
        gold = match_gold(crowd([1, 2] * 2), {"007": 1, 8: 2})
    assert (gold.labels, gold.unused) == ({1: 2}, {"007": 1})


def test_gold_of_a_class_that_nobody_used_is_named_and_kept():
    with pytest.warns(aw.AnnoWarning, match="gold class 5"):
        assert match_gold(crowd([1, 2] * 2), {7: "5"}).labels == {0: 5}


@pytest.mark.parametrize("gold", [{7: [None, "B-X"]}, {7: {1: "B-X"}}, {(7, 1): "B-X"}, {("7", 1): "B-X"}])
def test_partial_tags_in_each_spelling(gold):
    data = crowd([["O", "B-X"]] * 4)
    assert match_gold(data, gold).labels == match_gold(data, pd.Series(gold)).labels == {0: [None, "B-X"]}


@pytest.mark.parametrize(
    ("labels", "gold", "message"),
    [
        ([1, 2] * 2, {7: 1, "7": 2}, "two gold labels"),
        ([["O", "B-X"]] * 4, {8: ["O"]}, "task 8.*1 tags for 2"),
        ([[0.5, 1.0]] * 4, {8: [1.0]}, "task 8.*length"),
        ([1, 2] * 2, [1, 2], "Series or dict"),
    ],
)
def test_unusable_gold_is_refused(labels, gold, message):
    with pytest.raises(aw.InputError, match=message):
        match_gold(crowd(labels), gold)
