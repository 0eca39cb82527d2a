import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.data.gold import Gold
from annowidgets.estimators import mas
from annowidgets.models.core.sums import total_of
from annowidgets.models.mas.closed_form import fit_em
from benchmarks.shared import load_gold, load_table, set_folder
from tests.models.points import points


def em(**settings):
    return aw.MAS(kind="vector", inference="em", **settings)


def test_it_finds_the_good_workers_and_beats_the_baselines():
    crowd = points(n_tasks=300)
    model = em().fit(crowd.frame)
    assert np.corrcoef(model.workers_["worker_error"], crowd.worker_error)[0, 1] > 0.97
    assert model.skills_.corr(pd.Series(-crowd.worker_error), method="spearman") > 0.9
    assert np.corrcoef(model.annotations_["error"], crowd.errors)[0, 1] > 0.9
    for baseline in (aw.SAD, aw.BAU, aw.RandomUser):
        assert crowd.mean_error(model) < crowd.mean_error(baseline(kind="vector").fit(crowd.frame))


def test_difficulty_and_confidence_follow_the_true_errors():
    crowd = points(n_tasks=300)
    model = em().fit(crowd.frame)
    by_task = np.bincount(crowd.layout.task, crowd.errors / crowd.worker_error[crowd.layout.worker])
    assert np.corrcoef(model.tasks_["difficulty"], by_task)[0, 1] > 0.7
    loss, expected = (
        crowd.errors[model.estimates_.answer_row] / model.distance_scale_,
        1 - model.tasks_["confidence"],
    )
    assert np.corrcoef(expected, loss)[0, 1] > 0.6
    assert expected.mean() == pytest.approx(loss.mean(), rel=0.25)


def test_gold_corrects_confidence_for_an_error_that_all_share():
    crowd = points(n_tasks=150)
    crowd.truth += 2
    blind, taught = em().fit(crowd.frame), em().fit(crowd.frame, crowd.gold(40))
    score = 1 - crowd.mean_error(taught, skip=40) / taught.distance_scale_
    misses = [abs(model.tasks_["confidence"][40:].mean() - score) for model in (blind, taught)]
    assert misses[1] < misses[0] / 2


def test_confirming_a_few_answers_does_not_make_all_seem_right():
    crowd = aw.simulate.crowd("text")
    model = aw.MAS(inference="em").fit(crowd.data)
    doubtful = model.tasks_["confidence"].nsmallest(3).index
    confirmed = aw.MAS(inference="em").fit(crowd.data, model.labels_[doubtful])
    losses = [(1 - m.tasks_["confidence"].drop(doubtful)).mean() for m in (model, confirmed)]
    assert losses[0] * 0.4 < losses[1] < losses[0]


@pytest.mark.parametrize("seed", range(4))
def test_a_few_marks_turn_a_colluding_majority(seed):
    crowd = points(per_task=7, colluders=7, seed=seed)
    misled, turned = em().fit(crowd.frame), em().fit(crowd.frame, crowd.gold(4))
    assert crowd.mean_error(turned, skip=4) < crowd.mean_error(misled, skip=4) / 2
    assert misled.skills_.idxmax() < 7 <= turned.skills_.idxmax()
    assert not misled.notes_
    assert "Gold and agreement point opposite ways" in turned.notes_[0]


@pytest.mark.parametrize("seed", range(4))
def test_gold_does_no_harm_to_a_sound_crowd(seed):
    crowd = points(n_tasks=200, seed=seed)
    blind, taught = em().fit(crowd.frame), em().fit(crowd.frame, crowd.gold(20))
    assert crowd.mean_error(taught, skip=20) < crowd.mean_error(blind, skip=20) * 1.02
    assert not taught.notes_


def test_no_single_mark_overturns_the_crowd():
    crowd = points(per_task=9)
    model = em().fit(crowd.frame)
    for task, labels in list(model.annotations_.groupby("task"))[:15]:
        contrary = em().fit(model.data_, {task: labels["label"][labels["error"].idxmax()]})
        assert (contrary.estimates_.answer_row != model.estimates_.answer_row).mean() < 0.2


def test_one_mark_cannot_overrule_agreement_however_many_workers_it_has():
    crowd = points(n_tasks=10, n_workers=200, per_task=200)
    model = em().fit(crowd.frame)
    layout, distances = model.data_.coded.layout, model.distances_
    error = model.estimates_.error[layout.rows(0)]
    opposite = np.full(layout.n_labels, np.nan)
    opposite[layout.rows(0)] = 100 * (error.max() - error)
    total = total_of(replace(distances.evidence(Gold()), to_gold=opposite))
    *_, fit = fit_em(total, model.fit_, True)
    assert fit.gold_trust.n_misses == 1
    assert not fit.gold_trust.overturns


