import numpy as np
import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.errors import InputError
from annowidgets.kinds.tags import repair
from benchmarks.shared import CLASS_SETS, load_gold, load_table


@pytest.fixture(scope="module")
def crowd():
    return aw.simulate.crowd("category", 400, 12, 4, skill=0.6, spammers=0.25)


def accuracy(model, truth):
    return (model.labels_[truth.index] == truth).mean()


def test_attributes_are_shaped_like_crowd_kits(crowd):
    model = aw.DawidSkene().fit(crowd.frame)
    assert (model.labels_.name, model.labels_.index.name) == ("agg_label", "task")
    assert (model.skills_.name, model.skills_.index.name) == ("skill", "worker")
    assert (model.priors_.name, model.probas_.columns.name) == ("prior", "label")
    assert model.errors_.index.names == ["worker", "label"]
    assert model.errors_.shape == (12 * 3, 3)
    assert len(aw.DawidSkene(7, 0).fit(crowd.frame).loss_history_) == 7


def test_errors_are_by_given_label_with_a_column_for_the_truth(crowd):
    first, second = sorted(crowd.truth.unique())[:2]
    odd = pd.DataFrame(
        {"task": crowd.truth.index, "worker": "odd", "label": crowd.truth.replace(first, second).array}
    )
    errors = aw.DawidSkene().fit(pd.concat([crowd.frame, odd])).errors_.loc["odd"]
    assert errors.loc[second, first] > 0.85
    assert errors.loc[first, second] < 0.05


def test_it_beats_the_vote_finds_spammers_and_doubts_its_wrong_answers(crowd):
    model = aw.DawidSkene().fit(crowd.data)
    assert accuracy(model, crowd.truth) > accuracy(aw.MajorityVote().fit(crowd.data), crowd.truth) + 0.02
    assert set(crowd.habits[model.skills_.nsmallest(3).index]) == {"spammer"}
    confidence, right = model.tasks_["confidence"], model.labels_ == crowd.truth
    assert confidence[~right].median() < confidence[right].quantile(0.25)


def test_accuracy_and_calibration_on_the_public_sets(shared):
    accuracies, gaps = [], []
    for name in CLASS_SETS:
        model, gold = aw.DawidSkene().fit(load_table(name)), pd.Series(load_gold(name))
        assert (model.converged_, model.notes_) == (True, [])
        accuracies.append(accuracy(model, gold))
        gaps.append(abs(model.tasks_["confidence"][gold.index].mean() - accuracies[-1]))
    assert np.mean(accuracies) >= 0.82
    assert np.mean(gaps) < 0.07


@pytest.mark.parametrize("make", [aw.DawidSkene, aw.ClusteringDawidSkene])
@pytest.mark.parametrize("kind", ["category", "tags"])
def test_only_the_end_of_a_finished_fit_has_converged(make, kind):
    data = aw.simulate.crowd(kind, 60).data
    *early, last = (step.snapshot() for step in make().iter_fit(data))
    assert (last.converged_, last.notes_) == (True, [])
    assert {(model.converged_, *model.notes_) for model in early} == {(False,)}
    just_enough = make(n_iter=len(last.loss_history_)).fit(data)
    assert (just_enough.converged_, just_enough.notes_) == (True, [])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [aw.DawidSkene, aw.ClusteringDawidSkene])
@pytest.mark.parametrize(
    ("n_iter", "tol", "remedy"),
    [(0, 1e-5, "Raise n_iter"), (2, 1e-5, "Raise n_iter"), (60, 0, "tol above 0")],
)
def test_a_fit_that_n_iter_stops_says_so(crowd, make, n_iter, tol, remedy):
    model = make(n_iter=n_iter, tol=tol).fit(crowd.data)
    *_, last = model.iter_fit(crowd.data, crowd.truth[:1], previous=model)
    for stopped in model, last.snapshot():
        assert stopped.converged_ is False
        (note,) = stopped.notes_
        assert f"n_iter={n_iter}" in note
        assert remedy in note


