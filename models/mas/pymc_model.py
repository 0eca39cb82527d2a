"""Multidimensional annotation scaling (Braylan and Lease 2020) as PyMC models.

Every array and size is a `pm.Data`, so one compiled function serves all data sets and settings.
"""

import threading
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.pytensorf import compile as compile_graph
from pymc.pytensorf import rewrite_pregrad
from pytensor.graph.replace import graph_replace

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.lbfgs import LogDensity
from annowidgets.models.mas.agreement_statistics import FLOOR
from annowidgets.models.mas.pymc_inputs import Problem

_VAGUE = 10.0
"""The prior scale of the means of log γ and log δ: flat in effect, but proper for the samplers."""


def build_model(problem: Problem) -> Any:
    """The `pm.Model`, with the problem's start as its initial point. Distances are in `statistics.unit`."""
    with pm.Model(model=None) as model:
        data = {name: pm.Data(name, value) for name, value in problem.data.items()}
        (_free if problem.form == "free" else _paper)(data, problem.start)
    return model


def _scales(data: dict[str, Any], start: dict[str, Any], mean_log_difficulty: Any) -> tuple[Any, Any, Any]:
    """Equation 6."""
    mean = pm.Normal("mean_log_error", 0, _VAGUE, initval=start["mean_log_error"])
    log_error = pm.Normal(
        "log_error", mean, data["worker_scale"], shape=(data["n_workers"],), initval=start["log_error"]
    )
    log_difficulty = pm.Normal(
        "log_difficulty",
        mean_log_difficulty,
        data["task_scale"],
        shape=(data["n_tasks"],),
        initval=start["log_difficulty"],
    )
    return mean, log_error, log_difficulty


def _free(data: dict[str, Any], start: dict[str, Any]) -> None:
    """Each point is normal around the truth, at the origin, with scale γδ."""
    _, log_error, log_difficulty = _scales(data, start, 0.0)
    points = pm.Flat("points", shape=(data["worker"].shape[0], data["n_dims"]), initval=start["points"])

    def around_truth(squared: Any, log_scale: Any, count: Any) -> Any:
        return -pt.sum(count * (log_scale + (squared + FLOOR) * pt.exp(-2 * log_scale) / 2))

    log_scale = log_error[data["worker"]] + log_difficulty[data["task"]]
    pm.Potential("labels", around_truth(pt.sum(pt.sqr(points), axis=1), log_scale, data["count"]))
    gold_scale = log_error[data["gold_worker"]] + log_difficulty[data["gold_task"]]
    pm.Potential("gold", around_truth(data["gold_squared"], gold_scale, data["gold_count"]))

    # A point estimate must pay for the centre's own variance, or the best worker's γ collapses to zero.
    precision = pt.inc_subtensor(
        (1 - data["has_centre"])[data["task"]], data["count"] * pt.exp(-2 * log_scale)
    )
    pm.Potential("centres", -pt.sum(data["has_centre"] * pt.log(precision)) / 2)
    pm.Normal("distances", _apart(points, data), data["noise"], observed=data["distance"])


def _paper(data: dict[str, Any], start: dict[str, Any]) -> None:
    """Equations 4 to 7: each point lies at radius γδ exactly."""
    mean_log_difficulty = pm.Normal("mean_log_difficulty", 0, _VAGUE, initval=start["mean_log_difficulty"])
    mean, log_error, log_difficulty = _scales(data, start, mean_log_difficulty)
    log_noise = pm.Normal("log_noise", 0, _VAGUE, initval=start["log_noise"])
    shape = (data["worker"].shape[0], data["n_dims"])
    directions = pm.Flat("directions", shape=shape, initval=start["directions"])
    squared = pt.sum(pt.sqr(directions), axis=1)
    # Their length means nothing, so a sampler needs something to hold it; any such prior leaves them uniform.
    pm.Potential("lengths", -data["sampled"] * pt.sum(squared) / 2)

    with_gold = pt.concatenate([log_error, [mean - 4 * data["worker_scale"]]])
    radius = pt.exp(with_gold[data["worker"]] + log_difficulty[data["task"]])
    points = directions * (radius / pt.sqrt(squared))[:, None]
    fit = pm.logp(pm.Normal.dist(_apart(points, data), pt.exp(log_noise)), data["distance"])
    pm.Potential("distances", pt.sum(data["vote"] * fit))


def _apart(points: Any, data: dict[str, Any]) -> Any:
    # The small constant keeps the gradient finite where two labels coincide.
    return pt.sqrt(pt.sum(pt.sqr(points[data["left"]] - points[data["right"]]), axis=1) + 1e-8)


class Density:
    """A form's log density and gradient, compiled. Data are arguments, so fits on any thread can share it."""

    def __init__(self, example: Problem) -> None:
        model = build_model(example)
        values = [model.rvs_to_values[model[name]] for name in example.start]
        shared = [model[name] for name in example.data]
        inputs = [variable.type(variable.name) for variable in shared]
        logp = graph_replace(model.logp(), dict(zip(shared, inputs, strict=True)), strict=False)
        logp = rewrite_pregrad(logp)
        gradient = pt.concatenate([part.ravel() for part in pytensor.grad(logp, values)])
        self._function = compile_graph(
            [*values, *inputs], [logp, gradient], mode="NUMBA", on_unused_input="ignore"
        )
        self._function.trust_input = True
        self._types = [variable.dtype for variable in inputs]
        self._lock = threading.Lock()
        # Numba compiles at the first call.
        self.bound_to(example)(example.flatten(example.start))

    def bound_to(self, problem: Problem) -> LogDensity:
        data = [np.array(a, dtype) for a, dtype in zip(problem.data.values(), self._types, strict=True)]

        def log_density(flat: FloatArray) -> tuple[float, FloatArray]:
            with self._lock:
                logp, gradient = self._function(*problem.split(flat).values(), *data)
            return float(logp), gradient

        return log_density
