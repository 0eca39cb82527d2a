from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annowidgets.kinds import Ballot, get_kind
from annowidgets.kinds.bags import shared_counts
from annowidgets.models.core.ragged import lengths
from tests.kinds.strategies import LABELS


def merge(name, labels, weights=None):
    kind, weights = get_kind(name), np.array(weights or [1] * len(labels))
    return kind.merge(Ballot([kind.parse(label) for label in labels], (weights / weights.sum()).tolist()))


NOBODY_GAVE_IT = [
    ("set", [["a", "b"], ["a", "c"], ["b", "c", "d"]], ["a", "b", "c"]),
    ("vector", [1, 2, 6], 3),
    ("vector", [[0, 5], [3, 5]], [1.5, 5]),
    ("text", ["The cat sad on it.", "the bat sat on it", "The cat sat in it"], "The cat sat on it."),
    ("text", ["cat sat down here", "A cat sat up", "A cat lay down"], "A cat sat down"),
    ("text", ["我今天去北海", "我明天去北京", "你今天去北京"], "我今天去北京"),
    ("spans", [[[0, 4]], [[2, 6]], [[0, 6], [9, 12]], [[1, 5]]], [[0, 6]]),
    ("spans", [[[0, 2], [2, 4], [8, 9]], [[0, 2], [2, 4], [6, 7]], [[0, 4]], []], [[0, 2], [2, 4]]),
    ("spans", [[[0, 4, "A"]], [[0, 4, "B"], [6, 8, "A"]], [[0, 4, "B"]]], [[0, 4, "B"], [6, 8, "A"]]),
    ("tags", ["B-X O O", "O I-X B-Y", "B-X I-X O", "B-X I-X B-Y", "O O B-Y"], ["B-X", "I-X", "B-Y"]),
    (
        "tree",
        [
            "(S (A (N a) (N b)) (V c) (N d))",
            "(S (N a) (V b) (B (N c) (N d)))",
            "(S (A (N a) (N b)) (B (N c) (V d)))",
        ],
        "(S (A (N a) (N b)) (B (N c) (N d)))",
    ),
    ("tags", ["O O", "B-X O", "O B-Y"], ["B-X", "B-Y"]),
    ("ranking", [["b", "a", "x"], ["a", "c", "b"], ["a", "y", "c"], ["b", "a", "c"]], ["a", "b", "c"]),
    (
        "boxes",
        [[[0, 0, 10, 10]], [[2, 0, 12, 10], [50, 50, 60, 60]], [[1, 0, 11, 14]], [[1, 0, 11, 14]]],
        [[1, 0, 11, 12]],
    ),
    ("boxes", [[[0, 0, 9, 9, "cat"]], [[0, 0, 9, 9, "dog"]], [[0, 0, 9, 6, "dog"]]], [[0, 0, 9, 8, "dog"]]),
]


@pytest.mark.parametrize(("name", "labels", "expected"), NOBODY_GAVE_IT)
def test_worked_merges(name, labels, expected):
    assert get_kind(name).distance(merge(name, labels), expected) == pytest.approx(0, abs=1e-9)
    assert name in ("vector", "boxes") or merge(name, labels) == expected


@pytest.mark.parametrize("name", LABELS)
@given(data=st.data())
def test_a_merge_is_valid_and_has_its_inputs_shape(name, data):
    kind = get_kind(name)
    votes = data.draw(st.lists(st.tuples(LABELS[name], st.integers(1, 5)), min_size=2, max_size=5))
    labels = [kind.parse(label) for label, _ in votes]
    merged = merge(name, labels, [weight for _, weight in votes])
    assert kind.parse(merged) == merged
    assert kind.length(merged) == kind.length(labels[0])
    assert all(kind.contribution(label, merged) for label in labels)
    if name in ("spans", "boxes"):
        assert set(map(len, merged)) <= {len(part) for label in labels for part in label}
    if name == "spans":
        assert all(type(offset) is int for span in merged for offset in span[:2])
    if name == "ranking":
        assert len(merged) in map(len, labels)


@pytest.mark.parametrize("name", LABELS)
@given(data=st.data())
def test_an_overwhelming_label_wins(name, data):
    kind, pick, other = get_kind(name), data.draw(LABELS[name]), data.draw(LABELS[name])
    assert kind.distance(merge(name, [pick, other], [10**12, 1]), pick) == pytest.approx(0, abs=1e-6)


def test_contributions_are_in_words():
    assert get_kind("text").contribution("a cat sad", "A cat sat down") == "words: 2 of 4; 1 outvoted"
    assert get_kind("boxes").contribution([], [[0, 0, 1, 1]]) == "boxes: 0 of 1"


@pytest.mark.parametrize("shape", ["tasks", "chain", "wide"])
def test_bags_match_counters_however_the_pairs_are_laid_out(shape):
    rng = np.random.default_rng(0)
    bags = [rng.integers(1000 if shape == "wide" else 9, size=rng.integers(12)) for _ in range(600)]
    bags[0] = np.zeros(300, dtype=int)
    left = rng.permutation(600)
    right = {"tasks": left // 5 * 5, "chain": np.roll(left, 1), "wide": left * 0}[shape]
    expected = [(Counter(bags[a]) & Counter(bags[b])).total() for a, b in zip(left, right, strict=True)]
    assert shared_counts(lengths(bags), np.concatenate(bags), left, right).tolist() == expected