def test_a_fit_of_many_classes_says_whether_it_converged():
    frame = pd.DataFrame({"task": np.arange(600) // 3, "worker": np.arange(600) % 7})
    frame["label"] = frame["task"] + (frame["worker"] == 0)
    stopped, finished = (aw.DawidSkene(n_iter).fit(frame) for n_iter in (1, 100))
    assert finished.beliefs_.candidates is not None
    assert (stopped.converged_, len(stopped.notes_)) == (False, 1)
    assert (finished.converged_, finished.notes_) == (True, [])


def test_the_vote_has_plain_shares_and_takes_skills():
    frame = pd.DataFrame({"task": [1, 1, 1, 2, 2], "worker": list("abcab"), "label": list("xxyyy")})
    model = aw.MajorityVote().fit(frame)
    np.testing.assert_allclose(model.probas_, [[2 / 3, 1 / 3], [0, 1]], atol=1e-9)
    assert model.skills_.tolist() == [1, 1, 0.0]
    skills = pd.Series({"a": 1, "b": 1, "c": 5}).rename_axis("worker")
    assert aw.MajorityVote().fit_predict(frame, skills).tolist() == ["y", "y"]
    assert aw.MajorityVote(0.1, "value").fit_predict(frame, skills={"c": 1}).tolist() == ["y", "y"]
    with pytest.raises(InputError, match="worker 'a', 'b'"):
        aw.MajorityVote().fit(frame, skills={"c": 1})
    with pytest.raises(InputError, match="task 2"):
        aw.MajorityVote(on_missing_skill="ignore").fit(frame, skills={"c": 1})


@pytest.mark.parametrize("strategy", ["addition", "assign"])
def test_initial_error_settles_whom_to_believe(strategy):
    rows = [(task, worker, (task + (worker == "b")) % 2) for task in range(10) for worker in "ab"]
    frame = pd.DataFrame(rows, columns=["task", "worker", "label"])
    index = pd.MultiIndex.from_product([["a", "b"], [0, 1]])
    history = pd.DataFrame([[1, 9], [9, 1], [9, 1], [1, 9]], index=index)
    model = aw.DawidSkene(initial_error_strategy=strategy)
    assert model.fit_predict(frame, initial_error=history).tolist() == [1, 0] * 5
    assert model.fit(frame).tasks_["tie"].all()
    with pytest.raises(InputError, match="initial_error_strategy"):
        aw.DawidSkene().fit(frame, initial_error=history)


def test_a_fit_from_assigned_errors_goes_on_until_it_converges(crowd):
    plain = aw.DawidSkene().fit(crowd.data)
    vague = 0.9 * plain.errors_ + 0.1 / 3
    assigned = aw.DawidSkene(initial_error_strategy="assign").fit(crowd.data, initial_error=vague)
    assert np.diff(assigned.loss_history_).min() > 0
    assert assigned.loss_history_[-1] == pytest.approx(plain.loss_history_[-1], abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "options"), [("category", {"n_classes": 2}), ("category", {}), ("tags", {})]
)
@pytest.mark.parametrize("make", [aw.DawidSkene, aw.ClusteringDawidSkene])
def test_a_few_marks_turn_a_wrong_majority_and_say_so(make, kind, options):
    crowd = aw.simulate.crowd(kind, 200, 20, 7, skill=0.85, colluders=0.6, **options)
    assert accuracy(make().fit(crowd.data), crowd.truth) < 0.5
    model = make().fit(crowd.data, crowd.truth[:10])
    assert accuracy(model, crowd.truth) > 0.9
    assert "opposite ways" in model.notes_[0]
    skills = model.skills_.groupby(crowd.habits).mean()
    assert skills["honest"] > skills["colluder"]


def test_gold_overrules_a_majority_that_agrees_on_arbitrary_answers():
    rng = np.random.default_rng(0)
    truth, shared_answer = rng.integers(4, size=(2, 300))
    honest = np.where(rng.random((3, 300)) < 0.85, truth, rng.integers(4, size=(3, 300)))
    labels = np.vstack([honest, np.tile(shared_answer, (5, 1))])
    worker, task = np.indices(labels.shape).reshape(2, -1)
    frame = pd.DataFrame({"task": task, "worker": worker, "label": labels.ravel()})
    assert (aw.DawidSkene().fit_predict(frame, dict(enumerate(truth[:8]))) == truth).mean() > 0.9


@pytest.mark.parametrize("habit", [{}, {"constant": 0.2}, {"spammers": 0.3}, {"colluders": 0.2}])
@pytest.mark.parametrize("seed", range(4))
def test_corrections_alone_do_not_upset_a_sound_crowd(habit, seed):
    crowd = aw.simulate.crowd("category", 500, 20, 5, skill=0.6, n_classes=2, random_state=seed, **habit)
    before = aw.DawidSkene().fit(crowd.data)
    corrections = crowd.truth[before.labels_ != crowd.truth][:12]
    rest = crowd.truth.drop(corrections.index)
    assert accuracy(aw.DawidSkene().fit(crowd.data, corrections), rest) > accuracy(before, rest) - 0.02


def test_gold_against_everyone_is_noted():
    crowd = aw.simulate.crowd("category", 60, skill=0.95, skill_spread=0, n_classes=2)
    first, second = crowd.truth.unique()
    model = aw.DawidSkene().fit(crowd.data, crowd.truth[:6].map({first: second, second: first}))
    assert "still follow the crowd" in model.notes_[0]


@pytest.mark.parametrize("make", [aw.MajorityVote, aw.DawidSkene, aw.ClusteringDawidSkene])
def test_tags_are_valid_and_keep_gold_tokens(make):
    crowd = aw.simulate.crowd("tags", 80, 8, 4, skill=0.4, spammers=0.3)
    one, two, three = crowd.truth.index[:3]
    model = make().fit(crowd.data, {(one, 2): "I-LOC", (two, 0): "B-NEW", three: crowd.truth[three]})
    assert all(repair(tags) == tags for tags in model.labels_)
    assert model.labels_[one][2][2:] == "LOC"
    assert model.labels_[two][0] == "B-NEW"
    assert model.labels_[three] == crowd.truth[three]
    assert model.tasks_["gold"][:3].tolist() == [False, False, True]
    assert model.probas_.loc[(one, 2), "I-LOC"] == 1


def test_a_gold_token_informs_its_neighbour():
    frame = pd.DataFrame(
        [
            (task, worker, ["B-PER", "I-PER", "O"] if task else ["O"] * 3)
            for task in range(9)
            for worker in "ab"
        ],
        columns=["task", "worker", "label"],
    )
    assert aw.DawidSkene().fit_predict(frame, {(0, 1): "I-PER"})[0] == ["B-PER", "I-PER", "O"]


def test_a_long_document_is_cut_without_breaking_an_entity():
    tags = ["O", "B-X", *["I-X"] * 5] * 400
    frame = pd.DataFrame({"task": [0, 0, 1, 1], "worker": list("abab"), "label": [tags, tags, ["O"], ["O"]]})
    model = aw.DawidSkene().fit(frame)
    assert model.items_.sequences.chains.opens.sum() > 4
    assert model.labels_[0] == tags


def test_other_kinds_are_whole_labels_with_a_note():
    crowd = aw.simulate.crowd("ranking", 20)
    model = aw.MajorityVote().fit(crowd.data)
    assert "treated as a class" in model.notes_[0]
    assert len(model.probas_) == 20
