import zipfile

import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.readers import read_gold
from tests.readers.files import read_one_annotator, rows, write

BY_TASK = {1: {"anna": "x", "ben": "y"}, 2: {"anna": "y", "ben": "y"}, 3: {"ben": "x"}}
EXPECTED = [(task, worker, label) for task, given in BY_TASK.items() for worker, label in given.items()]
ANNA, BEN = "id,label\n1,x\n2,y\n", "id,label\n1,y\n2,y\n3,x\n"


@pytest.mark.parametrize(
    "content",
    [
        "id,anna,ben\n1,x,y\n2,y,y\n3,,x\n",
        ",anna,ben\n1,x,y\n2,y,y\n3,,x\n",
        "item,text,anna,ben,gold,notes,length\n1,x y z,x,y,x,x,5\n2,y x z,y,y,y,,5\n3,z z z,,x,x,,5\n",
        "task,annotator_1,label_1,annotator_2,label_2\n1,anna,x,ben,y\n2,ben,y,anna,y\n3,ben,x,,\n",
        "rater,1,2,3\nanna,x,y,\nben,y,y,x\n",
        "id,labels\n" + "".join(f'{task},"{given}"\n' for task, given in BY_TASK.items()),
        [{"docid": task, "Votes": given, "meta": {"a": 1}} for task, given in BY_TASK.items()],
        [
            {"id": t, "answers": [{"user": w, "choice": x} for w, x in given.items()]}
            for t, given in BY_TASK.items()
        ],
        [
            {"id": task, "annotators": [*given], "labels": [*given.values()]}
            for task, given in BY_TASK.items()
        ],
    ],
)
def test_wide_and_nested_tables(tmp_path, content):
    assert rows(aw.read(write(tmp_path, "labels.txt", content))) == EXPECTED


def test_an_object_keyed_by_task(tmp_path):
    for content in (BY_TASK, {task: {"text": "a", "labels": given} for task, given in BY_TASK.items()}):
        assert rows(aw.read(write(tmp_path, "a.json", content))) == [(str(t), w, x) for t, w, x in EXPECTED]


def test_wide_frames():
    wide = pd.DataFrame(BY_TASK).T
    assert rows(aw.read(wide)) == rows(aw.read(wide.rename_axis("task"))) == EXPECTED
    ratings = pd.DataFrame({"id": [1, 2, 3], "anna": [1, 2, None], "ben": [2, 2, 1], "year": 2024})
    assert aw.read(ratings).frame["label"].tolist() == [1, 2, 2, 2, 1]
    assert aw.read(ratings, worker=["anna", "year"]).coded.workers.tolist() == ["anna", "year"]


def test_annotators_of_any_name_and_a_column_in_doubt():
    frame = pd.DataFrame({"item": [1, 2], "expert": ["x", "y"], "student": ["x", "x"]})
    assert aw.read(frame).coded.workers.tolist() == ["expert", "student"]
    with pytest.warns(aw.AnnoWarning, match="'language'.*worker="):
        assert len(aw.read(frame.assign(language="en"))) == 4
    assert rows(aw.read(BY_TASK)) == EXPECTED


def test_a_wide_table_with_two_questions_needs_a_field(tmp_path):
    path = write(
        tmp_path, "a.csv", "id,mood_rater1,mood_rater2,topic_rater1,topic_rater2\n1,x,y,a,a\n2,x,x,b,a\n"
    )
    with pytest.raises(aw.InputError, match="'mood', 'topic'"):
        aw.read(path)
    assert set(aw.read(path, field="topic").frame["label"]) == {"a", "b"}


@pytest.mark.parametrize(
    ("header", "pieces", "label"),
    [
        ("xmin,ymin,xmax,ymax,class", ["0,0,2,2,a", "5,5,6,7,b"], [[0, 0, 2, 2, "a"], [5, 5, 6, 7, "b"]]),
        ("x,y,width,height", ["0,0,2,2", "5,5,1,2"], [[0, 0, 2, 2], [5, 5, 6, 7]]),
        ("start,end,text,label", ["7,9,ab,X", "0,2,cd,Y"], [[0, 2, "Y"], [7, 9, "X"]]),
        ("position,token,tag", ["1,York,I-LOC", "0,New,B-LOC"], ["B-LOC", "I-LOC"]),
    ],
)
def test_a_row_for_each_box_span_or_token(tmp_path, header, pieces, label):
    lines = [f"{task},{worker},{piece}" for piece in pieces for task in (1, 2) for worker in "ab"]
    data = aw.read(write(tmp_path, "a.csv", "\n".join([f"task,worker,{header}", *lines])))
    assert data.frame["label"].tolist() == [label] * 4