@pytest.mark.parametrize("seed", range(5))
def test_five_typical_marks_overturn_the_noisy_parses(yardstick, seed):
    gold = pd.Series(load_gold("parses_noisy")).sample(5, random_state=seed)
    model = aw.MAS(inference="em").fit(load_table("parses_noisy"), gold)
    assert "opposite ways" in model.notes_[0]
    assert yardstick.score(set_folder("parses_noisy"), model.labels_.to_dict(), skip=set(gold.index)) > 0.8


def test_what_refits_share_is_not_pickled():
    model = em(merge=True).fit(points().frame)
    assert b"Evidence" not in pickle.dumps(model)
    assert b"Merger" not in pickle.dumps(model)


def test_gold_decides_between_two_workers():
    crowd = points(n_workers=2, per_task=2)
    mine = crowd.layout.worker == 1
    crowd.points[mine] = crowd.truth
    assert em().fit(crowd.frame).tasks_["tie"].all()
    assert crowd.mean_error(em().fit(crowd.frame, crowd.gold(3))) == 0


def test_a_refit_ends_exactly_where_a_cold_fit_does_and_computes_only_new_distances():
    crowd, calls = points(colluders=7), []

    def distance(a, b):
        calls.append(1)
        return float(np.linalg.norm(np.subtract(a, b)))

    model = em(distance=distance).fit(crowd.frame, crowd.gold(6))
    for n_gold, n_calls in [(7, 2 * 5), (2, 0), (0, 0)]:
        calls.clear()
        *_, last = em(distance=distance).iter_fit(model.data_, crowd.gold(n_gold), previous=model)
        model = last.snapshot()
        assert len(calls) == n_calls
        cold = em(distance=distance).fit(crowd.frame, crowd.gold(n_gold))
        pd.testing.assert_frame_equal(model.tasks_, cold.tasks_, check_exact=True)


def test_a_previous_fit_with_other_settings_lends_nothing_wrong():
    frame = points().frame
    changed = em(worker_scale=0.05).fit(frame).set_params(worker_scale=1.0)
    by_first = em(distance=lambda a, b: abs(a[0] - b[0])).fit(frame)
    for previous in (changed, by_first, aw.SAD(kind="vector").fit(frame)):
        *_, last = em().iter_fit(previous.data_, previous=previous)
        pd.testing.assert_series_equal(last.snapshot().skills_, em().fit(frame).skills_)


def test_every_iteration_has_its_own_snapshot():
    model = em()
    steps = [step for step in model.iter_fit(points().frame) if step.stage == "em"]
    assert [len(step.snapshot().loss_history_) for step in steps[:3]] == [1, 2, 3]
    assert "estimates_" not in vars(model)


@pytest.mark.parametrize("n_gold", [0, 5])
def test_only_a_fit_that_has_settled_has_converged(n_gold, monkeypatch):
    crowd = points()
    *early, last = (s.snapshot() for s in em().iter_fit(crowd.frame, crowd.gold(n_gold)) if s.snapshot)
    assert (last.converged_, last.notes_) == (True, [])
    assert {(model.converged_, len(model.notes_)) for model in early} == {(False, 0)}
    monkeypatch.setattr("annowidgets.models.mas.closed_form._MOST_ITERATIONS", 3)
    stopped = em().fit(crowd.frame, crowd.gold(n_gold))
    assert not stopped.converged_
    assert "limit of iterations" in stopped.notes_[0]


def test_the_prior_scales_hold_workers_and_tasks_together():
    frame = points().frame
    usual = em().fit(frame)
    assert em(worker_scale=0).fit(frame).skills_.std() < usual.skills_.std() / 100
    assert em(task_scale=0).fit(frame).tasks_["difficulty"].std() < usual.tasks_["difficulty"].std() / 100


def test_merging_beats_picking_and_leaves_gold_alone():
    crowd = points(n_tasks=150)
    merged = em(merge=True).fit(crowd.frame, crowd.gold(2))
    assert crowd.mean_error(merged, skip=2) < crowd.mean_error(em().fit(crowd.frame), skip=2)
    assert merged.labels_[:2].to_dict() == crowd.gold(2)


def test_auto_stops_after_em_on_large_data(monkeypatch):
    monkeypatch.setattr(mas, "MOST_PAIRS_FOR_MAP", 100)
    assert aw.MAS(kind="vector").fit(points().frame).inference_ == "em"


@pytest.mark.parametrize(
    "setting",
    [
        {"form": "fre"},
        {"inference": "mcmc"},
        {"merge": "no"},
        {"n_dims": 0},
        {"n_draws": 2.5},
        {"worker_scale": -1},
        {"task_scale": float("nan")},
        {"random_state": "seed"},
        {"form": "paper"},
    ],
)
def test_bad_settings_are_refused_by_name(setting):
    with pytest.raises(aw.InputError, match=next(iter(setting))):
        em().set_params(**setting).fit(points().frame)


def test_results_that_do_not_exist_say_what_to_do():
    with pytest.raises(aw.AnnoError, match="call fit"):
        _ = em().workers_
    with pytest.raises(aw.AnnoError, match="inference='advi' or 'nuts'"):
        _ = em().fit(points().frame).posterior_
