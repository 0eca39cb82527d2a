"""Made-up exports in the shapes that each tool's documentation describes."""

import json

import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.readers import read_gold
from tests.readers.files import read_one_annotator, rows, write

ANSWERS = [(1, "a", "accept"), (1, "b", "accept"), (1, "c", "reject"), (2, "a", "accept"), (2, "b", "ignore")]


def prodigy(tmp_path, view, **fields):
    records = [
        {"text": "Anna sings", "_input_hash": task, "_task_hash": 10 * task, "_view_id": view}
        | {"_session_id": worker, "answer": answer}
        | fields
        for task, worker, answer in ANSWERS
    ]
    return write(tmp_path, "db.jsonl", records)


@pytest.mark.parametrize(
    ("view", "fields", "label"),
    [
        ("choice", {"accept": ["x"], "user_input": "why", "spans": [{"start": 0, "end": 1}]}, "x"),
        ("choice", {"accept": [], "config": {"choice_style": "multiple"}}, []),
        ("ner_manual", {"spans": [{"start": 0, "end": 4, "label": "PER"}]}, [[0, 4, "PER"]]),
        ("ner_manual", {}, []),
        ("image_manual", {"image": "a.png", "spans": [{"points": [[1, 2], [5, 2], [5, 9]]}]}, [[1, 2, 5, 9]]),
    ],
)
def test_prodigy_leaves_out_ignored_and_rejected_work(tmp_path, view, fields, label):
    data = aw.read(prodigy(tmp_path, view, **({"options": []} if view == "choice" else {}), **fields))
    assert rows(data) == [(1, "a", label), (1, "b", label), (2, "a", label)]
    assert {"Left out 1 rejected answer.", "Left out 1 ignored answer."} <= set(data.notes)


@pytest.mark.parametrize("view", ["classification", "ner"])
def test_in_prodigys_binary_interfaces_reject_is_the_answer_no(tmp_path, view):
    data = aw.read(prodigy(tmp_path, view, label="X", spans=[{"start": 0, "end": 4}]))
    assert rows(data) == [(10 * task, worker, answer) for task, worker, answer in ANSWERS[:4]]


def test_prodigys_free_text_is_read_only_when_named(tmp_path):
    path = prodigy(tmp_path, "text_input", user_input="why not")
    with pytest.raises(aw.InputError, match="field='user_input'"):
        aw.read(path)
    assert set(aw.read(path, field="user_input").frame["label"]) == {"why not"}


def batch(tmp_path, cells):
    own = {"HITId": ["h", "h", "h", "i", "i"], "WorkerId": list("abcab")}
    own["AssignmentStatus"] = ["Approved", "Submitted", "Rejected", "Approved", "Approved"]
    return write(tmp_path, "Batch_1_results.csv", pd.DataFrame(own | cells).to_csv(index=False))


BOXES = json.dumps([{"left": 1, "top": 2, "width": 3, "height": 4, "label": "car"}])


@pytest.mark.parametrize(
    ("cells", "label"),
    [
        ({"Answer.score": "3", "Answer.comment": ""}, 3),
        ({"Answer.category.label": "cat"}, "cat"),
        ({"Answer.mood.glad": "false", "Answer.mood.sad": "true"}, "sad"),
        ({"Answer.taskAnswers": json.dumps([{"mood": {"glad": True, "sad": True}}])}, ["glad", "sad"]),
        (
            {"Answer.result.boundingBoxes": BOXES, "Answer.result.inputImageProperties.width": 9},
            [[1, 2, 4, 6, "car"]],
        ),
    ],
)
def test_mturk_forms(tmp_path, cells, label):
    data = aw.read(batch(tmp_path, {"Input.image_url": "https://example.org/a.jpg"} | cells))
    assert rows(data) == [(hit, worker, label) for hit in "hi" for worker in "ab"]
    assert data.source("h")["image"] == "https://example.org/a.jpg"
    assert "Left out 1 rejected assignment." in data.notes


def test_mturk_numbers_are_tasks_only_where_the_inputs_have_them(tmp_path):
    answers = {"Answer.q1": "x", "Answer.q2": ["y", "", "y", "y", "{}"]}
    data = aw.read(batch(tmp_path, {"Input.text_1": "one", "Input.text_2": "two"} | answers))
    assert data.frame["task"].value_counts().to_dict() == {"h:1": 2, "i:1": 2, "h:2": 1, "i:2": 1}
    assert data.source("i:2") == {"text": "two"}
    with pytest.raises(aw.InputError, match="'q1', 'q2'"):
        aw.read(batch(tmp_path, {"Input.text": "one"} | answers))


def test_toloka_control_answers_become_gold(tmp_path):
    lines = [
        "INPUT:image\tOUTPUT:ok\tOUTPUT:why\tGOLDEN:ok\tASSIGNMENT:worker_id\tASSIGNMENT:status",
        "1.jpg\ttrue\tblur\tfalse\ta\tAPPROVED\n2.jpg\ttrue\t\t\ta\tAPPROVED\n\t\t\t\t\t",
        "1.jpg\tfalse\t\tfalse\tb\tSUBMITTED\n2.jpg\tfalse\t\t\tc\tREJECTED",
    ]
    path = write(tmp_path, "pool.tsv", "\n".join(lines))
    data = aw.read(path, field="ok")
    assert rows(data) == [("1.jpg", "a", True), ("1.jpg", "b", False), ("2.jpg", "a", True)]
    assert data.gold == read_gold(path, data) == {"1.jpg": False}
    with pytest.raises(aw.InputError, match="'ok', 'why'"):
        aw.read(path)


