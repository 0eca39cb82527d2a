import pandas as pd
import pytest

import annowidgets as aw

SENTENCES = {
    1: ["the cat sat on the mat", "the cat sat on the mat", "a cat is on a mat", "dog"],
    2: ["it rains today", "it is raining today", "it is raining today", "sun"],
    3: ["we went home early", "we went home", "we left for home early", "home"],
    4: ["she reads a book", "she is reading a book", "she reads a book", "paper"],
}


@pytest.fixture
def texts():
    rows = [(t, f"w{w}", label) for t, labels in SENTENCES.items() for w, label in enumerate(labels)]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


@pytest.fixture
def tags():
    given = {"a": ["B-PER", "O", "B-LOC"], "b": ["B-PER", "O", "O"], "c": ["B-PER", "O", "O"]}
    rows = [(task, worker, label) for task in ("s1", "s2") for worker, label in given.items()]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


@pytest.fixture
def open_review(texts):
    """Opens reviews of `texts` on the quick closed-form model, and closes them afterwards."""
    opened = []

    def open_one(source=texts, **options):
        if source is texts:
            options.setdefault("kind", "text")
        options.setdefault("model", aw.MAS(inference="em"))
        opened.append(aw.explore(source, **options))
        return opened[-1]

    yield open_one
    for review in opened:
        review.close()


@pytest.fixture
def log(tmp_path):
    return tmp_path / "gold.jsonl"
