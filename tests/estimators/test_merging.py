import pickle

import numpy as np
import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.estimators.merging import contributions
from annowidgets.kinds import Spans
from benchmarks.shared import load_table, set_folder
from tests.kinds.strategies import LABELS


def fitted(data, gold=None, merge=True, **options):
    return aw.MAS(inference="em", merge=merge, **options).fit(data, gold)


def mean_error(model, crowd):
    return np.mean([crowd.data.kind_spec.distance(model.labels_[t], true) for t, true in crowd.truth.items()])


@pytest.fixture(scope="module")
def crowd():
    return aw.simulate.crowd("spans", n_tasks=60)


@pytest.mark.parametrize("kind", ["vector", "text", "ranking", "boxes"])
def test_merging_beats_picking_on_simulated_crowds(kind):
    crowd = aw.simulate.crowd(kind, n_tasks=80)
    assert mean_error(fitted(crowd.data), crowd) < mean_error(fitted(crowd.data, merge=False), crowd)


@pytest.mark.parametrize("kind", LABELS)
def test_answers_ignore_the_rows_order_and_say_who_gave_them(kind):
    frame = aw.simulate.crowd(kind, n_tasks=25).frame
    model = fitted(frame, kind=kind)
    pd.testing.assert_series_equal(model.labels_, fitted(frame.iloc[::-1], kind=kind).labels_)
    coded, estimates = model.data_.coded, model.estimates_
    for task, (answer, row) in enumerate(zip(estimates.answer, estimates.answer_row, strict=True)):
        assert coded.distinct[coded.label[row]] == answer if row >= 0 else answer not in coded.labels_of(task)


@pytest.mark.parametrize(("name", "least"), [("pico", 0.70), ("boxes", 0.72), ("rankings", 0.42)])
def test_real_sets(yardstick, name, least):
    assert yardstick.score(set_folder(name), fitted(load_table(name)).labels_.to_dict()) >= least


def test_free_translations_keep_their_picks(shared):
    frame = load_table("jaen_t1")
    model = fitted(frame)
    assert model.labels_.equals(fitted(frame, merge=False).labels_)
    assert "their own words" in model.notes_[-1]


def test_a_distance_that_merging_does_not_suit_keeps_the_picks():
    rng = np.random.default_rng(0)
    task, worker = np.divmod(np.arange(500), 5)
    label = task + np.where(rng.random(500) < 0.3, rng.random(500), 0)
    frame = pd.DataFrame({"task": task, "worker": worker, "label": label})
    model = fitted(frame, kind="vector", distance=lambda a, b: float(a != b))
    assert "held-out" in model.notes_[-1]
    assert "cannot be merged" in fitted(frame, distance=lambda a, b: abs(a - b)).notes_[-1]


def test_gold_is_kept_and_a_refit_merges_only_what_changed(crowd, monkeypatch):
    gold, merged, merge = {crowd.truth.index[0]: [[0, 1]]}, [], Spans.merge
    monkeypatch.setattr(Spans, "merge", lambda self, ballot: merged.append(1) or merge(self, ballot))
    model, cold = pickle.loads(pickle.dumps(fitted(crowd.data))), fitted(crowd.data, gold)
    for most in len(merged), 0:
        merged.clear()
        model = list(model.iter_fit(model.data_, gold, previous=model))[-1].snapshot()
        assert len(merged) <= most
        pd.testing.assert_series_equal(model.labels_, cold.labels_)
    assert model.labels_.iloc[0] == [[0, 1]]


def test_repeats_share_one_vote():
    rows = [(task, worker, label) for task in range(4) for worker, label in [("a", 0.0), *[("b", 8.0)] * 5]]
    assert fitted(pd.DataFrame(rows, columns=["task", "worker", "label"]), kind="vector").labels_[
        0
    ] == pytest.approx(4)


def test_contributions(crowd):
    model, task = fitted(crowd.data), crowd.truth.index[0]
    table = contributions(model, task)
    assert sorted(table["worker"]) == sorted(crowd.frame.loc[crowd.frame["task"] == task, "worker"])
    assert table["weight"].sum() == pytest.approx(1)
    assert table["contribution"].str.contains("spans").all()
    with pytest.raises(aw.InputError, match="no task 'absent'"):
        contributions(model, "absent")
