"""Hands the models to PyMC: a density compiled once for MAP, `pm.sample` for NUTS and `pm.fit` for ADVI.

The last two compile at each call, and call `report` after each iteration.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.pytensorf import rewrite_pregrad
from pymc.step_methods.hmc.quadpotential import QuadPotentialDiagAdapt
from pytensor.graph.replace import graph_replace

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.lbfgs import LogDensity
from annowidgets.models.core.locks import fork_safe_lock
from annowidgets.models.mas.inference import Solution
from annowidgets.models.mas.pymc_inputs import PyMCInputs
from annowidgets.models.mas.pymc_model import build_model

N_CHAINS = 2
ADVI_ITERATIONS = 2000

_ADVI_RATE = 0.03
_NUTS_STATS = ("diverging", "energy", "lp", "tree_depth", "step_size", "acceptance_rate")

# `pm.fit` has no quiet mode. This drops only what it logs from our own threads.
logging.getLogger("pymc.variational.inference").addFilter(lambda log: log.threadName != "annowidgets PyMC")


class CompiledDensity:
    """A form's log density and gradient, compiled. Data are arguments, so fits on any thread can share it."""

    def __init__(self, example: PyMCInputs) -> None:
        model = build_model(example)
        values = [model.rvs_to_values[model[name]] for name in example.start]
        shared = [model[f"{name}_data"] for name in example.data]
        data = [variable.type(variable.name) for variable in shared]
        logp = graph_replace(model.logp(), dict(zip(shared, data, strict=True)), strict=False)
        logp = rewrite_pregrad(logp)
        gradient = pt.concatenate([part.ravel() for part in pytensor.grad(logp, values)])
        self._function = pm.compile(
            [*values, *data], [logp, gradient], mode="NUMBA", on_unused_input="ignore"
        )
        self._function.trust_input = True
        self._types, self._lock = [variable.dtype for variable in data], fork_safe_lock()
        # Numba compiles at the first call.
        self.bound_to(example)(example.flatten(example.start))

    def bound_to(self, inputs: PyMCInputs) -> LogDensity:
        data = [np.array(a, dtype) for a, dtype in zip(inputs.data.values(), self._types, strict=True)]

        def log_density(flat: FloatArray) -> tuple[float, FloatArray]:
            with self._lock:
                logp, gradient = self._function(*inputs.split(flat).values(), *data)
            return float(logp), gradient

        return log_density


def nuts(inputs: PyMCInputs, n_draws: int, rng: np.random.Generator, report: Callable[..., None]) -> Solution:
    """One chain after another, each tuned for as many iterations as it draws."""
    model, inputs = _in_model_order(inputs)
    start, widths = inputs.flatten(inputs.start), inputs.flatten(inputs.widths)
    *scales, points = inputs.start
    with model, np.errstate(over="ignore", invalid="ignore"):
        pm.Deterministic("squared", (model[points] ** 2).sum(axis=1))
        step = pm.NUTS(
            potential=QuadPotentialDiagAdapt(len(start), start, widths**2, 10),
            max_treedepth=8,
            initial_point=inputs.start,
            compile_kwargs={"mode": "NUMBA"},
        )
        trace = pm.sample(
            n_draws,
            tune=n_draws,
            chains=N_CHAINS,
            cores=1,
            blas_cores=None,
            step=step,
            initvals=[inputs.split(rng.normal(start, widths)) for _ in range(N_CHAINS)],
            var_names=[*scales, "squared"],
            random_seed=rng,
            callback=report,
            quiet=True,
            compute_convergence_checks=False,
        )
    draws = {name: trace.posterior[name].to_numpy() for name in (*scales, "squared")}
    stats = {name: trace.sample_stats[name].to_numpy() for name in _NUTS_STATS}
    return _solution(draws, draws.pop("squared").mean((0, 1)), -stats["lp"].ravel(), stats)


def advi(inputs: PyMCInputs, n_draws: int, rng: np.random.Generator, report: Callable[..., None]) -> Solution:
    """Mean-field ADVI (Kucukelbir and others 2017) by Adam, at a rate that falls in a line to nearly 0."""
    model, inputs = _in_model_order(inputs)
    *scales, points = inputs.start
    rate, widths = pytensor.shared(_ADVI_RATE), inputs.split(inputs.flatten(inputs.widths))
    fitted = pm.fit(
        ADVI_ITERATIONS,
        model=model,
        random_seed=int(rng.integers(2**30)),
        start_sigma={name: width.ravel() / np.e for name, width in widths.items()},
        obj_optimizer=pm.adam(learning_rate=rate, beta2=0.99),
        callbacks=[report, lambda _, __, done: rate.set_value(_ADVI_RATE * (1.02 - done / ADVI_ITERATIONS))],
        progressbar=False,
        compile_kwargs={"mode": "NUMBA"},
    )
    # The approximation is independent normals, so drawing from it needs no further compilation.
    mean, deviation = (inputs.split(part.eval(mode="FAST_COMPILE")) for part in (fitted.mean, fitted.std))
    draws = {
        name: rng.normal(mean[name], deviation[name], (1, n_draws, *mean[name].shape)) for name in scales
    }
    return _solution(draws, (mean[points] ** 2 + deviation[points] ** 2).sum(1), fitted.hist, {})


def _in_model_order(inputs: PyMCInputs) -> tuple[Any, PyMCInputs]:
    """The model, and inputs that flatten the variables in the order that PyMC does."""
    model = build_model(inputs)
    return model, replace(inputs, start={rv.name: inputs.start[rv.name] for rv in model.free_RVs})


def _solution(draws: dict[str, Any], squared: FloatArray, losses: FloatArray, stats: Any) -> Solution:
    means = {name: values.mean((0, 1)) for name, values in draws.items()}
    return Solution(means | {"squared": squared}, tuple(losses.tolist()), draws, stats)
