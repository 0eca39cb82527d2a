"""A kind from a user's own module is read and written as the built-in kind that it extends, or as text."""

import json

import numpy as np
import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.kinds.registry import KINDS
from annowidgets.readers import read_gold
from annowidgets.writers import formats_for, to_bytes
from tests.readers.files import write

pytestmark = pytest.mark.filterwarnings("ignore:Only one annotator")
PARENTS = ["category", "set", "vector", "text", "tags", "spans", "tree", "ranking", "boxes"]


class Chord(aw.kinds.Kind):
    """Written as C+E+G, and parsed to a record."""

    name, metrics = "chord", ("notes",)

    def parse(self, raw, source=None):
        return raw if isinstance(raw, dict) else dict.fromkeys(sorted(raw.split("+")), True)

    def to_text(self, label):
        return "+".join(label)

    def pair_distances(self, labels, left, right, metric=None):
        return np.array([float(labels[a] != labels[b]) for a, b in zip(left, right, strict=True)])


@pytest.fixture(autouse=True)
def restored_kinds():
    before = dict(KINDS)
    yield
    KINDS.clear()
    KINDS.update(before)


def extend(parent):
    return aw.kinds.register(type("Own", (KINDS[parent],), {"name": "own"}))


def labels(data):
    return data.frame["label"].tolist()


@pytest.mark.parametrize("parent", PARENTS)
def test_a_subclass_is_written_and_read_as_its_parent(parent, tmp_path):
    crowd, own = aw.simulate(parent, n_tasks=12), extend(parent)
    theirs, ours = (aw.SAD().fit(aw.read(crowd.frame, kind, crowd.tasks)) for kind in (parent, own))
    assert ours.data_.kind == "own"
    assert formats_for(own()) == formats_for(parent)
    for form in formats_for(parent):
        expected, path = (aw.write(m, tmp_path / f"{m.data_.kind}{form.suffix}") for m in (theirs, ours))
        if form.name in ("csv", "conll", "coco"):
            assert path.read_bytes() == expected.read_bytes()
        assert read_gold(path, ours.data_) == read_gold(expected, theirs.data_)
        if (parent, form.name) != ("spans", "conll"):
            assert labels(aw.read(path, own)) == labels(aw.read(expected, parent))


@pytest.mark.parametrize("parent", PARENTS)
def test_label_studio_keeps_the_own_name_and_opens_without_it(parent, tmp_path):
    crowd = aw.simulate(parent, n_tasks=12)
    path = aw.write(aw.SAD().fit(aw.read(crowd.frame, extend(parent), crowd.tasks)), tmp_path / "a.json")
    registered = aw.read(path)
    del KINDS["own"]
    assert (registered.kind, aw.read(path).kind) == ("own", parent)
    assert labels(registered) == labels(aw.read(path))


@pytest.mark.parametrize("spell", [lambda kind: kind.name, lambda kind: kind, lambda kind: kind()])
@pytest.mark.parametrize(
    ("parent", "name", "content", "expected"),
    [
        ("spans", "a.csv", "task,worker,start,end\n1,a,0,2\n1,a,4,6\n", [[[0, 2], [4, 6]]]),
        ("boxes", "a.csv", "task,worker,x,y,w,h\n1,a,1,1,2,2\n", [[[1, 1, 3, 3]]]),
        ("tags", "a.csv", "task,worker,position,label\n1,a,1,O\n1,a,0,B-X\n", [["B-X", "O"]]),
        ("set", "a.jsonl", [{"text": "t", "label": ["x"], "Comments": []}], [["x"]]),
        ("category", "a.jsonl", [{"text": "t", "label": ["x"], "Comments": []}], ["x"]),
    ],
)
def test_a_subclass_shapes_the_reading_as_its_parent(spell, parent, name, content, expected, tmp_path):
    path = write(tmp_path, name, content)
    data = aw.read(path, kind=spell(extend(parent)))
    assert (data.kind, labels(data)) == ("own", expected)
    assert list(read_gold(path, data).values()) == expected


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl", ".json"])
def test_a_new_kind_goes_out_and_comes_back(suffix, tmp_path):
    frame = pd.DataFrame({"task": [1, 2] * 2, "worker": list("aabb"), "label": ["C+E+G", "A+D"] * 2})
    model = aw.SAD().fit(aw.read(frame, aw.kinds.register(Chord)))
    path = aw.write(model, tmp_path / f"answers{suffix}")
    assert labels(aw.read(path, "chord")) == model.labels_.tolist()
    assert read_gold(path, model.data_) == model.labels_.to_dict()
    with pytest.raises(aw.InputError, match="not labels of kind chord"):
        to_bytes(model, "conll")
    if suffix == ".json":
        assert json.loads(path.read_text())[0]["annotations"][0]["result"][0]["value"] == {"text": ["C+E+G"]}
        assert aw.read(path).kind == "chord"
    del KINDS["chord"]
    assert labels(aw.read(path)) == ["C+E+G", "A+D"]
