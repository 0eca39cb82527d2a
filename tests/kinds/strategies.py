"""Hypothesis strategies for raw labels of each kind. Labels drawn together fit one task."""

from hypothesis import strategies as st

words = st.sampled_from(
    ["the", "The", "cat", "sat,", "on", "mat.", "don't", "é", "猫", "–", "7", "extraordinarily"]
)
texts = st.lists(words, max_size=9).map(" ".join)


def _spans(types):
    span = st.tuples(st.integers(0, 30), st.integers(1, 8), types)
    return st.lists(span.map(lambda s: [s[0], s[0] + s[1], *s[2]]), max_size=4)


def _boxes(classes):
    box = st.tuples(st.lists(st.integers(0, 12), min_size=4, max_size=4), classes)
    return st.lists(box.map(lambda b: [*b[0], *b[1]]), max_size=4)


@st.composite
def trees(draw, leaves=("a", "b", "c", "d", "e")):
    if len(leaves) == 1:
        inside = f"({draw(st.sampled_from('NV'))} {leaves[0]})"
    else:
        cuts = [0, *sorted(draw(st.sets(st.integers(1, len(leaves) - 1), min_size=1))), len(leaves)]
        inside = " ".join(draw(trees(leaves[cuts[at] : cuts[at + 1]])) for at in range(len(cuts) - 1))
    for label in draw(st.lists(st.sampled_from(["S", "NP"]), min_size=len(leaves) > 1, max_size=2)):
        inside = f"({label} {inside})"
    return inside


plain_spans, plain_boxes = _spans(st.just([])), _boxes(st.just([]))
_names = st.sampled_from([["A"], ["B"]])
LABELS = {
    "category": st.sampled_from(["cat", "dog", "task", 1, 2.5]),
    "set": st.lists(st.sampled_from(["a", "b", "c", 1, 2]), max_size=4),
    "vector": st.lists(
        st.integers(-5, 5) | st.floats(-9, 9).map(lambda x: round(x, 2)), min_size=3, max_size=3
    ),
    "text": texts,
    "spans": plain_spans | _spans(_names),
    "tags": st.lists(st.sampled_from(["O", "O", "B-X", "I-X", "B-Y", "I-Y", "NOUN"]), min_size=5, max_size=5),
    "tree": trees(),
    "ranking": st.lists(st.integers(0, 11), unique=True, max_size=9),
    "boxes": plain_boxes | _boxes(_names),
}
