import numpy as np
import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.kinds import guess_kind, infer_kind
from benchmarks.shared import load_table
from tests.kinds.strategies import LABELS

COLOURS = ["red", "green", "blue", "black", "white", "pink", "grey"]
SCALE = ["Strongly disagree", "Neither agree nor disagree", "The answer is fully supported by the text"]


def noisy_order(own, rng, size):
    return np.argsort(own.normal(size=12) + rng.normal(0, 0.4, 12))[:size].tolist()


def mostly(own, rng):
    return own if rng.random() < 0.7 else rng


def corners(own, rng):
    x, y = own.integers(0, 300, 2) + rng.integers(0, 4, 2)
    return [[int(x), int(y)], [int(x) + 40, int(y) + 60]]


# Each makes one label from `own`, which is seeded by the task, and `rng`, which is not.
CROWDS = {
    "few integers": ("category", lambda own, rng: int(rng.integers(5))),
    "integers as text": ("category", lambda own, rng: str(rng.integers(5))),
    "numbered classes": ("category", lambda own, rng: int(mostly(own, rng).integers(120))),
    "codes": ("category", lambda own, rng: f"{rng.integers(99):03}"),
    "booleans": ("category", lambda own, rng: bool(rng.integers(2))),
    "long class names": ("category", lambda own, rng: SCALE[rng.integers(3)]),
    "many named classes": ("category", lambda own, rng: f"breed {mostly(own, rng).integers(40)}"),
    "counts": ("vector", lambda own, rng: int(own.integers(200) + rng.integers(3))),
    "measurements": ("vector", lambda own, rng: rng.random() if rng.random() < 0.9 else "NA"),
    "ratings of aspects": ("vector", lambda own, rng: rng.integers(1, 6, 4).tolist()),
    "whole floats": ("vector", lambda own, rng: [float(rng.integers(3)), float(rng.integers(3, 6))]),
    "whole points": ("vector", lambda own, rng: (own.integers(0, 500, 2) + rng.integers(0, 9, 2)).tolist()),
    "one-word transcripts": ("text", lambda own, rng: f"w{mostly(own, rng).integers(10**6)}"),
    "bracketed remarks": ("text", lambda own, rng: f"(he said so {own.integers(999)} times (at least))"),
    "unspaced": ("text", lambda own, rng: "".join(map(chr, own.integers(0x4E00, 0x5000, 9)))),
    "ticked boxes": ("set", lambda own, rng: [name for name in COLOURS if rng.random() < 0.4]),
    "ticked in any order": ("set", lambda own, rng: rng.permutation(COLOURS)[: rng.integers(5)].tolist()),
    "sorted ids": ("set", lambda own, rng: str(sorted(noisy_order(own, rng, 4)))),
    "permutations": ("ranking", lambda own, rng: noisy_order(own, rng, 12)),
    "top three": ("ranking", lambda own, rng: str(noisy_order(own, rng, 3))),
    "top few": ("ranking", lambda own, rng: noisy_order(own, rng, rng.integers(3, 9))),
    "ranked letters": ("ranking", lambda own, rng: rng.permutation(["O", "B", "I"]).tolist()),
    "spaced tags": ("tags", lambda own, rng: " ".join(rng.choice(["O", "B-X"], own.integers(2, 9)))),
    "parts of speech": ("tags", lambda own, rng: rng.choice(["N", "V", "D"], own.integers(3, 9))),
    "two spans": ("spans", lambda own, rng: [[0, int(rng.integers(1, 9))], [12, 20]]),
    "mostly no spans": ("spans", lambda own, rng: "[]" if rng.random() < 0.9 else "[[1, 4, 'X']]"),
    "two corners": ("boxes", corners),
    "corner pairs": ("boxes", lambda own, rng: str([tuple(corners(own, rng))])),
    "nested lists": ("tree", lambda own, rng: ["S", ["N", "a"], ["V", "b"]]),
    "records": ("object", lambda own, rng: {"mood": int(rng.integers(3))}),
}


def crowd(make, n_tasks=60):
    rng = np.random.default_rng(0)
    rows = [(t, w, make(np.random.default_rng(t + 1), rng)) for t in range(n_tasks) for w in range(4)]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


@pytest.mark.parametrize("case", CROWDS)
def test_ambiguous_labels(case):
    expected, make = CROWDS[case]
    frame = crowd(make)
    kind, sentence = guess_kind(frame["label"], tasks=frame["task"])
    assert kind.name == aw.Annotations(frame).kind == expected
    assert f"as {expected}, because" in sentence


@pytest.mark.parametrize("kind", LABELS)
def test_simulated_crowds(kind):
    assert aw.Annotations(aw.simulate.crowd(kind, n_tasks=30).frame).kind == kind


@pytest.mark.parametrize(
    ("name", "kind"),
    {
        "urdu": "text",
        "pico": "spans",
        "parses_noisy": "tree",
        "rankings": "ranking",
        "boxes": "boxes",
    }.items(),
)
def test_real_sets_saved_as_strings(shared, name, kind):
    assert infer_kind(load_table(name)["label"].head(200).map(str)).name == kind


def test_one_bad_label_does_not_change_the_kind():
    assert infer_kind(["[[0, 4]]"] * 9 + ["[[0, 4"]).name == "spans"


def test_sources_settle_a_doubt():
    labels = [[[0, 5], [9, 12]]] * 4
    assert infer_kind(labels, [{"image": "a.png"}] * 4).name == "boxes"
    assert infer_kind([[0, 1, 0]] * 4, lambda row: {"tokens": ["a", "b", "c"]}).name == "tags"


def test_a_large_table_is_sampled_whatever_its_order():
    task = np.arange(200_000) // 5
    frame = pd.DataFrame({"task": task, "label": pd.Series(task).map("word{}".format)})
    shuffled = frame.sample(frac=1, random_state=0)
    guesses = [guess_kind(table["label"], tasks=table["task"]) for table in (frame, shuffled)]
    assert guesses[0] == guesses[1]
    assert guesses[0].kind.name == "text"
