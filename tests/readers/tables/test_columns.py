import pandas as pd
import pytest

import annowidgets as aw
from tests.readers.files import rows, write

TASKS, WORKERS, LABELS = [1, 1, 1, 2, 2, 2], list("abcabc"), list("xxyyyx")
TEXTS = ["the first of two"] * 3 + ["the second of two"] * 3
EXPECTED = list(zip(TASKS, WORKERS, LABELS, strict=True))


@pytest.mark.parametrize(
    "names",
    [
        ("item", "annotator", "label"),
        ("Task ID", "WorkerID", "Answer"),
        ("sentence", "worker", "workeranswer"),
        ("docId", "uid", "parse"),
        ("image_name", "rater_email", "class_id"),
        ("task", "worker", "text"),
        ("task", "worker", "mood"),
        ("task", "person", "label"),
        ("thing", "coder", "response"),
        ("review_id", "reviewer", "sentiment"),
    ],
)
def test_columns_are_found_by_name_and_by_what_is_left(names):
    frame = pd.DataFrame(dict(zip(names, (TASKS, WORKERS, LABELS), strict=True)))
    assert rows(aw.Annotations(frame.iloc[:, ::-1].assign(created_at=range(6)))) == EXPECTED


def test_row_numbers_and_sources_are_not_taken_for_tasks_or_labels():
    columns = {"id": range(6), "sentence": TEXTS, "sentence_id": TASKS, "text": TEXTS}
    data = aw.Annotations(pd.DataFrame(columns | {"user": WORKERS, "mood": LABELS}))
    assert rows(data) == EXPECTED
    assert data.source(2) == {"text": TEXTS[3]}
    assert "task = sentence_id, worker = user, label = mood" in data.summary()


def test_where_the_id_only_numbers_rows_the_text_is_the_task():
    frame = pd.DataFrame({"id": range(6), "text": TEXTS, "user": WORKERS, "label": LABELS})
    assert aw.Annotations(frame).columns["task"] == "text"


def test_values_such_as_w1_and_t1_tell_their_columns():
    frame = pd.DataFrame({"a": ["w1", "w2"] * 2, "b": ["t1", "t1", "t2", "t2"], "c": 1})
    assert aw.Annotations(frame).columns == {"task": "b", "worker": "a", "label": "c"}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": TASKS, "b": WORKERS, "c": LABELS}, "'a', 'b', 'c'.*task=, worker=, label="),
        ({"c1": TASKS, "c2": [1, 2, 3] * 2, "c3": [1, 2] * 3}, "task=, worker=, label="),
        ({"a": [1, 4, 7], "b": [2, 5, 8], "c": [3, 6, 9]}, "task=, worker=, label="),
        ({"task": TASKS, "label": LABELS}, "holds the worker"),
        ({"task": TASKS, "worker": WORKERS, "answer": LABELS, "rating": LABELS[::-1]}, "'answer', 'rating'"),
        ({"doc": [1, 2, 3] * 2, "sentence": TASKS, "worker": WORKERS, "label": LABELS}, r"task=\['doc'"),
    ],
)
def test_a_real_doubt_is_an_error(columns, message):
    for reader in (aw.Annotations, aw.read):
        with pytest.raises(aw.InputError, match=message):
            reader(pd.DataFrame(columns))


def test_options_settle_a_doubt():
    frame = pd.DataFrame({"a": TASKS, "B": WORKERS, "c": LABELS, "part": 0})
    assert rows(aw.read(frame, task="a", worker="b", label=2)) == EXPECTED
    assert aw.read(frame, task=["a", "part"], worker="B", field="c").coded.tasks.tolist() == ["1:0", "2:0"]
    with pytest.raises(aw.InputError, match="Did you mean 'part'"):
        aw.read(frame, task="prat")


def test_tasks_come_from_a_file_or_frame_under_any_usual_name(tmp_path):
    frame = pd.DataFrame({"item": TASKS, "worker": WORKERS, "label": LABELS})
    write(tmp_path, "1.png", b"")
    lines = "Item;Sentence;tokens;picture;size\n2;b c d;['b', 'c'];2.png;1,5\n1;a b c;a b;1.png;NA\n"
    data = aw.Annotations(frame, tasks=write(tmp_path, "seen.csv", lines))
    assert data.source(1) == {"text": "a b c", "tokens": ["a", "b"], "image": str(tmp_path / "1.png")}
    assert data.source(2) == {"text": "b c d", "tokens": ["b", "c"], "image": "2.png", "size": 1.5}
    by_index = aw.Annotations(frame, tasks=pd.DataFrame({"text": ["a", "b"]}, index=["1", "2"]))
    assert by_index.tasks.to_dict("list") == {"task": [1, 2], "text": ["a", "b"]}


def test_tasks_that_do_not_fit_the_labels_are_named():
    frame = pd.DataFrame({"task": TASKS, "worker": WORKERS, "label": LABELS})
    with pytest.warns(aw.AnnoWarning, match="no row for 1 task: 2"):
        data = aw.Annotations(frame, tasks=pd.DataFrame({"task": [1, 9], "size": 1}))
    assert "nobody labelled: 9" in data.summary()
    for tasks, message in [({"task": [8, 9]}, "same ids"), ({"task": [1, 1], "size": [1, 2]}, "second time")]:
        with pytest.raises(aw.InputError, match=message):
            aw.Annotations(frame, tasks=pd.DataFrame(tasks))
