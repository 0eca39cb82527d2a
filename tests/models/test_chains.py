from itertools import pairwise, product

import numpy as np
import pytest

from annowidgets.models.classes.chains import Chains

SIZES = [2, 5, 1, 4]
STARTS = np.cumsum([0, *SIZES])
# O, B, I: an I needs a B or an I before it.
ALLOWED = np.array([[1, 1, 0], [1, 1, 1], [1, 1, 1], [1, 1, 0]], dtype=bool)
CHAINS = Chains(np.isin(np.arange(STARTS[-1]), STARTS), ALLOWED)


def all_paths(likelihood, transitions):
    for path in product(range(3), repeat=len(likelihood)):
        steps = np.prod([transitions[a, b] for a, b in pairwise((3, *path))])
        yield path, steps * likelihood[np.arange(len(path)), path].prod()


@pytest.mark.parametrize("seed", range(3))
def test_forward_backward_equals_a_sum_over_all_paths(seed):
    rng = np.random.default_rng(seed)
    likelihood, transitions = rng.random((STARTS[-1], 3)), CHAINS.transitions(rng.random((4, 3)) * 9)
    marginals, steps, log_likelihood = np.zeros_like(likelihood), np.zeros((4, 3)), 0.0
    for start, end in pairwise(STARTS):
        paths = dict(all_paths(likelihood[start:end], transitions))
        total = sum(paths.values())
        log_likelihood += np.log(total)
        for path, weight in paths.items():
            marginals[np.arange(start, end), path] += weight / total
            np.add.at(steps, ((3, *path[:-1]), path), weight / total)
    for fast, slow in zip(
        CHAINS.posterior(likelihood, transitions), (marginals, steps, log_likelihood), strict=True
    ):
        np.testing.assert_allclose(fast, slow)


@pytest.mark.parametrize("seed", range(10))
def test_the_answer_is_the_best_allowed_path(seed):
    probability = np.random.default_rng(seed).dirichlet([1, 1, 2], STARTS[-1])
    expected = []
    for start, end in pairwise(STARTS):
        expected += max(all_paths(probability[start:end], ALLOWED), key=lambda pair: pair[1])[0]
    assert CHAINS.best_valid(probability).tolist() == expected
