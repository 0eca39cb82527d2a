"""Each format reads back to the same answers, as data and as gold."""

import warnings
from functools import cache

import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.data.gold import match_gold
from annowidgets.readers import read_gold
from annowidgets.simulate.crowds import SIMULATORS
from annowidgets.writers import formats_for

# Spans go to CoNLL as tags, which is not the same kind.
CASES = [
    (kind, form)
    for kind in SIMULATORS
    for form in formats_for(kind)
    if (kind, form.name) != ("spans", "conll")
]


@cache
def fitted(kind):
    crowd = aw.simulate(kind, n_tasks=30, skill=0.6)
    gold = crowd.truth[:2].to_dict() | ({"t03": []} if kind in ("set", "spans", "boxes") else {})
    return aw.SAD().fit(crowd.data, gold)


def read_back(path, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", aw.AnnoWarning)  # That there is only one annotator.
        frame = aw.read(path, **options).frame
    return dict(zip(frame["task"], frame["label"], strict=True))


def rounded(value):
    """Label Studio keeps boxes in percent."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [rounded(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value


@pytest.mark.parametrize(("kind", "form"), CASES, ids=lambda value: getattr(value, "name", value))
def test_answers_read_back(kind, form, tmp_path):
    model = fitted(kind)
    path = aw.write(model, tmp_path / f"answers{form.suffix}")
    assert rounded(read_back(path, kind=kind)) == model.labels_.to_dict()
    gold = match_gold(model.data_, read_gold(path, model.data_))
    assert rounded(list(gold.labels.values())) == model.labels_.tolist()


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"])
@pytest.mark.parametrize("kind", ["text", "spans"])
def test_scored_annotations_read_back_as_the_same_data(kind, suffix, tmp_path):
    model = fitted(kind)
    again = aw.read(aw.write(model, tmp_path / f"scores{suffix}", "annotations"))
    assert again.frame.to_dict("list") == model.annotations_.drop(columns="error").to_dict("list")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".json"])
def test_awkward_text_and_ids_read_back(suffix, tmp_path):
    texts = [
        "=1+1",
        "'=1+1",
        "+a",
        "-b c",
        "@d",
        "\t=e",
        "a\rb",
        'a "b",\nc; d',
        "<r>&</r>",
        "😀 é 中",
        "'tis",
        "NA",
    ]
    tasks = ["=A1", "007", "7", "-3", *"abcdefgh"]
    frame = pd.DataFrame([(task, who, text) for task, text in zip(tasks, texts, strict=True) for who in "xy"])
    model = aw.SAD(kind="text").fit(frame.set_axis(["task", "worker", "label"], axis=1))
    found = read_back(aw.write(model, tmp_path / f"answers{suffix}"), kind="text")
    assert {str(task): text for task, text in found.items()} == dict(zip(tasks, texts, strict=True))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl", ".json"])
@pytest.mark.parametrize("labels", [[-1, 0, 1], [-2.5, 0.125, 1e-9], [True, False, True]])
def test_numbers_and_booleans_read_back_as_such(labels, suffix, tmp_path):
    frame = pd.DataFrame({"task": [1, 2, 3] * 2, "worker": list("xxxyyy"), "label": labels * 2})
    model = aw.SAD().fit(frame)
    assert read_back(aw.write(model, tmp_path / f"answers{suffix}")) == dict(enumerate(labels, 1))


@pytest.mark.filterwarnings("ignore::annowidgets.errors.AnnoWarning")
@pytest.mark.parametrize(
    ("file", "field"),
    [("spans_and_taxonomy.json", "label"), ("choices.json", None), ("rectangles.json", None)],
)
def test_a_real_project_gets_its_answers_back(file, field, shared, tmp_path):
    model = aw.SAD().fit(aw.read(shared / "exports/label_studio" / file, field=field))
    found = read_back(aw.write(model, tmp_path / "answers.json"), field=field)
    assert rounded(found) == rounded(model.labels_.to_dict())


@pytest.mark.parametrize(
    ("kind", "labels", "suffix"),
    [
        ("tags", [["SYM", "NN"], ["B", "I"], ["O", "B-X"]], ".json"),
        ("tags", [["SYM", "NN"], ["B", "I"], ["O", "B-a b"]], ".conll"),
        ("spans", [[[2, 4]], [[1, 4, "=X"]], []], ".json"),
        ("text", ["", "a", "b"], ".jsonl"),
        ("category", [-1, -2, 0], ".csv"),
    ],
)
def test_awkward_labels_read_back(kind, labels, suffix, tmp_path):
    frame = pd.DataFrame({"task": [1, 2, 3] * 2, "worker": list("xxxyyy"), "label": labels * 2})
    tasks = pd.DataFrame({"task": [1, 2, 3], "text": "=a😀 b c", "tokens": [["#", "1"]] * 3})
    model = aw.SAD().fit(aw.read(frame, kind=kind, tasks=tasks))
    path = aw.write(model, tmp_path / f"answers{suffix}")
    assert read_back(path, kind=kind) == read_gold(path, model.data_) == dict(enumerate(labels, 1))
