"""Gold teaches how the whole crowd leans, and agreement how each worker does."""

import random
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.estimators.merging import contributions
from annowidgets.kinds.tags import spans_to_tags, tags_to_spans
from benchmarks import lean_ablations


def fitted(crowd, gold=None, origin="spot_check", merge=True):
    return aw.MAS(inference="em", merge=merge).fit(crowd.data, aw.KnownGold(gold, origin))


def score(model, crowd, first=40):
    """Of the tasks that no test marks."""
    truth = crowd.truth.iloc[first:]
    return 1 - np.mean([crowd.kind_spec.distance(model.labels_[task], true) for task, true in truth.items()])


@pytest.fixture(scope="module")
def loose():
    return aw.simulate.crowd("boxes", lean=0.03)


@pytest.mark.parametrize("origin", ["spot_check", "queue", "unknown"])
@pytest.mark.parametrize(
    ("kind", "lean", "said"),
    [
        ("boxes", 0.03, r"draws boxes [56]% too wide and [56]% too tall; (\d+) answers tightened"),
        ("boxes", -0.03, r"draws boxes [67]% too narrow and [67]% too short; (\d+) answers loosened"),
        ("spans", 1, r"ends spans 1 word too late; (\d+) answers shortened"),
    ],
)
def test_twenty_marks_teach_the_lean(kind, lean, said, origin):
    crowd = aw.simulate.crowd(kind, lean=lean)
    taught, untaught = (fitted(crowd, crowd.truth.head(20), how) for how in (origin, "chosen"))
    assert score(taught, crowd) > score(fitted(crowd), crowd) + 0.015
    (sentence,) = taught.estimates_.learnt
    count = re.fullmatch(f"Your marks show that the crowd {said}.", sentence)[1]
    assert int(count) == (taught.labels_ != untaught.labels_).sum()
    assert taught.labels_.head(20).tolist() == crowd.truth.head(20).tolist()
    assert (taught.estimates_.answer_row[20:] < 0).any()
    coded, estimates = crowd.data.coded, taught.estimates_
    for task, (answer, row) in enumerate(zip(estimates.answer, estimates.answer_row, strict=True)):
        assert coded.distinct[coded.label[row]] == answer if row >= 0 else answer not in coded.labels_of(task)


def test_chosen_marks_ask_for_the_spot_checks_that_settle_a_lean(loose):
    with aw.explore(loose.data, model=aw.MAS(inference="em", merge=True), background=False) as review:
        for task, label in loose.truth.head(8).items():
            review.mark_gold(task, label, origin="chosen")
        assert review.status.learnt == ()
        assert re.search("too wide.*Make 10 spot checks", review.status.notes[-1])
        for task in review.spot_check(review.status.checks_wanted):
            review.mark_gold(task, loose.truth[task])
        assert "tightened" in review.status.learnt[-1]
        assert (review.status.checks_wanted, review.status.notes) == (0, ())


def test_real_boxes_that_were_loosened(shared):
    gains = [lean_ablations.unmarked_scores("boxes, loosened", "random", x) for x in ({}, {"origins": ()})]
    assert np.subtract(*gains).min() >= 0.015


@pytest.mark.parametrize("name", ["boxes", "pico", "boxes, some loosened much"])
@pytest.mark.parametrize("marks", ["worst", "worst, unknown"])
def test_corrections_of_the_worst_answers_teach_no_harmful_lean(shared, name, marks):
    gains = [lean_ablations.unmarked_scores(name, marks, x) for x in ({}, {"origins": ()})]
    assert np.subtract(*gains).min() >= -0.005


def test_disputed_tasks_do_not_overstate_the_lean(shared):
    gains = [lean_ablations.unmarked_scores("boxes, fewer labels", "queue", x) for x in ({}, {"origins": ()})]
    assert np.subtract(*gains).min() >= -0.02


@pytest.mark.parametrize("kind", ["boxes", "spans", "set"])
def test_a_crowd_without_a_lean_is_left_alone(kind):
    crowd = aw.simulate.crowd(kind)
    taught, untaught = (fitted(crowd, crowd.truth.head(20), how) for how in ("spot_check", "chosen"))
    assert taught.estimates_.learnt == ()
    assert taught.labels_.equals(untaught.labels_)


@pytest.mark.parametrize(("kind", "spread"), [("boxes", 0.05), ("spans", 1)])
def test_workers_own_leans_need_no_gold(kind, spread, monkeypatch):
    crowd = aw.simulate.crowd(kind, n_tasks=150, labels_per_task=3, lean_spread=spread)
    corrected = score(fitted(crowd), crowd)
    monkeypatch.setattr(type(crowd.kind_spec), "leans", ())
    assert corrected > score(fitted(crowd), crowd) + 0.002


