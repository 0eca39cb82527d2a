import numpy as np
import pandas as pd
import pytest

import annowidgets as aw
from tests.models.points import points


def distances_to_others(crowd):
    layout = crowd.layout
    return [
        [
            np.linalg.norm(point - crowd.points[other])
            for other in np.flatnonzero(layout.task == task)
            if other != row
        ]
        for row, (task, point) in enumerate(zip(layout.task, crowd.points, strict=True))
    ]


def test_sad_is_equation_8():
    crowd = points(n_tasks=12)
    model = aw.SAD(kind="vector").fit(crowd.frame)
    assert model.annotations_["error"].tolist() == pytest.approx(np.mean(distances_to_others(crowd), axis=1))


@pytest.mark.parametrize("n_gold", [0, 4])
def test_bau_is_equation_9_with_gold_as_one_more_worker(n_gold):
    crowd = points(n_tasks=20)
    layout, by_worker = crowd.layout, {}
    for row, found in enumerate(distances_to_others(crowd)):
        by_worker.setdefault(layout.worker[row], []).extend(
            found + [crowd.errors[row]] * int(layout.task[row] < n_gold)
        )
    labels = aw.BAU(kind="vector").fit(crowd.frame, crowd.gold(n_gold)).annotations_.query("task >= @n_gold")
    assert labels["error"].tolist() == pytest.approx([np.mean(by_worker[w]) for w in labels["worker"]])


def test_random_user_is_fair_to_workers_however_often_they_answer():
    rows = [(task, worker, label) for task in range(1500) for worker, label in ["ax", "ay", "az", "bw"]]
    frame = pd.DataFrame(rows, columns=["task", "worker", "label"])
    first, second = (aw.RandomUser(random_state=seed).fit_predict(frame) for seed in (0, 1))
    assert (first == "w").mean() == pytest.approx(0.5, abs=0.05)
    assert (first != second).any()


def test_zencrowd_recovers_accuracies_and_beats_the_vote():
    rng, accuracy = np.random.default_rng(0), np.array([0.95, 0.9, 0.4, 0.4, 0.35])
    truth = rng.integers(4, size=600)
    given = np.where(rng.random((600, 5)) < accuracy, 0, rng.integers(1, 4, (600, 5))) + truth[:, None]
    frame = (
        pd.DataFrame(given % 4)
        .rename_axis("task")
        .reset_index()
        .melt("task", var_name="worker", value_name="label")
    )
    model = aw.ZenCrowd().fit(frame)
    assert model.skills_.tolist() == pytest.approx(accuracy, abs=0.06)
    assert (model.labels_ == truth).mean() > (aw.SAD().fit_predict(frame) == truth).mean() + 0.04
    assert (np.diff(model.loss_history_) < 1e-8).all()


def test_zencrowd_learns_from_gold():
    rows = [(task, worker, f"{worker} says {task}") for task in range(10) for worker in "ab"]
    frame = pd.DataFrame(rows, columns=["task", "worker", "label"])
    assert aw.ZenCrowd(kind="text").fit_predict(frame, {0: "b says 0", 1: "b says 1"})[9] == "b says 9"


def test_zencrowd_says_when_it_stops_at_its_limit():
    data = aw.simulate.crowd("category", n_tasks=40).data
    *early, last = (step.snapshot() for step in aw.ZenCrowd().iter_fit(data) if step.snapshot)
    assert (last.converged_, last.notes_) == (True, [])
    assert {(model.converged_, len(model.notes_)) for model in early} == {(False, 0)}
    assert aw.ZenCrowd(n_iter=len(last.loss_history_)).fit(data).converged_
    stopped = aw.ZenCrowd(n_iter=2).fit(data)
    assert not stopped.converged_
    assert "n_iter" in stopped.notes_[0]
    assert aw.SAD().fit(data).converged_
