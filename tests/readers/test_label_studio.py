import json

import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.readers import read_gold
from tests.readers.files import rows, write

TEXT = "😀😀 Anna\r\nmet Ben here"
SIZE = {"original_width": 200, "original_height": 100}
BOX = {"x": 10, "y": 20, "width": 30, "height": 40, "rotation": 0}


def annotation(worker, values, name="q", **more):
    results = [{"from_name": name, "to_name": "t", "value": value} | SIZE for value in values]
    return {"completed_by": worker, "result": results} | more


def export(*answers, data=None):
    data = data or {"text": TEXT}
    return [{"id": task, "data": data, "annotations": list(answers)} for task in (1, 2)]


def flat(tasks):
    """As the tool's converter flattens the full JSON."""
    for task in tasks:
        for number, answer in enumerate(task["annotations"]):
            values = [
                result["value"] | (SIZE if "x" in result["value"] else {}) for result in answer["result"]
            ]
            if len(values) == 1 and values[0].keys() <= {"choices", "text"}:
                (options,) = values[0].values()
                values = options[0] if len(options) == 1 else values[0]
            own = {"annotator": answer["completed_by"], "annotation_id": number, "lead_time": 1.5}
            yield task["data"] | {"id": task["id"]} | ({"q": values} if values else {}) | own


def span(start, end, text):
    return {"start": start, "end": end, "text": text, "labels": ["PER"]}


@pytest.mark.parametrize("format", ["json", "json-min", "csv"])
@pytest.mark.parametrize(
    ("first", "second", "kind", "labels"),
    [
        ([{"choices": ["a, b"]}], [{"choices": ["c"]}], "category", ["a, b", "c"]),
        ([{"choices": ["a, b"]}], [{"choices": ["d", "c"]}], "set", [["a, b"], ["c", "d"]]),
        ([{"taxonomy": [["a", "b"]]}], [{"taxonomy": [["a"]]}], "category", ["a > b", "a"]),
        ([{"rating": 4}], [{"rating": 5}], "category", [4, 5]),
        ([{"number": 0.5}], [{"number": 2.5}], "vector", [0.5, 2.5]),
        ([{"text": ["a b"]}], [{"text": ["c", "d"]}], "text", ["a b", "c\nd"]),
        ([{"ranker": {"rank": ["a", "b"]}}], [{"ranker": {"rank": ["b"]}}], "ranking", [["a", "b"], ["b"]]),
        ([span(3, 7, "Anna")], [], "spans", [[[3, 7, "PER"]], []]),
        ([span(15, 18, "Ben")], [span(14, 17, "Ben")], "spans", [[[13, 16, "PER"]]] * 2),
        ([BOX | {"rectanglelabels": ["car"]}], [], "boxes", [[[20, 20, 80, 60, "car"]], []]),
    ],
)
def test_each_control_in_each_export_format(tmp_path, format, first, second, kind, labels):
    content = export(annotation(1, first), annotation(2, second))
    if format != "json":
        content = list(flat(content))
    if format == "csv":
        cells = pd.DataFrame(content).map(lambda c: json.dumps(c) if isinstance(c, list | dict) else c)
        content = cells.sort_index(axis=1).to_csv(index=False)
    data = aw.read(write(tmp_path, "export.txt", content))
    assert (data.kind, data.frame["label"].tolist()) == (kind, labels * 2)
    assert data.source(1)["text"] == TEXT


def test_only_submitted_annotations_are_labels_and_ground_truth_is_gold_too(tmp_path):
    yes, no = [{"choices": ["yes"]}], [{"choices": ["no"]}]
    tasks = export(
        annotation({"id": 1, "email": "a@example.org"}, yes, ground_truth=True),
        annotation(2, no),
        annotation(3, no, was_cancelled=True),
    )
    tasks[0] |= {"predictions": [annotation(None, no)], "drafts": [annotation(4, no)]}
    tasks.insert(0, {"id": 9, "data": {"text": "unseen"}, "annotations": []})
    data = aw.read(path := write(tmp_path, "a.json", tasks))
    assert rows(data)[:2] == [(1, "a@example.org", "yes"), (1, 2, "no")]
    assert data.gold == read_gold(path, data) == {1: "yes", 2: "yes"}
    assert "2 cancelled annotations" in data.summary()
    assert "1 model prediction" in data.summary()


def test_a_rotated_rectangle_becomes_the_box_around_it(tmp_path):
    tasks = export(annotation(1, [BOX | {"rotation": 90}]), annotation(2, []), data={"img": "a.png"})
    data = aw.read(write(tmp_path, "a.json", tasks))
    assert data.frame["label"][0][0] == pytest.approx([-20, 20, 20, 80])
    assert data.source(1) == {"image": "a.png", "width": 200, "height": 100}


def test_cloud_storage_keeps_a_file_for_each_annotation(tmp_path):
    for number, (task, worker) in enumerate([(1, 1), (1, 2), (2, 1)]):
        shown = {"task": {"id": task, "data": {"text": f"text {task}"}}}
        write(tmp_path, str(number), annotation(worker, [{"choices": ["a"]}]) | shown)
    assert rows(aw.read(tmp_path)) == [(1, 1, "a"), (1, 2, "a"), (2, 1, "a")]


def test_separate_projects_are_matched_by_their_texts(tmp_path):
    for name, texts in {"anna": "ab", "ben": "ba"}.items():
        tasks = [
            {"id": n, "data": {"text": text}, "annotations": [annotation(1, [{"choices": [text]}])]}
            for n, text in enumerate(texts)
        ]
        write(tmp_path, f"{name}.json", tasks)
    data = aw.read(tmp_path)
    assert rows(data) == [(0, "anna", "a"), (0, "ben", "a"), (1, "anna", "b"), (1, "ben", "b")]
    assert read_gold(tmp_path / "ben.json", data) == {0: "a", 1: "b"}


@pytest.mark.parametrize(
    ("answers", "field", "message"),
    [
        ([annotation(1, [{"rating": 1}]), annotation(2, [{"rating": 1}], "r")], None, "'q', 'r'.*field="),
        ([annotation(1, [{"rating": 1}])], "z", "no field 'z'. Its fields are 'q'"),
        ([annotation(1, [{"points": [[1, 2]]}])], None, "'points'.* cannot be read"),
        ([annotation(1, [{"x": 1, "height": 2}])], None, "record 1: .*has no 'y'"),
        ([], None, "holds no answers"),
    ],
)
def test_errors(tmp_path, answers, field, message):
    with pytest.raises(aw.InputError, match=message):
        aw.read(write(tmp_path, "a.json", export(*answers)), field=field)
