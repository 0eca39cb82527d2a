"""Awkward input, for every estimator that works from distances."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import annowidgets as aw
from tests.models.points import points

MAKERS = [
    pytest.param(partial(aw.MAS, inference="em"), id="em"),
    pytest.param(aw.SAD, id="sad"),
    pytest.param(aw.BAU, id="bau"),
    pytest.param(aw.ZenCrowd, id="zencrowd"),
    pytest.param(partial(aw.MAS, inference="map"), id="map", marks=pytest.mark.pymc),
]
RANDOM = pytest.param(aw.RandomUser, id="random")
PAPER = pytest.param(partial(aw.MAS, form="paper"), id="paper", marks=pytest.mark.pymc)
every_estimator = pytest.mark.parametrize("make", [*MAKERS, RANDOM, PAPER])
every_consensus = pytest.mark.parametrize("make", MAKERS)


def table(*rows):
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


def votes(*tasks):
    """One string a task, one letter a worker; a space is no label."""
    return table(*((t, f"w{w}", x) for t, given in enumerate(tasks) for w, x in enumerate(given) if x != " "))


def assert_sound(model):
    tasks, workers = model.tasks_, model.workers_
    for numbers in (
        tasks[["confidence", "difficulty"]],
        workers,
        model.annotations_["error"],
        model.weights_,
    ):
        assert np.isfinite(np.asarray(numbers, dtype=float)).all()
    assert tasks["confidence"].between(0, 1).all()
    assert workers["skill"].between(workers["skill_low"], workers["skill_high"]).all()


def euclid(a, b, unit=1.0):
    return unit * float(np.linalg.norm(np.subtract(a, b)))


@every_estimator
def test_row_order_changes_nothing(make):
    frame = aw.simulate.crowd("text", n_tasks=25).frame
    first, second = make().fit(frame), make().fit(frame.sample(frac=1, random_state=0))
    for result in ("tasks_", "workers_", "annotations_"):
        pd.testing.assert_frame_equal(getattr(first, result), getattr(second, result), check_exact=True)


@every_estimator
@pytest.mark.parametrize("unit", [1e-6, 7000])
def test_the_unit_of_the_distance_changes_nothing(make, unit):
    crowd = points(n_tasks=20)
    usual, scaled = (
        make(distance=partial(euclid, unit=u)).fit(crowd.frame, crowd.gold(2)) for u in (1, unit)
    )
    pd.testing.assert_frame_equal(scaled.tasks_, usual.tasks_)
    assert scaled.estimates_.error / unit == pytest.approx(usual.estimates_.error)


@every_consensus
def test_ties_go_to_the_label_that_sorts_first_and_are_flagged(make):
    tasks = make().fit(votes("ba", "cd", "ee")).tasks_
    assert tasks["answer"].tolist() == ["a", "c", "e"]
    assert tasks["tie"].tolist() == [True, True, False]


@every_estimator
def test_gold_is_the_answer_whoever_gave_it_and_however_its_task_is_spelt(make):
    frame = table((7, "a", "red cat"), ("7", "b", "red cats"), ("007", "a", "dog"), ("007", "b", "dogs"))
    model = make(kind="text").fit(frame, pd.Series({"7": "a ginger cat", "007": "dogs"}))
    assert sorted(model.labels_) == ["a ginger cat", "dogs"]
    assert sorted(model.estimates_.answer_row >= 0) == [False, True]
    assert model.tasks_["gold"].all()
    assert (model.tasks_["confidence"] == 1).all()
    assert_sound(model)


@every_consensus
def test_gold_for_an_unknown_task_or_class_harms_no_other_answer(make):
    frame = votes("aaab", "bbba", "aaaa", "babb", "aaba")
    with pytest.warns(aw.AnnoWarning, match="nowhere|zebra"):
        answers = make().fit_predict(frame, {"nowhere": "a", 0: "zebra"})
    assert answers.tolist() == ["zebra", "b", "a", "b", "a"]


@every_consensus
def test_repeating_a_label_earns_no_votes_and_no_trust(make):
    crowd = points(n_tasks=20)
    frame, gold = crowd.frame, crowd.gold(3)
    repeated = pd.concat([frame, *[frame[frame["worker"] == 0]] * 4])
    once, often = make(kind="vector").fit(frame, gold), make(kind="vector").fit(repeated, gold)
    assert often.labels_.tolist() == once.labels_.tolist()
    assert often.skills_.tolist() == pytest.approx(once.skills_.tolist(), abs=2e-3)


@every_estimator
def test_missing_labels_are_left_out_and_empty_answers_count(make):
    frame = table(
        (0, "a", []), (0, "b", []), (0, "c", None), (1, "a", [[0, 3]]), (1, "b", [[0, 3]]), (1, "c", None)
    )
    model = make(kind="spans").fit(frame)
    assert model.labels_.tolist() == [[], [[0, 3]]]
    assert list(model.skills_.index) == ["a", "b"]


@every_estimator
@pytest.mark.parametrize(
    "labels",
    [[0, 0, 1, 1], [True, True, False, False], [1, 1, 2, 2], pd.Categorical(["task", "task", "x", "x"])],
)
def test_labels_come_back_as_given(make, labels):
    frame = pd.DataFrame({"task": [0, 0, 1, 1], "worker": list("abab"), "label": labels})
    answers = make().fit_predict(frame)
    assert answers.tolist() == [labels[0], labels[2]]
    assert answers.dtype == frame["label"].dtype
    assert (answers.name, answers.index.name) == ("agg_label", "task")


@every_estimator
def test_everyone_identical(make):
    model = make().fit(votes("aaa", "aaa", "aaa"))
    assert_sound(model)
    assert model.labels_.tolist() == ["a"] * 3
    assert not model.tasks_["tie"].any()


@every_estimator
def test_a_lone_label_is_doubted_and_a_lone_worker_has_a_wide_interval(make):
    model = make().fit(votes(*["aaaa", "bbbb", "aaab", "bbab"] * 3, "b", "aaa a"))
    assert_sound(model)
    confidence, width = model.tasks_["confidence"], model.workers_.eval("skill_high - skill_low")
    assert model.labels_[12] == "b"
    assert confidence[12] < min(0.6, confidence[0] - 0.2)
    assert width["w4"] > width["w0"]


@every_estimator
def test_groups_that_share_no_task(make):
    model = make().fit(votes("aa", "bb", "  aa", "  ab"))
    assert_sound(model)
    assert any("share no task" in note for note in model.data_.notes)


@every_estimator
@pytest.mark.parametrize("gold", [None, {0: "b"}])
def test_one_label_a_task(make, gold):
    with pytest.warns(aw.AnnoWarning, match="only one label"):
        model = make().fit(votes("a", " b", "b"), gold)
    assert_sound(model)
    assert model.labels_.tolist()[1:] == ["b", "b"]
    assert (model.tasks_["confidence"][1:] <= 0.5).all()


@every_consensus
def test_hundreds_of_workers_on_a_task(make):
    model = make().fit(votes("a" * 180 + "b" * 40, "b" * 190 + "a" * 30))
    assert_sound(model)
    assert model.labels_.tolist() == ["a", "b"]


@every_consensus
def test_one_wild_number_spoils_no_other_task(make):
    crowd = points(n_tasks=100)
    before = crowd.mean_error(make(kind="vector").fit(crowd.frame), skip=1)
    crowd.points[0] += 1e7
    model = make(kind="vector").fit(crowd.frame)
    assert_sound(model)
    # BAU averages distances as they are, so the paper's definition lets one rule a worker's record.
    assert crowd.mean_error(model, skip=1) < before * (2 if make is aw.BAU else 1.1)


@every_estimator
@pytest.mark.parametrize("value", [float("nan"), -1.0, "far"])
def test_a_bad_distance_names_the_task_and_both_workers(make, value):
    with pytest.raises(aw.InputError, match=r"task '1'.*'w0'.*'w1'"):
        make(distance=lambda a, b: value).fit(votes("aa", "ab"))


@every_consensus
def test_labels_may_be_any_objects(make):
    frame = table(*((t, w, frozenset({t, 9 * (w == "c")})) for t in range(1, 4) for w in "abc"))
    answers = make(distance=lambda a, b: len(a ^ b)).fit_predict(frame)
    assert answers.tolist() == [frozenset({t, 0}) for t in range(1, 4)]


@every_consensus
def test_gold_for_one_token_corrects_that_token(make):
    frame = table(*((t, w, ["B-PER", "I-PER", "O"]) for t in range(2) for w in "ab"))
    model = make(kind="tags").fit(frame, {0: ["O", None, None]})
    assert model.labels_.tolist() == [["O", "B-PER", "O"], ["B-PER", "I-PER", "O"]]
    assert not model.tasks_["gold"].any()


@every_estimator
def test_clone_and_pickle_fitted_or_not(make):
    frame, model = points(n_tasks=10).frame, make(kind="vector")
    assert pickle.loads(pickle.dumps(model)).get_params() == model.get_params()
    model.fit(frame)
    assert "estimates_" not in vars(clone(model))
    for copy in (pickle.loads(pickle.dumps(model)), clone(model).fit(frame)):
        pd.testing.assert_frame_equal(copy.tasks_, model.tasks_)
        pd.testing.assert_frame_equal(copy.workers_, model.workers_)


def test_only_a_fitted_model_shows_a_summary():
    model = aw.SAD()
    assert model._repr_html_() is None
    shown = model.fit(votes("aab", "bbb").replace({"w0": "<script>"}))._repr_html_()
    assert "&lt;script&gt;" in shown
