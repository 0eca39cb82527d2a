"""Gold chooses between Dawid-Skene and a weighted vote, and the queue asks where they differ."""

import re
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import annowidgets as aw
from annowidgets.cards import Cards
from annowidgets.models.classes.corrections import ClassCorrections, ModelChoice
from annowidgets.models.classes.model_choice import Disagreements, Verdict, fair_sample
from annowidgets.models.classes.votes import NO_GOLD
from annowidgets.models.core.origins import CHOSEN, QUEUE, SPOT_CHECK, UNKNOWN
from benchmarks.shared import load_gold, load_table

ASKED = "Two models disagree here, and your mark helps to choose between them"


class WithoutChoice(aw.DawidSkene):
    _corrections = ClassCorrections(model_choice=None)


class Crowd:
    """A simulated crowd. On every disagreement, `for_vote` gives the weighted vote's answer."""

    def __init__(self, n_tasks=1000, n_classes=2):
        crowd = aw.simulate.crowd("category", n_tasks, 20, 5, skill=0.7, constant=0.3, n_classes=n_classes)
        self.data = aw.Annotations(crowd.frame)
        self.first = aw.DawidSkene().fit(self.data)
        between = self.first._disagreements
        self.disputed = self.data.coded.tasks[between.item]
        self.for_vote = self.first.labels_.copy()
        self.for_vote[self.disputed] = self.first.beliefs_.classes[between.by_vote]

    def gold(self, origin, turns=slice(12)):
        """Some disagreements among many other tasks, so that the gold does not overturn the crowd."""
        others = self.for_vote.drop(self.disputed).head(200)
        return aw.KnownGold(pd.concat([self.for_vote[self.disputed[turns]], others]), origin)

    def review(self, **options):
        return aw.explore(self.data, background=False, **options)


@pytest.fixture(scope="module")
def crowd():
    return Crowd()


def vote_decides(model):
    return any("it now decides" in sentence for sentence in model.estimates_.learnt)


def follow_queue(review, truth):
    """Marks the top of the queue for as long as it asks about the two models."""
    n_marks = 0
    while (top := review.queue(1).iloc[0])["reason"] == ASKED:
        review.mark_gold(top["task"], truth[top["task"]])
        n_marks += 1
    return n_marks


def assert_same_results(model, other):
    for name in ("probas_", "tasks_", "workers_", "errors_"):
        pd.testing.assert_frame_equal(getattr(model, name), getattr(other, name))
    assert model.estimates_.learnt == other.estimates_.learnt


def verdict_after(outcomes, n_disputed=100, n_items=1000):
    """1 is a mark for the vote, 0 one for Dawid-Skene, and 2 one for neither."""
    between = Disagreements(np.arange(n_disputed), np.zeros(n_disputed, int), np.ones(n_disputed, int))
    gold = np.full(n_items, NO_GOLD)
    gold[: len(outcomes)] = outcomes
    posterior = np.tile([0.9, 0.06, 0.04], (n_items, 1))
    return Verdict(between, np.arange(len(outcomes)), gold, posterior, ModelChoice())


def test_without_gold_the_results_are_dawid_skenes(crowd):
    assert_same_results(crowd.first, WithoutChoice().fit(crowd.data))


def test_the_queue_asks_first_where_the_models_differ(crowd):
    queue = crowd.review().queue(200)
    asked = queue[queue["reason"] == ASKED]
    assert queue["gain"].is_monotonic_decreasing
    assert asked.index[0] == 0
    assert len(asked) == ModelChoice().n_asked
    assert set(asked["task"]) <= set(crowd.disputed)


@pytest.mark.parametrize("model", [None, aw.DawidSkene()])
def test_marks_for_the_vote_let_it_decide_and_the_counts_are_true(crowd, model):
    review = crowd.review(model=model)
    n_marks = follow_queue(review, crowd.for_vote)
    kept = WithoutChoice().fit(crowd.data, review.model.gold_)
    n_changed = (review.model.labels_ != kept.labels_).sum()
    assert 5 <= n_marks <= 8
    assert n_changed > 30
    assert review.status.learnt == (
        f"On {n_marks} random tasks where two models disagreed, your marks sided with a weighted vote "
        f"{n_marks} times, so it now decides; {n_changed} answers changed.",
    )
    assert review.model.labels_[crowd.disputed].equals(crowd.for_vote[crowd.disputed])
    assert review.model.estimates_.check_first is None


def test_marks_for_dawid_skene_soon_close_the_question(crowd):
    review = crowd.review()
    assert follow_queue(review, crowd.first.labels_) <= 10
    assert re.search(r"with Dawid-Skene [2-4] times, so it still decides", review.status.learnt[0])
    assert review.model.estimates_.check_first is None


@pytest.mark.parametrize("n_classes", [2, 4])
def test_after_a_switch_all_results_agree_and_last(n_classes, tmp_path):
    crowd = Crowd(n_classes=n_classes)
    review = crowd.review(gold_log=tmp_path / "gold.jsonl")
    follow_queue(review, crowd.for_vote)
    model = review.model
    assert vote_decides(model)
    assert (model.probas_.idxmax(axis=1) == model.labels_).all()
    np.testing.assert_allclose(model.probas_.max(axis=1), model.tasks_["confidence"])
    labels = model.annotations_
    agrees = labels["label"] == labels["task"].map(model.labels_)
    assert (labels["error"][~agrees] > 0.5).all()
    if n_classes == 2:
        assert model.assignments_["category"].isin(["TP", "TN"]).tolist() == agrees.tolist()

    loaded, worker = aw.load(aw.save(model, tmp_path / "fit.annowidgets")), model.skills_.idxmin()
    assert_same_results(loaded, model)
    assert Cards(loaded).card(worker).headline == Cards(model).card(worker).headline
    assert_same_results(aw.ClusteringDawidSkene().fit(loaded.data_, loaded.gold_), model)
    assert_same_results(crowd.review(gold_log=tmp_path / "gold.jsonl").model, model)