@pytest.mark.parametrize(
    "files",
    [
        {"anna.csv": ANNA, "ben.csv": BEN, "README.txt": "Hello", ".hidden.csv": BEN},
        {"anna/labels.csv": ANNA, "ben/labels.csv": BEN},
        {"week1/anna.csv": ANNA, "week1/ben.csv": "id,label\n1,y\n2,y\n", "week2/ben.csv": "id,label\n3,x\n"},
        {"anna.json": {1: "x", 2: "y"}, "ben.csv": BEN, "gold.csv": BEN, "truth/all.csv": BEN},
    ],
)
def test_a_file_or_folder_for_each_annotator(tmp_path, files):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, content in files.items():
            archive.write(write(tmp_path / "export", name, content), name)
    for data in (aw.read(tmp_path / "export"), aw.read(tmp_path / "export.zip")):
        assert rows(data) == EXPECTED
        assert not data.gold


def test_lists_of_files_and_frames(tmp_path):
    anna, ben = write(tmp_path, "anna.csv", ANNA), write(tmp_path, "ben.csv", BEN)
    assert rows(aw.read([ben, str(anna), anna])) == EXPECTED
    assert len(aw.read([pd.read_csv(anna), pd.read_csv(ben)])) == 5
    assert rows(read_one_annotator(anna)) == [row for row in EXPECTED if row[1] == "anna"]
    with pytest.raises(aw.InputError, match=r"chen\.csv, line 3: this label has no task"):
        aw.read([anna, write(tmp_path, "chen.csv", "id,label\n1,x\n,y\n")])


def test_a_stray_table_in_a_folder_is_named_and_not_read(tmp_path):
    write(tmp_path, "labels.csv", pd.DataFrame(EXPECTED, columns=["task", "worker", "label"]).to_csv())
    write(tmp_path, "answers.csv", BEN)
    with pytest.warns(aw.AnnoWarning, match="Did not read 'answers.csv'"):
        assert rows(aw.read(tmp_path)) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        "item,truth\n1,x\n2,y\n3,\n",
        "1\tx\n2\ty\n",
        "Expert answers\nID;Text;Label\n1;a b c;x\n2;d e f;y\n3;g h i;NA\n",
        "task,worker,label,gold\n1,anna,y,x\n1,ben,y,x\n2,anna,x,y\n",
        {"1": "x", "2": "y"},
        [{"id": 1, "labels": {"expert": "x"}}, {"id": 2, "labels": {"expert": "y"}}, {"id": 3, "labels": {}}],
    ],
)
def test_gold_files(tmp_path, content):
    data = aw.read(pd.DataFrame(BY_TASK).T)
    assert read_gold(write(tmp_path, "gold.txt", content), data) == {1: "x", 2: "y"}


def test_gold_tables_and_their_errors(tmp_path):
    data = aw.read(pd.DataFrame({"task": [1, 1, 2, 2], "worker": list("abab"), "label": [["O", "B-X"]] * 4}))
    by_token = pd.DataFrame({"task": [1, 2, 2], "position": [1, 0, 1], "label": ["B-X", "O", "O"]})
    assert read_gold(by_token, data) == {1: [None, "B-X"], 2: ["O", "O"]}
    assert read_gold(write(tmp_path, "g.json", {1: {0: "O"}}), data) == {1: ["O", None]}
    for lines, message in [
        ("1,O O\n1,O B-X", "line 3: task 1 has two"),
        ("2,O", "line 2: The gold for task 2"),
    ]:
        with pytest.raises(aw.InputError, match=message):
            read_gold(write(tmp_path, "g.csv", f"task,label\n{lines}"), data)
