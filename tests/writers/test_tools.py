"""The fields that Label Studio's and COCO's own documentation ask for, and CoNLL's layout."""

import json

import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.writers import to_bytes


def fit(kind, labels, gold=None, **sources):
    rows = [(task, who, label) for task, label in enumerate(labels, 1) for who in "xy"]
    tasks = pd.DataFrame({"task": range(1, len(labels) + 1), **sources}) if sources else None
    return aw.SAD().fit(
        aw.Annotations(pd.DataFrame(rows, columns=["task", "worker", "label"]), kind, tasks), gold
    )


def test_label_studio_spans_quote_their_text_and_gold_is_ground_truth():
    model = fit("spans", [[[2, 6, "LOC"]], []], gold={2: []}, text=["😀 Lima", "Nothing here"])
    first, second = json.loads(to_bytes(model, "label-studio"))
    (result,) = first["annotations"][0]["result"]
    assert result["value"] == {"start": 2, "end": 6, "text": "Lima", "labels": ["LOC"]}
    assert (result["type"], result["from_name"], result["to_name"]) == ("labels", "label", "text")
    assert [task["annotations"][0]["ground_truth"] for task in (first, second)] == [False, True]
    assert [task["data"]["answer_source"] for task in (first, second)] == ["model", "gold"]


def test_label_studio_boxes_are_in_percent():
    model = fit("boxes", [[[20, 10, 60, 40, "cat"]], []], width=200, height=100)
    (result,) = json.loads(to_bytes(model, "label-studio"))[0]["annotations"][0]["result"]
    assert result["value"] == {
        "x": 10,
        "y": 10,
        "width": 20,
        "height": 30,
        "rotation": 0,
        "rectanglelabels": ["cat"],
    }
    assert (result["original_width"], result["original_height"]) == (200, 100)


def test_coco_has_corner_and_size_and_keeps_images_without_boxes():
    model = fit("boxes", [[[20, 10, 60, 40, "cat"]], []], gold={2: []}, width=200, height=100)
    file = json.loads(to_bytes(model, "coco"))
    (box,), (category,) = file["annotations"], file["categories"]
    assert (box["bbox"], box["area"], box["iscrowd"]) == ([20, 10, 40, 30], 1200, 0)
    assert (box["category_id"], category["name"]) == (category["id"], "cat")
    assert box["image_id"] == file["images"][0]["id"]
    assert [(image["width"], image["source"]) for image in file["images"]] == [(200, "model"), (200, "gold")]


@pytest.mark.parametrize("format", ["coco", "label-studio"])
def test_an_unknown_image_size_is_never_made_up_silently(format):
    with pytest.warns(aw.AnnoWarning, match="size of 2 images is unknown"):
        to_bytes(fit("boxes", [[[20, 10, 60, 40]], []]), format)


def test_spans_become_conll_tags_without_growing():
    model = fit("spans", [[[4, 12, "LOC"]], []], gold={2: []}, text=["The New York-based firm", "No."])
    first, second = to_bytes(model, "conll").decode().strip().split("\n\n")
    assert first.split("\n")[3:] == ["The\tO", "New\tB-LOC", "York\tI-LOC", "-\tO", "based\tO", "firm\tO"]
    assert second.split("\n") == ["# id = 2", "# source = gold", "# confidence = 1.0", "No\tO", ".\tO"]


def test_conll_says_what_it_cannot_hold():
    with pytest.raises(aw.InputError, match="needs the text of task 1"):
        to_bytes(fit("spans", [[[0, 2]], []]), "conll")
    nested = fit("spans", [[[0, 12, "ORG"], [8, 12, "LOC"]], []], text=["Bank of Lima", "No."])
    with pytest.warns(aw.AnnoWarning, match="overlapping spans was kept in 1 task"):
        to_bytes(nested, "conll")


@pytest.mark.parametrize("field", ["label", "Category"])
def test_answers_to_an_export_keep_the_projects_own_names(field, shared):
    def controls(tasks):
        results = [result for task in tasks for done in task["annotations"] for result in done["result"]]
        return {(result["from_name"], result["to_name"], result["type"]) for result in results}

    export = shared / "exports/label_studio/spans_and_taxonomy.json"
    theirs = json.loads(export.read_text(encoding="utf-8"))
    ours = json.loads(to_bytes(aw.SAD().fit(aw.read(export, field=field)), "label-studio"))
    assert controls(ours) == {control for control in controls(theirs) if control[0] == field}
    assert {task["data"]["text"] for task in ours} == {task["data"]["text"] for task in theirs}
