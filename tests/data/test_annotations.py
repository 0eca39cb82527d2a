import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from nltk import Tree

import annowidgets as aw
from annowidgets.data.annotations import as_annotations
from tests.readers.files import rows


def table(labels, tasks=None, workers=None, **more):
    """Two workers a task unless told otherwise."""
    tasks = [i // 2 for i in range(len(labels))] if tasks is None else tasks
    workers = ["ab"[i % 2] for i in range(len(labels))] if workers is None else workers
    return pd.DataFrame({"task": tasks, "worker": workers, "label": labels, **more})


def in_coded_order(data):
    coded = data.coded
    ordered = data.frame.iloc[coded.rows]
    return repr([coded.tasks, coded.workers, coded.distinct, coded.label, ordered.to_numpy(), data.kind])


@pytest.mark.parametrize(
    "labels",
    [
        ["cat", "dog", "eel"],
        [1, "1", 1.0, 2, True],
        [0.5, 1.25, 3.0],
        [[[0, 3]], [], "[[0, 3]]", [[4, 6], [0, 3]], [(0, 3), (4, 6)]],
        [{"a"}, {"b", "a"}, ["a", "b"], set()],
    ],
)
def test_row_order_changes_nothing(labels):
    random = np.random.default_rng(0)
    ids = [7, "7", 7.0, "007", "x", 10, "9"]
    frame = table(
        *([pool[i] for i in random.integers(len(pool), size=80)] for pool in (labels, ids, ids[:5]))
    )
    results = {in_coded_order(aw.Annotations(frame.sample(frac=1, random_state=seed))) for seed in range(5)}
    assert len(results) == 1


def test_an_id_is_one_task_in_any_type_and_leading_zeros_make_another():
    data = aw.Annotations(table(list("xyxy"), tasks=[7, "7", "007", "007"]))
    assert data.coded.tasks.tolist() == [7, "007"]
    assert data.frame["task"].tolist() == [7, 7, "007", "007"]
    assert data.coded.task_code("7") == data.coded.task_code(7.0) == 0


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series([True, False, True, True]),
        pd.Series([0, 1, 1, 1]),
        pd.Series([1, 2, 2, 1], dtype="int8"),
        pd.Series([1, 2, 2, 1], dtype="Int64"),
        pd.Series([True, False, True, True], dtype="boolean"),
        pd.Series(["1", "2", "01", "1"]),
        pd.Series(["task", "worker", "label", "task"]),
        pd.Series(pd.Categorical(["lo", "hi", "hi", "lo"], ["lo", "mid", "hi"], ordered=True)),
        pd.Series([3, 1, 1, 3], dtype="category"),
    ],
)
def test_classes_come_back_as_given(labels):
    data = aw.Annotations(table(labels))
    pd.testing.assert_series_equal(data.frame["label"], labels.rename("label"))
    assert (
        data.label_series(data.coded.distinct, pd.RangeIndex(len(data.coded.distinct))).dtype == labels.dtype
    )


@pytest.mark.parametrize("dtype", ["category", "int32", "Int64", "float64", "string", "datetime64[ns]"])
def test_ids_come_back_as_given(dtype):
    frame = table(list("xyxy"), tasks=pd.Series([50, 50, 3, 3]).astype(dtype))
    pd.testing.assert_series_equal(aw.Annotations(frame).frame["task"], frame["task"])


def test_trees_and_sets_come_back_in_their_own_types():
    trees = [Tree.fromstring(f"(S ({name} a) (V b))") for name in "NNXN"]
    for labels in (trees, [{"a"}, {"a", "b"}, {"b"}, {"a"}]):
        data = aw.Annotations(table(pd.Series(labels, dtype=object)))
        assert data.label_series(data.frame["label"].to_numpy(object), data.frame.index).tolist() == labels


def test_missing_labels_are_left_out_and_counted():
    frame = table(["x", None, "y", np.nan, "", " ", "x", "y"], [1, 1, 1, 2, 2, 3, 2, 2], list("acbccaab"))
    data = aw.Annotations(frame)
    assert rows(data) == [(1, "a", "x"), (1, "b", "y"), (2, "a", "x"), (2, "b", "y")]
    assert "Left out 4 missing labels." in data.notes
    assert "1 worker with no label at all: 'c'" in data.summary()
    assert "1 task with no label at all: 3" in data.summary()


def test_na_is_missing_among_numbers_and_a_label_among_words():
    tasks, workers = [1, 1, 1, 2, 2, 2], list("abcabc")
    assert set(aw.Annotations(table([1, "NA", 2, "null", 1, 1], tasks, workers)).frame["label"]) == {1, 2}
    words = table(["Some", "None", "Some", "None", "All", "Some"], tasks, workers)
    assert len(aw.Annotations(words)) == 6
    assert "missing=['None']" in aw.Annotations(words).summary()
    assert len(aw.Annotations(words, missing=["None"])) == 4
    assert len(aw.Annotations(table([1, -1, 2, -1, 1, 1], tasks, workers), missing=-1)) == 4


def test_an_empty_answer_is_a_label_and_a_skip_is_not():
    data = aw.Annotations(table([[], [[0, 2]], None, [], "[]"], [1, 1, 1, 2, 2], list("abcab")))
    assert data.frame["label"].tolist() == [[], [[0, 2]], [], []]
    assert len(aw.Annotations(table(["", "", "a b", ""]), kind="text")) == 4


