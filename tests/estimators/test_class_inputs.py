"""Awkward inputs, and the estimator protocol, for every estimator of classes."""

import pickle
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import annowidgets as aw
from annowidgets.errors import AnnoWarning, InputError, NotFittedError

MODELS = {
    "vote": aw.MajorityVote,
    "dawid-skene": aw.DawidSkene,
    "clustering": aw.ClusteringDawidSkene,
    "paper": partial(aw.ClusteringDawidSkene, form="paper"),
}


@pytest.fixture(params=MODELS)
def make(request):
    return MODELS[request.param]


@pytest.fixture(scope="module")
def crowd():
    return aw.simulate.crowd("category", 150, 8, 3, skill=0.6)


def table(*rows):
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


def agreeing(labels, workers="abc"):
    return table(*((task, worker, label) for task, label in enumerate(labels) for worker in workers))


def assert_sane(model):
    assert np.isfinite(model.workers_.to_numpy(float)).all()
    assert model.tasks_["confidence"].between(0, 1).all()
    assert model.annotations_["error"].between(-1e-9, 1).all()
    assert (model.probas_.to_numpy() > 0).all()
    assert np.isfinite(model.errors_.to_numpy()).all()
    np.testing.assert_allclose(model.probas_.sum(axis=1), 1)
    assert model.priors_.sum() == pytest.approx(1)


@pytest.mark.parametrize("kind", ["category", "tags", "spans"])
def test_row_order_changes_nothing(make, kind):
    crowd = aw.simulate.crowd(kind, 60, 6, 2)
    first, second = (
        make().fit(aw.Annotations(crowd.frame.sample(frac=1, random_state=seed), kind, crowd.tasks))
        for seed in (1, 2)
    )
    assert_sane(first)
    for name in ("tasks_", "workers_", "probas_", "clusters_"):
        if hasattr(first, name):
            pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name), check_exact=True)


def test_a_tie_goes_to_the_first_class_and_is_flagged(make):
    model = make().fit(table((1, "a", "y"), (1, "b", "x"), (2, "a", "x"), (2, "b", "y")))
    assert model.labels_.tolist() == ["x", "x"]
    assert model.tasks_["tie"].all()


def test_ids_match_across_types_but_keep_their_spelling(make):
    frame = table((7, "a", "x"), ("7", "b", "x"), ("007", "a", "y"), ("007", "b", "y"))
    labels = make().fit_predict(frame, {"7": "y"})
    assert {str(task): label for task, label in labels.items()} == {"7": "y", "007": "y"}


def test_gold_for_an_unknown_task_or_class_harms_nothing(make, crowd):
    without, task = make().fit_predict(crowd.data), crowd.truth.index[0]
    with pytest.warns(AnnoWarning, match="nowhere"):
        assert make().fit_predict(crowd.data, {"nowhere": crowd.truth.iloc[0]}).equals(without)
    with pytest.warns(AnnoWarning, match="novel"):
        model = make().fit(crowd.data, {task: "novel"})
    assert_sane(model)
    assert model.labels_[task] == "novel"
    assert model.probas_.loc[task, "novel"] == 1
    assert model.labels_.drop(task).equals(without.drop(task))


def test_repeats_share_one_vote_and_earn_no_trust(make, crowd):
    frame = crowd.frame
    own = frame[frame["worker"] == frame["worker"].iloc[0]]
    once, repeated = make().fit(frame), make().fit(pd.concat([frame, own, own, own]))
    assert repeated.labels_.equals(once.labels_)
    pd.testing.assert_series_equal(repeated.skills_, once.skills_)


def test_missing_labels_are_never_a_class(make):
    frame = pd.concat([agreeing("xy"), table((0, "d", None), (1, "d", np.nan), (1, "e", ""))])
    model = make().fit(frame)
    assert list(model.probas_) == ["x", "y"]
    assert list(model.skills_.index) == ["a", "b", "c"]


@pytest.mark.parametrize(
    "labels",
    [
        [0, 1, 0],
        [True, False, True],
        [1, 2, 2],
        [0.5, 1.5, 0.5],
        ["task", "worker", "label"],
        ["=1", "<b>", "NA"],
    ],
)
@pytest.mark.parametrize("categorical", [False, True])
def test_labels_come_back_as_given(make, labels, categorical):
    frame = agreeing(labels).astype({"label": "category"} if categorical else {})
    model = make().fit(frame)
    assert model.labels_.tolist() == labels
    assert model.labels_.dtype == frame["label"].dtype
    assert model.probas_.idxmax(axis=1).tolist() == labels
    assert_sane(model)


