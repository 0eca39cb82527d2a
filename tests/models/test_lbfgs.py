import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

from annowidgets.models.core.lbfgs import maximise


def test_it_climbs_to_the_top_of_a_curved_valley():
    path = list(maximise(lambda x: (-rosen(x), -rosen_der(x)), np.full(6, -0.5), np.ones(6), 500, 1e-14, 5))
    assert path[-1][0] == pytest.approx(1, abs=1e-4)
    assert (np.diff([value for _, value, _ in path]) > 0).all()
    assert [converged for *_, converged in path] == [False] * (len(path) - 1) + [True]


def test_neither_the_limit_nor_a_broken_start_counts_as_converged():
    path = list(maximise(lambda x: (-rosen(x), -rosen_der(x)), np.full(6, -0.5), np.ones(6), 3, 1e-14, 5))
    assert [converged for *_, converged in path] == [False] * 4
    ((_, _, converged),) = maximise(lambda x: (np.nan, x * np.nan), np.zeros(1), np.ones(1), 3, 0, 5)
    assert not converged


def test_widths_make_a_badly_scaled_problem_easy():
    widths = np.logspace(-3, 3, 50)
    path = list(
        maximise(lambda x: (-((x / widths) ** 2).sum() / 2, -x / widths**2), 3 * widths, widths, 5, 0, 5)
    )
    assert path[-1][0] / widths == pytest.approx(0, abs=1e-6)


def test_it_backs_away_from_values_that_are_not_finite():
    def walled(x):
        return (np.nan, x * np.nan) if x[0] > 0.2 else (-((x[0] - 0.1) ** 2), -2 * (x - 0.1))

    *_, (top, _, _) = maximise(walled, np.zeros(1), np.full(1, 50.0), 50, 1e-12, 3)
    assert top == pytest.approx(0.1)
