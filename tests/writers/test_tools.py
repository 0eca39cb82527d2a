"""The fields that Label Studio's and COCO's own documentation ask for, and CoNLL's layout."""

import base64
import json

import pandas as pd
import pytest
from PIL import ExifTags, Image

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


def sizes_written(images, **sources):
    model = fit("boxes", [[[20, 10, 60, 40]]] * len(images), image=images, **sources)
    return [(image["width"], image["height"]) for image in json.loads(to_bytes(model, "coco"))["images"]]


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff"])
@pytest.mark.parametrize(("orientation", "size"), [(1, (200, 100)), (3, (200, 100)), (6, (100, 200))])
def test_a_size_is_read_from_the_image_as_it_is_shown(suffix, orientation, size, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.new("RGB", (200, 100)).save(path := tmp_path / f"a.{suffix}", exif=exif)
    address = f"data:image/{suffix};base64,{base64.b64encode(path.read_bytes()).decode()}"
    assert sizes_written([str(path), address]) == [size, size]


def test_given_sizes_win_over_the_images_own(tmp_path):
    Image.new("RGB", (200, 100)).save(path := tmp_path / "a.png")
    sizes = sizes_written([str(path)] * 3, width=[300, 400, None], height=[300, None, None])
    assert sizes == [(300, 300), (400, 200), (200, 100)]
    task, _ = json.loads(to_bytes(fit("boxes", [[[20, 10, 60, 40]], []], image=str(path)), "label-studio"))
    assert task["annotations"][0]["result"][0]["value"]["width"] == 20


def test_only_images_that_are_not_at_hand_are_warned_of(tmp_path):
    Image.new("RGB", (200, 100)).save(tmp_path / "a.png")
    (tmp_path / "damaged.png").write_bytes((tmp_path / "a.png").read_bytes()[:14])
    images = [str(tmp_path / name) for name in ("a.png", "damaged.png", "absent.png")]
    with pytest.warns(aw.AnnoWarning, match=r"size of 4 images is unknown \(task 2, 3, 4"):
        sizes = sizes_written([*images, "https://images.invalid/a.png", "data:image/png;base64,A"])
    assert sizes == [(200, 100)] + [(60, 40)] * 4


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