@pytest.mark.parametrize("label", ["x", ["O", "O"], ["B-PER", "I-PER"]])
def test_everyone_identical(make, label):
    model = make().fit(agreeing([label] * 3))
    assert model.labels_.tolist() == [label] * 3
    assert_sane(model)


def test_a_lone_label_is_the_answer_with_low_confidence_and_a_wide_interval(make):
    model = make().fit(pd.concat([agreeing("x" * 40 + "y"), table((99, "new", "y"))]))
    assert model.labels_[99] == "y"
    assert model.tasks_["confidence"][99] <= 0.75 < model.tasks_["confidence"][0]
    assert model.workers_.loc["new", "skill_high"] - model.workers_.loc["new", "skill_low"] > 0.9


def test_every_task_with_one_label(make):
    with pytest.warns(AnnoWarning, match="task"):
        model = make().fit(table((1, "a", "x"), (2, "b", "y"), (3, "a", "x")))
    assert model.labels_.tolist() == ["x", "y", "x"]
    assert_sane(model)


def test_a_class_that_never_wins_keeps_its_column(make):
    model = make().fit(pd.concat([agreeing("xyxy"), table((0, "d", "rare"))]))
    assert "rare" in model.probas_
    assert "rare" not in model.labels_.tolist()
    assert_sane(model)
    np.testing.assert_allclose(model.errors_.groupby("worker").sum(), 1)
    assert (model.errors_.to_numpy() > 0).all()


@pytest.mark.parametrize(("right", "wrong"), [("x", "y"), (["B-X", "O"], ["O", "B-X"])])
def test_thousands_of_workers_on_a_task_do_not_underflow(make, right, wrong):
    rows = [(task, w, (right, wrong)[(w % 4 == 0) != task]) for task in range(2) for w in range(3000)]
    model = make().fit(table(*rows))
    assert model.labels_.tolist() == [right, wrong]
    assert_sane(model)


def test_an_empty_answer_counts_and_a_task_may_have_no_tokens(make):
    tasks = pd.DataFrame({"task": [0, 1, 2], "text": ["Ada sang", "", "so it goes"]})
    frame = pd.concat([agreeing([[[0, 3]], [], []]), table((2, "d", [[0, 2]]))])
    model = make().fit(aw.Annotations(frame, "spans", tasks))
    assert model.labels_.tolist() == [[[0, 3]], [], []]
    assert_sane(model)


def test_thousands_of_distinct_numbers_take_little_memory(make):
    task = np.repeat(np.arange(6000), 3)
    label = np.where(np.arange(len(task)) % 3 == 0, task + 6000, task)
    frame = pd.DataFrame({"task": task, "worker": np.arange(len(task)) % 900, "label": label})
    tracemalloc.start()
    try:
        labels = make().fit_predict(frame)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (labels == labels.index).all()
    assert peak < 40e6


def test_hundreds_of_classes_have_every_attribute(make):
    frame = pd.concat([agreeing(range(200)), table(*((task, "d", task + 1) for task in range(199)))])
    model = make().fit(frame, {5: 6})
    assert model.labels_.tolist() == [*range(5), 6, *range(6, 200)]
    assert model.probas_.idxmax(axis=1).tolist() == model.labels_.tolist()
    assert_sane(model)


def test_clone_and_pickle(make, crowd):
    model = make().fit(crowd.data)
    assert pickle.loads(pickle.dumps(model)).probas_.equals(model.probas_)
    with pytest.raises(NotFittedError):
        _ = clone(model).probas_
    assert clone(model).fit_predict_proba(crowd.data).equals(model.probas_)


def test_fitting_again_forgets_the_last_fit(make, crowd):
    model = make()
    model.fit_predict_proba(crowd.data)
    assert list(model.fit_predict_proba(agreeing("xy"))) == ["x", "y"]


@pytest.mark.parametrize(
    "model",
    [
        aw.MajorityVote(on_missing_skill="skip"),
        aw.DawidSkene(n_iter=-1),
        aw.DawidSkene(tol="small"),
        aw.DawidSkene(initial_error_strategy="add"),
        aw.ClusteringDawidSkene(n_clusters=0),
        aw.ClusteringDawidSkene(n_clusters="best"),
        aw.ClusteringDawidSkene(form="printed"),
        aw.ClusteringDawidSkene(e_step="gibbs"),
        aw.ClusteringDawidSkene(binary=True),
        aw.ClusteringDawidSkene(features=3),
    ],
    ids=repr,
)
def test_a_bad_setting_is_named(model, crowd):
    with pytest.raises(InputError, match=repr(model).partition("(")[2].partition("=")[0]):
        model.fit(crowd.data)
