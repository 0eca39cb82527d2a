import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import annowidgets as aw
from annowidgets.models.mas import compiling, pymc_inputs, samplers
from tests.models.points import points

pytestmark = pytest.mark.pymc


def fit(crowd, n_gold=0, **settings):
    return aw.MAS(kind="vector", **settings).fit(crowd.frame, crowd.gold(n_gold))


@pytest.mark.parametrize("n_gold", [0, 6])
def test_map_meets_em_when_the_points_must_fit_the_distances(monkeypatch, n_gold):
    monkeypatch.setattr(pymc_inputs, "NOISE", 0.01)
    by_map, by_em = fit(points(), n_gold), fit(points(), n_gold, inference="em")
    assert (by_map.inference_, by_em.inference_) == ("map", "em")
    assert by_map.worker_error_ == pytest.approx(by_em.worker_error_, rel=0.03)
    assert by_map.estimates_.error == pytest.approx(by_em.estimates_.error, rel=0.03)


def test_the_embedding_decides_the_result():
    crowd = points(n_dims=8)
    full, flat = fit(crowd), fit(crowd, n_dims=1)
    assert (np.diff(full.loss_history_) < 0).all()
    assert flat.loss_history_[-1] > full.loss_history_[-1] + 100
    assert (flat.estimates_.answer_row != full.estimates_.answer_row).any()
    assert crowd.mean_error(full) < crowd.mean_error(aw.SAD(kind="vector").fit(crowd.frame))


def test_gold_turns_a_colluding_majority():
    crowd = points(per_task=7, colluders=7)
    turned = fit(crowd, 4)
    assert crowd.mean_error(turned, skip=4) < crowd.mean_error(fit(crowd), skip=4) / 2
    assert "opposite ways" in turned.notes_[0]


def test_the_printed_model_picks_each_tasks_best_worker():
    crowd = points()
    model = fit(crowd, form="paper")
    labels = model.annotations_.join(model.workers_["worker_error"], on="worker")
    assert labels.groupby("task")["worker_error"].idxmin().tolist() == model.estimates_.answer_row.tolist()
    assert np.corrcoef(model.worker_error_, crowd.worker_error)[0, 1] > 0.9
    assert len(model.loss_history_) <= 1501


def test_the_exposed_model_is_equations_4_to_7():
    crowd = points(n_tasks=4, n_workers=4, per_task=3)
    model = fit(crowd, 1, form="paper", n_dims=3, worker_scale=0.5, task_scale=2.0)
    layout, pymc_model, unit = crowd.layout, model.pymc_model_, model.distance_unit_
    at = {variable.name: value for variable, value in pymc_model.rvs_to_initial_values.items()}
    log_error = np.append(at["log_error"], at["mean_log_error"] - 4 * 0.5)
    task, worker, labels = [*layout.task, 0], [*layout.worker, 4], [*crowd.points, crowd.truth[0]]
    x = at["directions"] / np.linalg.norm(at["directions"], axis=1, keepdims=True)
    x *= np.exp(log_error[worker] + at["log_difficulty"][task])[:, None]
    plain = sum(
        norm.logpdf(
            np.linalg.norm(labels[u] - labels[v]) / unit, np.linalg.norm(x[u] - x[v]), np.exp(at["log_noise"])
        )
        for u in range(13)
        for v in range(u)
        if task[u] == task[v]
    )
    plain += norm.logpdf(at["log_error"], at["mean_log_error"], 0.5).sum()
    plain += norm.logpdf(at["log_difficulty"], at["mean_log_difficulty"], 2.0).sum()
    plain += norm.logpdf([at["mean_log_error"], at["mean_log_difficulty"], at["log_noise"]], 0, 10).sum()
    assert pymc_model.compile_logp(mode="FAST_COMPILE")(at) == pytest.approx(plain, rel=1e-4)
    assert -model.loss_history_[0] == pytest.approx(plain, rel=1e-4)