@pytest.mark.parametrize("kind", ["set", "tags", "spans", "boxes"])
def test_gold_lowers_the_share_of_the_vote_for_a_crowd_that_overlooks_much(kind):
    crowd, chance = aw.simulate.crowd(kind, n_tasks=150, skill=0.95), random.Random(0).random

    def thinned(label):
        if kind != "tags":
            return [part for part in label if chance() < 0.4]
        spans = [span for span in tags_to_spans(label) if chance() < 0.4]
        return spans_to_tags(spans, [(at, at + 1) for at in range(len(label))])

    crowd = replace(crowd, frame=crowd.frame.assign(label=crowd.frame["label"].map(thinned)))
    model = fitted(crowd, crowd.truth.head(40))
    assert "marks too little" in model.estimates_.learnt[-1]
    assert score(model, crowd) > score(fitted(crowd, crowd.truth.head(40), "chosen"), crowd) + 0.03


def test_accepting_corrected_answers_does_not_confirm_the_correction(loose, tmp_path):
    with aw.explore(loose.data, model=aw.MAS(inference="em", merge=True), background=False) as review:
        tasks = review.spot_check(16)
        for at, task in enumerate(tasks):
            review.mark_gold(task, loose.truth[task] if at < 8 else review.model.labels_[task])
        assert "tightened" in review.status.learnt[-1]
        for task in tasks[:8]:
            review.mark_gold(task, origin="chosen", label=loose.truth[task])
        for task in tasks[8:]:
            review.mark_gold(task, review.gold[task], origin="queue")
        assert review.status.learnt == ()
        aw.save(review.model, tmp_path / "model.annowidgets")
        assert len(aw.load(tmp_path / "model.annowidgets").gold_.accepted) == 8


@pytest.mark.parametrize("copy", ["answer", "answer and a new box", "label"])
def test_copied_gold_neither_fakes_nor_erases_a_lean(loose, copy):
    labels = loose.frame.groupby("task")["label"].first() if copy == "label" else fitted(loose).labels_
    copies = labels.iloc[10:40].map(lambda boxes: boxes + [[0, 0, 5, 5]] * copy.endswith("box"))
    assert not any("draws boxes" in said for said in fitted(loose, copies).estimates_.learnt)
    alone, among = (fitted(loose, pd.concat([loose.truth.head(10), more])) for more in (copies[:0], copies))
    widths = [int(re.search(r"(\d)% too wide", model.estimates_.learnt[-1])[1]) for model in (alone, among)]
    assert abs(widths[0] - widths[1]) <= 1


def test_gold_for_a_part_teaches_nothing():
    crowd = aw.simulate.crowd("spans", lean=1)
    texts = crowd.tasks.set_index("task")["text"]
    parts = {task: {"parts": [[0, len(texts[task]), true]]} for task, true in crowd.truth.head(20).items()}
    assert fitted(crowd, parts).estimates_.learnt == ()


def test_picked_answers_stay_and_name_the_remedy(loose):
    model = fitted(loose, loose.truth.head(20), merge=False)
    assert re.search(r"too wide.*merge=True", model.estimates_.learnt[-1])
    assert (model.estimates_.answer_row[20:] >= 0).all()


def test_refits_equal_cold_fits_and_undo_restores(loose):
    with aw.explore(loose.data, model=aw.MAS(inference="em", merge=True), background=False) as review:
        before = review.model.labels_
        for task in review.spot_check(12):
            review.mark_gold(task, loose.truth[task])
        assert "tightened" in review.status.learnt[-1]
        pd.testing.assert_series_equal(review.model.labels_, fitted(loose, review.gold).labels_)
        while review.can_undo:
            review.undo()
        pd.testing.assert_series_equal(review.model.labels_, before)
        assert review.status.learnt == ()


def test_a_saved_model_is_not_corrected_twice(loose, tmp_path):
    model = fitted(loose, loose.truth.head(20))
    aw.save(model, tmp_path / "model.annowidgets")
    loaded, task = aw.load(tmp_path / "model.annowidgets"), loose.truth.index[-1]
    assert loaded.estimates_.learnt == model.estimates_.learnt
    pd.testing.assert_frame_equal(contributions(loaded, task), contributions(model, task))
    pd.testing.assert_series_equal(lean_ablations.refit(loaded, loaded.gold_).labels_, model.labels_)


@pytest.mark.parametrize(("kind", "label"), [("boxes", []), ("boxes", [[1, 1, 1, 1]]), ("spans", [[0, 2]])])
@pytest.mark.parametrize("n_workers", [1, 3])
@pytest.mark.filterwarnings("ignore:Only one annotator")
def test_labels_with_nothing_to_measure(kind, label, n_workers):
    rows = [(task, worker, label) for task in range(8) for worker in range(n_workers)]
    frame = pd.DataFrame(rows, columns=["task", "worker", "label"])
    model = aw.MAS(kind, inference="em", merge=True).fit(frame, dict.fromkeys(range(6), label))
    assert model.labels_.tolist() == [label] * 8
