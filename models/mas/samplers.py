"""Posterior draws from a density that is already compiled, an iteration at a time.

`pm.sample` and `pm.fit` compile anew at each call and cannot be paused, so they are not used.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.lbfgs import LogDensity

_ADVI_ITERATIONS = 2000
_NUTS_STATS = {
    "diverging": "diverging",
    "energy": "energy",
    "model_logp": "lp",
    "depth": "tree_depth",
    "step_size": "step_size",
    "mean_tree_accept": "acceptance_rate",
}


@dataclass(frozen=True, eq=False)
class Draw:
    point: FloatArray | None
    """None while the sampler is still tuning."""
    loss: float | None
    stats: dict[str, float]


def nuts(
    log_density: LogDensity,
    start: FloatArray,
    widths: FloatArray,
    n_draws: int,
    n_chains: int,
    rng: np.random.Generator,
) -> Iterator[Draw]:
    """PyMC's sampler, one chain after another, each tuned for as many iterations as it draws."""
    import pymc as pm
    from pymc.step_methods.hmc.quadpotential import QuadPotentialDiagAdapt

    # All that PyMC's integrator reads of the function that it would otherwise compile.
    function = SimpleNamespace(
        _pytensor_function=log_density, _raveled_inputs=True, _extra_vars_shared={}, dtype="float64"
    )
    with pm.Model(model=None) as model:
        flat = pm.Flat("flat", shape=len(start))
    for chain_rng in rng.spawn(n_chains):
        point = {"flat": start + widths * chain_rng.normal(size=len(start))}
        sampler = pm.NUTS(
            [flat],
            model=model,
            logp_dlogp_func=function,
            initial_point=point,
            potential=QuadPotentialDiagAdapt(len(start), start.copy(), widths**2, 10, rng=chain_rng),
            max_treedepth=8,
            rng=chain_rng,
        )
        for iteration in range(2 * n_draws):
            if iteration == n_draws:
                sampler.stop_tuning()
            with np.errstate(over="ignore", invalid="ignore"):
                point, (stats,) = sampler.step(point)
            named = {name: stats[key] for key, name in _NUTS_STATS.items()}
            yield Draw(point["flat"] if iteration >= n_draws else None, -float(named["lp"]), named)


def advi(
    log_density: LogDensity, start: FloatArray, widths: FloatArray, n_draws: int, rng: np.random.Generator
) -> Iterator[Draw]:
    """Mean-field ADVI (Kucukelbir and others 2017) with Adam; the loss is minus the ELBO, from one sample."""
    # The means and log deviations, in widths from the start.
    guess = np.stack([np.zeros(len(start)), np.full(len(start), -1.0)])
    momentum, power = np.zeros_like(guess), np.zeros_like(guess)
    for iteration in range(1, _ADVI_ITERATIONS + 1):
        offset = np.exp(guess[1]) * rng.normal(size=len(start))
        value, gradient = log_density(start + widths * (guess[0] + offset))
        ascent = np.stack([widths * gradient, widths * gradient * offset + 1])
        momentum += 0.1 * (ascent - momentum)
        power += 0.01 * (ascent**2 - power)
        rate = 0.1 * (1.02 - iteration / _ADVI_ITERATIONS) / (1 - 0.9**iteration)
        guess += rate * momentum / (np.sqrt(power / (1 - 0.99**iteration)) + 1e-8)
        yield Draw(None, -value - float(guess[1].sum()), {})
    for _ in range(n_draws):
        yield Draw(start + widths * (guess[0] + np.exp(guess[1]) * rng.normal(size=len(start))), None, {})