@pytest.mark.parametrize(("repeats", "kept"), [("keep", ["x", "y", "z"]), ("first", ["x"]), ("last", ["z"])])
def test_repeats(repeats, kept):
    data = aw.Annotations(table(list("xyzxxy"), [1, 1, 1, 1, 2, 2], list("aaabab")), repeats=repeats)
    assert [label for task, worker, label in rows(data) if (task, worker) == (1, "a")] == kept
    assert "2 repeated labels" in data.summary()
    assert set(data.coded.distinct) == set(data.frame["label"])
    assert data.coded.layout.vote.sum() == pytest.approx(4)


@pytest.mark.parametrize("tasks", [[1, 2, 3, 4], [1, 1, 1, 1]])
def test_a_doubtful_task_key_warns(tasks):
    with pytest.warns(aw.AnnoWarning, match="task key .* may be wrong"):
        assert len(aw.Annotations(table(list("xyxy"), tasks, list("abcd")))) == 4


def test_groups_that_share_no_task_are_noted():
    tasks = [1, 1, 2, 2, 3, 3, 4, 4]
    assert "2 groups" in aw.Annotations(table([1] * 8, tasks, list("adbdcefe"))).summary()
    assert "groups" not in aw.Annotations(table([1] * 8, tasks, list("adbdcebe"))).summary()


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([[[0, 2]], "[[0, 2", [], []], {"kind": "spans"}, r"Row 1 \(task 0, worker 'b'\)"),
        (
            [[[0, 2]], [], [], [[0, 9]]],
            {"tasks": pd.DataFrame({"task": [0, 1], "text": "abc"})},
            "Row 3 .* past",
        ),
        ([["O"], ["O"], ["O", "B-X"], ["O"]], {}, "task 1, worker 'a'.* length 2"),
        (["[__import__('os').getcwd()]"] * 4, {"kind": "ranking"}, "Row 0"),
        ([None] * 4, {}, "no labels"),
        ([1] * 4, {"repeats": "all"}, "'keep', 'first' or 'last'"),
        ([1] * 4, {"kind": "catgory"}, "Did you mean 'category'"),
    ],
)
def test_errors_name_the_place(labels, options, message):
    with pytest.raises(aw.InputError, match=message):
        aw.Annotations(table(labels), **options)


def test_a_label_without_a_worker_is_refused():
    with pytest.raises(aw.InputError, match="Row 2: this label has no worker"):
        aw.Annotations(table([1] * 4, workers=["a", "b", None, "b"]))


@pytest.mark.parametrize("twin", ["Big Cat", "big  cat", "big cat.", "ｂｉｇ cat"])
def test_classes_spelt_two_ways_warn(twin):
    with pytest.warns(aw.AnnoWarning, match="counted as two"):
        aw.Annotations(table(["big cat", twin, "big cat", "big cat"]), kind="category")


def test_any_objects_reach_a_callable_as_given():
    labels = [complex(1, 2), (1, 2), np.arange(3), " Text "]
    data = as_annotations(table(pd.Series(labels, dtype=object)), distance=lambda a, b: 0.0)
    assert data.kind == "object"
    assert all(kept is given for kept, given in zip(data.frame["label"], labels, strict=True))


def test_an_estimators_kind_or_distance_overrules_a_guess():
    data = aw.Annotations(table(["yes", "no", "no", "yes"]))
    assert as_annotations(data) is as_annotations(data, "category") is data
    assert as_annotations(data, distance="cer").kind == "text"
    assert as_annotations(data, "text") is as_annotations(data, "text")


def test_polars_equals_pandas():
    columns = {"item": [1, 1, 2, 2, 2], "annotator": list("ababc"), "label": [[[0, 1]], [], None, [], []]}
    expected = rows(aw.Annotations(pd.DataFrame(columns)))
    assert rows(aw.Annotations(pl.DataFrame(columns))) == rows(aw.read(pl.LazyFrame(columns))) == expected


def test_pickles_and_does_not_follow_the_callers_frame():
    frame = table([1, 2, 2, 1])
    data = aw.Annotations(frame, tasks=pd.DataFrame({"task": [0, 1], "text": ["a", "b"]}))
    assert frame.equals(table([1, 2, 2, 1]))
    frame.loc[:, ["task", "label"]] = 9
    copy = pickle.loads(pickle.dumps(data))
    assert copy.frame.equals(table([1, 2, 2, 1]))
    assert copy.source("1") == {"text": "b"}


def test_users_text_stays_text_in_the_summary():
    page = aw.Annotations(table(["<script>x</script>", "b"] * 2, workers=["<img>", "b"] * 2))._repr_html_()
    assert "<script>" not in page
    assert "<img>" not in page
    assert "&lt;script&gt;" in page


def test_the_overview_holds_what_the_summary_says():
    data = aw.Annotations({"task": [1, 1, 2, 2], "worker": list("abab"), "label": ["x", "x", "y", None]})
    opening, facts, notes = data.overview()
    assert opening == "3 category labels on 2 tasks by 2 workers, from a table"
    assert facts["Classes"] == "'x' 67%, 'y' 33%"
    assert "Left out 1 missing label." in notes
    assert all(text in " ".join(data.summary().split()) for text in (opening, *facts.values(), *notes))
