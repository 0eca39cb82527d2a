"""Gold for a stretch of a text corrects that stretch, and nothing else."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.cards import Cards
from annowidgets.kinds.span_parts import token_tags
from annowidgets.kinds.tags import repair, spans_to_tags, tags_to_spans

TEXT = "Ada King met Bo Lee in Rome"
AGREED = [[13, 19, "PER"], [23, 27, "LOC"]]


@pytest.fixture
def spans():
    given = {"a": AGREED, "b": AGREED, "c": [[0, 8, "PER"], [13, 15, "PER"]]}
    rows = [(task, worker, label) for task in (1, 2) for worker, label in given.items()]
    tasks = pd.DataFrame({"task": [1, 2], "text": TEXT})
    return aw.Annotations(pd.DataFrame(rows, columns=["task", "worker", "label"]), "spans", tasks)


@pytest.mark.parametrize("model", [aw.MAS(inference="em", merge=True), aw.MajorityVote()], ids=repr)
def test_verdicts_given_before_any_refit_all_count_in_any_order(open_review, spans, model):
    cards = Cards(model.fit(spans))
    members = [member for cluster in cards.card("c").mistakes for member in cards.members(cluster.id)]
    marks = [
        cards.gold_mark(m.id, True) for m in members if m.task == 1 and m.word in ("Ada", "King", "Rome")
    ]
    for order in permutations(marks):
        review = open_review(spans, model=model, background=False)
        for mark in order:
            review.mark_gold(mark.task, mark.label, token=mark.token)
        assert review.model.labels_[1] == [[0, 8, "PER"], [13, 19, "PER"]]
        assert (review.quality().n_gold, 1 in review.suggest()) == (0, True)


@pytest.mark.parametrize("model", ["sad", "clustering"])
def test_parts_come_back_from_the_log_a_saved_model_and_the_gold(open_review, spans, log, tmp_path, model):
    review = open_review(spans, model=model, gold_log=log)
    review.mark_gold(1, [[0, 8, "PER"]], part=(0, 12))
    review.mark_gold(1, worker="c", part=(23, 27))
    review.unmark(1, part=(9, 12))
    expected = {"parts": [[0, 8, [[0, 8, "PER"]]], [23, 27, []]]}
    loaded = aw.load(aw.save(review, tmp_path / "fit"))
    assert review.gold[1] == loaded.gold_.labels[0] == expected
    assert open_review(spans, model=model, gold_log=log).gold[1] == expected
    assert open_review(spans, model=model, gold=review.gold).gold[1] == expected
    assert "Ada King" in review.report(tmp_path / "report.html").read_text("utf-8")
    assert pd.read_csv(review.export(tmp_path / "answers.csv"))["source"].tolist().count("gold") == 0


def test_a_part_corrects_whole_gold_and_unmarking_it_keeps_the_rest(open_review, spans):
    review = open_review(spans, model="sad", background=False)
    review.mark_gold(1, [[0, 8, "PER"]])
    review.mark_gold(1, [[13, 15, "PER"]], part=(13, 15))
    assert review.gold[1] == [[0, 8, "PER"], [13, 15, "PER"]]
    review.unmark(1, part=(23, 27))
    assert review.model.labels_[1] == [[0, 8, "PER"], [13, 15, "PER"], [23, 27, "LOC"]]


def test_two_people_conflict_only_on_the_same_stretch(open_review, spans, log):
    mine, theirs = (
        open_review(spans, model="sad", gold_log=log, reviewer=name) for name in ("lead", "deputy")
    )
    theirs.mark_gold(1, [[0, 3, "PER"]], part=(0, 3))
    mine.mark_gold(1, [], part=(23, 27), overwrite=False)
    with pytest.raises(aw.MarkConflictError, match="deputy"):
        mine.mark_gold(1, [], part=(0, 3), overwrite=False)


@pytest.mark.parametrize("part", [(3, 3), (0, 99), (1,), "Ada", (0.5, 3)], ids=str)
def test_a_bad_part_is_refused(open_review, spans, part):
    review = open_review(spans, model="sad")
    with pytest.raises(aw.InputError, match="part"):
        review.mark_gold(1, [], part=part)
    assert review.history.empty


def test_other_kinds_have_no_parts(open_review):
    with pytest.raises(aw.InputError, match="part= is for spans"):
        open_review().mark_gold(1, "x", part=(0, 1))


def test_marking_words_of_spans_equals_marking_tokens_of_tags():
    rng, kind, source = np.random.default_rng(0), aw.kinds.Spans(), {"text": "ab " * 8}
    bounds, tags = [(3 * at, 3 * at + 2) for at in range(8)], ["O", "B-X", "I-X", "I-X", "B-Y", "I-Y"]
    for _ in range(300):
        answer, marks, gold = repair(rng.choice(tags, 8).tolist()), [None] * 8, None
        at = int(rng.integers(1, 8))
        marks[at] = tag = str(rng.choice(tags))
        own = [] if tag == "O" else [[bounds[at - tag.startswith("I")][0], bounds[at][1], tag[2:]]]
        gold = kind.with_part(gold, bounds[at], own, source)
        assert list(token_tags(gold, bounds, "SPAN")) == marks
        spans = [[bounds[a][0], bounds[b - 1][1], name] for a, b, name in tags_to_spans(answer)]
        expected = aw.kinds.Tags().completed(marks, answer, source)
        assert spans_to_tags(kind.completed(gold, spans, source), bounds) == expected


def test_a_worker_who_was_right_about_an_inner_word_is_no_longer_wrong(open_review, spans):
    review = open_review(spans, model="sad", background=False)
    cards = Cards(review.model)
    members = [member for cluster in cards.card("c").mistakes for member in cards.members(cluster.id)]
    mark = cards.gold_mark(next(m.id for m in members if m.word == "King"), True)
    review.mark_gold(mark.task, mark.label)
    assert Cards(review.model).card("c").summary.n_mistakes == cards.card("c").summary.n_mistakes - 1