@pytest.mark.parametrize(
    ("fields", "label"),
    [
        ({"label": [[3, 7, "PER"]]}, [[2, 6, "PER"]]),
        ({"label": [[2, 6, "PER"]]}, [[2, 6, "PER"]]),
        (
            {"entities": [{"start_offset": 3, "end_offset": 7, "label": "PER"}], "relations": []},
            [[2, 6, "PER"]],
        ),
        ({"label": ["glad"], "Comments": []}, "glad"),
        ({"label": ["sad", "glad"], "Comments": []}, ["glad", "sad"]),
    ],
)
def test_doccano_has_a_file_for_each_annotator(tmp_path, fields, label):
    for worker in "ab":
        write(
            tmp_path, f"{worker}.jsonl", [{"id": task, "text": "😀 Anna sings"} | fields for task in (1, 2)]
        )
    assert rows(aw.read(tmp_path)) == [(task, worker, label) for task in (1, 2) for worker in "ab"]


def test_old_doccano_names_a_user_on_each_annotation(tmp_path):
    marks = [{"label": 2, "start_offset": 0, "end_offset": end, "user": end} for end in (1, 2)]
    path = write(tmp_path, "all.jsonl", [{"id": task, "text": "ab", "annotations": marks} for task in (1, 2)])
    assert [label[0][:2] for *_, label in rows(aw.read(path))] == [[0, 1], [0, 2]] * 2


def test_brat(tmp_path):
    lines = "T1\tPER 5 8\tBen\nT2\tX 0 2;9 11\tAn ra\nR1\tKnows Arg1:T1 Arg2:T2\n#1\tAnnotatorNotes T1\thm\n"
    for worker, text in {"a": "Anna\nBen ran", "b": "Anna\r\nBen ran"}.items():
        for document, marks in {"one": lines, "news/two": ""}.items():
            write(tmp_path, f"{worker}/{document}.txt", text)
            write(tmp_path, f"{worker}/{document}.ann", marks)
    spans = [[0, 2, "X"], [5, 8, "PER"], [9, 11, "X"]]
    assert rows(aw.read(tmp_path)) == [
        ("news/two", "a", []),
        ("news/two", "b", []),
        *(("one", w, spans) for w in "ab"),
    ]
    assert len(read_one_annotator(tmp_path / "a" / "one.ann")) == 1
    for marks, message in {"T1\tPER 0 3\tBen": "select 'Ann', not 'Ben'", "Ben": "not a brat"}.items():
        write(tmp_path, "a/one.ann", marks)
        with pytest.raises(aw.InputError, match=f"a/one.ann, line 1: .*{message}"):
            aw.read(tmp_path)


def test_coco_matches_images_by_name_and_keeps_empty_ones(tmp_path):
    for worker, (first, second) in {"a": (1, 2), "b": (2, 1)}.items():
        images = [{"id": first, "file_name": "x.jpg", "width": 9}, {"id": second, "file_name": "y.jpg"}]
        boxes = [{"image_id": first, "category_id": second, "bbox": [1, 2, 3, 4]}]
        coco = {"images": images, "annotations": boxes, "categories": [{"id": second, "name": "car"}]}
        write(tmp_path, f"{worker}/annotations/instances.json", coco)
    data = aw.read(tmp_path)
    assert rows(data) == [("x.jpg", w, [[1, 2, 4, 6, "car"]]) for w in "ab"] + [
        ("y.jpg", w, []) for w in "ab"
    ]
    assert data.source("x.jpg") == {"image": "x.jpg", "width": 9}


@pytest.mark.parametrize(
    ("header", "separator", "workers"),
    [("", " ", ["annotator1", "annotator2"]), ("token pos anna ben\n", "\t", ["anna", "ben"])],
)
def test_conll_with_a_column_for_each_annotator(tmp_path, header, separator, workers):
    lines = header + '-DOCSTART- X O O\n\nNew NNP I-LOC O\nYork NNP I-LOC B-LOC\n\n\n# SYM ? O\n" SYM ? O\n'
    data = aw.read(write(tmp_path, "ner.txt", lines.replace(" ", separator).replace("\n", "\r\n")))
    first, second = workers
    assert rows(data) == [
        (0, first, ["B-LOC", "I-LOC"]),
        (0, second, ["O", "B-LOC"]),
        (1, second, ["O", "O"]),
    ]
    assert data.source(1) == {"tokens": ["#", '"'], "pos": ["SYM", "SYM"]}
    # Gold for some sentences only is matched by their words, not by their place.
    assert read_gold(write(tmp_path, "gold.txt", '# O\n" B-X\n'), data) == {1: ["O", "B-X"]}


def test_conll_2003_is_one_annotator_and_a_short_line_is_an_error(tmp_path):
    lines = "EU NNP B-NP B-ORG\nacts VBZ B-VP O\n\n" * 10
    assert read_one_annotator(write(tmp_path, "a.txt", lines)).frame["label"][0] == ["B-ORG", "O"]
    with pytest.raises(aw.InputError, match="line 31: this line has 3 columns"):
        aw.read(write(tmp_path, "a.txt", lines + "now RB O\n"))