@pytest.mark.parametrize("form", ["free", "paper"])
@pytest.mark.parametrize("inference", ["advi", "nuts"])
def test_posteriors_come_as_arviz_data(form, inference):
    crowd = points(n_tasks=20, n_workers=5, per_task=4, n_dims=8)
    model = fit(crowd, 1, form=form, inference=inference, n_draws=30)
    errors = model.posterior_.posterior["worker_error"]
    assert dict(errors.sizes) == {"chain": 2 if inference == "nuts" else 1, "draw": 30, "worker": 5}
    assert np.corrcoef(errors.mean(["chain", "draw"]), crowd.worker_error)[0, 1] > 0.8
    assert (model.workers_.eval("skill_high - skill_low") > 0).all()
    assert np.isfinite(list(model.diagnostics_.values())).all()
    if inference == "nuts":
        assert model.posterior_.sample_stats["diverging"].sum() == model.diagnostics_["divergences"]
        assert "has not settled" in model.notes_[0]


@pytest.mark.parametrize("method", ["advi", "nuts"])
def test_samplers_recover_a_normal_and_repeat_with_a_seed(method):
    mean, deviation = np.array([1.0, -2.0]), np.array([0.5, 2.0])

    def draws():
        arguments = [lambda x: (-(((x - mean) / deviation) ** 2).sum() / 2, (mean - x) / deviation**2)]
        arguments += [np.zeros(2), np.ones(2), 500, *[1] * (method == "nuts"), np.random.default_rng(0)]
        return np.array(
            [draw.point for draw in getattr(samplers, method)(*arguments) if draw.point is not None]
        )

    found = draws()
    assert (found.mean(0) - mean) / deviation == pytest.approx(0, abs=0.25)
    assert found.std(0) == pytest.approx(deviation, rel=0.2)
    assert np.array_equal(found, draws())


def test_other_data_settings_gold_and_cancelled_fits_never_compile_again(monkeypatch):
    model = fit(points())
    monkeypatch.setattr("pytensor.link.numba.linker.NumbaLinker.make_all", None)
    monkeypatch.setattr(compiling, "_build", None)
    threads = set(threading.enumerate())
    steps = aw.MAS().iter_fit(model.data_, points().gold(1), previous=model)
    stages = [next(steps).stage]
    while stages[-1] != "map":
        stages.append(next(steps).stage)
    steps.close()
    assert set(stages[:-1]) == {"em"}
    assert set(threading.enumerate()) <= threads
    assert fit(points(n_tasks=7, per_task=3), 7, n_dims=2, worker_scale=0.3).inference_ == "map"
    assert fit(points(n_tasks=7), inference="advi").inference_ == "advi"


def test_fits_on_several_threads_do_not_mix():
    crowds = [points(n_tasks=20 + 5 * seed, seed=seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(fit, crowds))
    for crowd, model in zip(crowds, together, strict=True):
        pd.testing.assert_frame_equal(model.tasks_, fit(crowd).tasks_, check_exact=True)


def test_a_failed_compile_is_raised_and_then_tried_again(monkeypatch):
    fit(points())
    density = compiling._densities["free"].result()
    monkeypatch.setattr(compiling, "_densities", {})
    monkeypatch.setattr(compiling, "_build", lambda example: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        fit(points())
    monkeypatch.setattr(compiling, "_build", lambda example: density)
    assert fit(points()).inference_ == "map"


LEAVES_WHILE_COMPILING = """
import sys
import annowidgets as aw

data = aw.simulate.crowd("vector", n_tasks=10).data
steps = aw.MAS().iter_fit(data)
stages = [next(steps).stage]
while stages[-1] != "compiling":
    stages.append(next(steps).stage)
assert "em" in stages and "pymc" not in sys.modules
while "pytensor.link.numba.dispatch" not in sys.modules:
    assert next(steps).stage == "compiling"
steps.close()
print(len(aw.MAS(inference="em").fit_predict(data)))
"""


def test_em_comes_first_and_the_process_may_end_while_compiling():
    done = subprocess.run(
        [sys.executable, "-c", LEAVES_WHILE_COMPILING], capture_output=True, text=True, timeout=200
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "10\n", "")
