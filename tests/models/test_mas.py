from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from annowidgets.models.core.sums import total_of
from annowidgets.models.mas import closed_form
from annowidgets.models.mas.agreement_statistics import agreement_statistics
from annowidgets.models.mas.blend import _held_out_regression, _record
from annowidgets.models.mas.em import label_radii, log_variance_mode
from annowidgets.models.mas.tuning import MASTuning
from tests.models.points import points


def fits(*partitions):
    total = total_of(*partitions)
    has_gold = any(part.has_gold.any() for part in partitions)
    return list(
        closed_form.fit_em(
            total, closed_form.start(total, agreement_statistics(total, None, False, MASTuning())), has_gold
        )
    )


@pytest.mark.parametrize(("squares", "count"), [(0.01, 1), (5, 3), (4000, 900), (1e-9, 50), (0, 0)])
def test_variance_mode_equals_a_numerical_search(squares, count):
    def loss(z):
        return (count * z + squares * np.exp(-z)) / 2 + ((z - 0.4) / 2 / 0.7) ** 2 / 2

    found = log_variance_mode(np.array([squares]), np.array([count]), 0.4, 0.7)
    assert found == pytest.approx(minimize_scalar(loss, bounds=(-60, 20)).x, abs=1e-4)


def test_radii_from_distances_equal_radii_from_coordinates():
    crowd = points()
    fit, layout = fits(crowd.evidence())[-1], crowd.layout
    radii = label_radii(crowd.evidence(), fit.parameters)
    for task in range(layout.n_tasks):
        rows = layout.rows(task)
        own, weights = (
            crowd.points[rows] / fit.statistics.unit,
            np.exp(-fit.parameters.log_variance[layout.worker[rows]]),
        )
        plain = ((own - np.average(own, axis=0, weights=weights)) ** 2).sum(1)
        plain += radii.task_variance[task] / weights.sum()
        assert radii.squared[rows] == pytest.approx(plain, abs=1e-4)


def test_held_out_regression_equals_leaving_each_label_out():
    crowd = points(n_tasks=8)
    part, layout = crowd.evidence(), crowd.layout
    fit = fits(part)[-1]
    radii, scaled = label_radii(part, fit.parameters), crowd.points / fit.statistics.unit
    log_record, products = _record(part, fit.parameters, fit.sums, radii), np.zeros((3, 3))
    for held in range(layout.n_labels):
        others = [row for row in np.flatnonzero(layout.task == layout.task[held]) if row != held]
        weights = np.exp(-fit.parameters.log_variance[layout.worker[others]])
        variance = radii.task_variance[layout.task[held]]
        squared = ((scaled[others] - np.average(scaled[others], axis=0, weights=weights)) ** 2).sum(1)
        columns = [
            np.sqrt(squared + variance / weights.sum()),
            np.sqrt(np.exp(log_record[others]) * variance),
            np.linalg.norm(scaled[others] - scaled[held], axis=1),
        ]
        products += (
            np.cov(columns, bias=True) * len(others) * np.exp(-2 * (log_record[held] - fit.parameters.mean))
        )
    fast = _held_out_regression(part, fit.parameters, fit.sums)
    assert fast.gram == pytest.approx(products[:2, :2], rel=1e-4)
    assert fast.moments == pytest.approx(products[:2, 2], rel=1e-4)


@pytest.mark.parametrize("n_gold", [0, 10])
@pytest.mark.parametrize("seed", range(4))
def test_the_loss_never_rises(seed, n_gold):
    history = fits(points(seed=seed).evidence(n_gold))[-1].loss_history
    assert len(history) > 1
    assert (np.diff(history) < 1e-6).all()


@pytest.mark.parametrize("colluders", [0, 7])
def test_partitions_give_the_result_of_the_whole(colluders):
    whole = points(colluders=colluders).evidence(n_gold=8)
    parts = [whole.only(np.digitize(np.arange(60), [3, 30]) == at) for at in range(3)]
    results = []
    for partitions in ([whole], parts):
        fit = fits(*partitions)[-1]
        scores = [
            closed_form.score(part, fit, closed_form.calibration_of(total_of(*partitions), fit))
            for part in partitions
        ]
        results.append(
            np.concatenate(
                [
                    *(s.error for s in scores),
                    *(s.confidence for s in scores),
                    closed_form.worker_skills(fit).low,
                ]
            )
        )
    assert results[1] == pytest.approx(results[0], rel=1e-6)


@pytest.mark.parametrize("n_gold", [0, 5])
def test_a_fit_resumed_from_any_moment_ends_the_same(n_gold):
    part = points().evidence(n_gold)
    *moments, last = fits(part)
    for moment in moments:
        *_, resumed = closed_form.fit_em(total_of(part), moment, bool(n_gold))
        assert np.array_equal(resumed.parameters.log_variance, last.parameters.log_variance)
        assert resumed.record_share == last.record_share


def test_intervals_hold_about_nine_in_ten_true_errors():
    held = []
    for seed in range(15):
        crowd = points(n_workers=20, seed=seed)
        fit = fits(crowd.evidence())[-1]
        miss = np.log(closed_form.worker_errors(fit) / crowd.worker_error)
        held += list(np.abs(miss - miss.mean()) < 1.645 * closed_form.log_error_deviation(fit))
    assert 0.82 < np.mean(held) < 0.98


def test_the_record_counts_for_more_where_workers_are_steady():
    crowd = points(n_tasks=600, n_dims=3)
    truth, radius = crowd.truth[crowd.layout.task], crowd.worker_error[crowd.layout.worker]
    steady = replace(crowd, points=truth + (crowd.points - truth) * (radius / crowd.errors)[:, None])
    assert fits(steady.evidence())[-1].record_share > fits(crowd.evidence())[-1].record_share + 0.2