def test_undoing_the_marks_restores_each_earlier_result(crowd):
    review, earlier = crowd.review(), []
    while not vote_decides(review.model):
        earlier.append(review.model)
        task = review.suggest(1)[0]
        review.mark_gold(task, crowd.for_vote[task])
    for model in reversed(earlier):
        review.undo()
        assert_same_results(review.model, model)
        np.testing.assert_array_equal(review.model.estimates_.check_first, model.estimates_.check_first)


@pytest.mark.parametrize(
    ("origin", "switches"), [("spot_check", True), ("queue", True), ("chosen", False), ("unknown", False)]
)
def test_only_marks_that_nobody_chose_cause_a_switch(crowd, origin, switches):
    gold = crowd.gold(origin)
    assert vote_decides(aw.DawidSkene().fit(crowd.data, gold)) is switches


def test_chosen_marks_do_not_undo_a_switch(crowd):
    review = crowd.review()
    follow_queue(review, crowd.for_vote)
    for task in crowd.disputed[-12:]:
        review.mark_gold(task, crowd.first.labels_[task])
    assert vote_decides(review.model)


def test_the_queues_own_doubts_are_no_random_sample(crowd):
    gold = crowd.gold("queue", slice(1, 13))
    assert not vote_decides(aw.DawidSkene().fit(crowd.data, gold))


def test_spot_checks_count_in_the_order_of_marking_so_a_switch_holds(crowd, tmp_path):
    review, decides = crowd.review(gold_log=tmp_path / "gold.jsonl"), []
    tasks = crowd.disputed.sort_values(ascending=False)
    for task, truth in zip(tasks, [crowd.for_vote] * 7 + [crowd.first.labels_] * 7, strict=False):
        review.mark_gold(task, truth[task], origin="spot_check")
        decides.append(vote_decides(review.model))
        assert vote_decides(crowd.review(gold_log=tmp_path / "gold.jsonl").model) is decides[-1]
    assert [state for state, _ in groupby(decides)] == [False, True, False]
    assert decides[6:] == [True] * 7 + [False]


def test_no_frame_of_a_long_refit_goes_back_on_a_switch():
    crowd = Crowd(n_tasks=21_000)
    gold = crowd.gold("spot_check")
    steps = aw.DawidSkene().iter_fit(crowd.data, gold, crowd.first)
    frames = [step.snapshot() for step in steps if step.snapshot]
    assert len(frames) > 1
    assert all(map(vote_decides, frames))


@pytest.mark.parametrize(
    "model",
    [
        aw.ClusteringDawidSkene(form="paper"),
        aw.ClusteringDawidSkene(form="baseline"),
        aw.DawidSkene(n_iter=0),
    ],
)
def test_the_papers_forms_and_the_plain_vote_have_no_rival(crowd, model):
    assert model.fit(crowd.data).estimates_.check_first is None
    gold = crowd.gold("spot_check")
    assert not vote_decides(model.fit(crowd.data, gold))


@pytest.mark.parametrize("labels", [["a"] * 6, ["a", "a", "b", "b", "a", "a"]])
def test_where_the_models_agree_nothing_is_asked_or_learnt(labels):
    frame = pd.DataFrame({"task": [1, 1, 2, 2, 3, 3], "worker": list("xy") * 3, "label": labels})
    estimates = aw.DawidSkene().fit(frame, aw.KnownGold({1: "a"}, "spot_check")).estimates_
    assert (estimates.check_first, estimates.learnt) == (None, ())


def test_a_queued_mark_counts_from_when_the_gap_before_it_is_filled():
    is_marked = np.array([1, 1, 1, 1, 0, 1, 1], dtype=bool)
    origin = np.array([QUEUE, CHOSEN, QUEUE, SPOT_CHECK, UNKNOWN, QUEUE, SPOT_CHECK])
    time = np.array([1, 5, 0, 3, 0, 2, 4])
    assert fair_sample(is_marked, origin, time).tolist() == [0, 3, 6, 2]


def test_more_answers_at_stake_need_more_marks():
    needed = [
        next(n for n in range(30) if verdict_after([1] * n, size).vote_decides) for size in (30, 100, 300)
    ]
    assert needed == [4, 6, 10]


def test_the_checks_are_worth_what_knowing_the_better_model_would_add():
    verdict = verdict_after([1, 0, 1])
    expected = 97 * beta(2 + 2, 1 + 2 + 1.5).expect(lambda share: max(2 * share - 1, 0))
    assert verdict.worth_of_checks().sum() == pytest.approx(expected)
    assert verdict_after([2] * 20).worth_of_checks() is None


@pytest.mark.parametrize("half", [None, 0, 1, 2])
def test_on_zencrowd_the_queue_gains_without_flicker(shared, half):
    frame, truth = load_table("zencrowd"), pd.Series(load_gold("zencrowd"))
    truth = truth if half is None else truth.sample(frac=0.5, random_state=half)
    review = aw.explore(frame[frame["task"].isin(truth.index)], background=False)
    before, decides = review.model.labels_, []
    for _ in range(40):
        task = review.suggest(1)[0]
        review.mark_gold(task, truth[task])
        decides.append(vote_decides(review.model))
    truth = truth.drop(review.gold.index)
    assert [state for state, _ in groupby(decides)] == [False, True]
    assert (review.model.labels_[truth.index] == truth).mean() >= (before[truth.index] == truth).mean() + 0.02
