"""Multidimensional annotation scaling (Braylan and Lease 2020) as PyMC models.

Every array and setting is a `pm.Data`, so one compiled function serves all data sets and settings.
"""

from typing import Any

import pymc as pm
import pytensor.tensor as pt

from annowidgets.models.mas.agreement_statistics import FLOOR
from annowidgets.models.mas.pymc_inputs import PyMCInputs

_VAGUE = 10.0
"""The prior scale of the means of log γ and log δ: flat in effect, but proper for the samplers."""


def build_model(inputs: PyMCInputs, rescale_centres: bool = False, **ids: Any) -> Any:
    """The `pm.Model`, with `inputs.start` as its initial point. `ids` name the "worker" and "task" axes.

    Its variables are in the unit of `inputs`; only `worker_error` is in the distance's own.
    """
    *_, points = inputs.start.values()
    numbers = {
        "worker": range(len(inputs.start["log_error"])),
        "task": range(len(inputs.start["log_difficulty"])),
        "label": inputs.rows,
        "dimension": range(points.shape[1]),
    }
    with pm.Model(coords=numbers | ids, model=None) as model:
        data = {name: pm.Data(f"{name}_data", value) for name, value in inputs.data.items()}
        if inputs.form == "free":
            _free(data, rescale_centres)
        else:
            _paper(data)
        # Only the product γδ is identified, so the tasks' mean is moved into γ.
        shift = model["log_difficulty"].mean()
        pm.Deterministic("worker_error", inputs.unit * pt.exp(model["log_error"] + shift), dims="worker")
        pm.Deterministic("task_difficulty", pt.exp(model["log_difficulty"] - shift), dims="task")
    for name, value in inputs.start.items():
        model.set_initval(model[name], value)
    return model


def _scales(data: dict[str, Any], mean_log_difficulty: Any) -> tuple[Any, Any, Any]:
    """Equation 6."""
    mean = pm.Normal("mean_log_error", 0, _VAGUE)
    log_error = pm.Normal("log_error", mean, data["worker_scale"], dims="worker")
    return mean, log_error, pm.Normal("log_difficulty", mean_log_difficulty, data["task_scale"], dims="task")


def _free(data: dict[str, Any], rescale_centres: bool) -> None:
    """Each point is normal around the truth, at the origin, with scale γδ."""
    _, log_error, log_difficulty = _scales(data, 0.0)
    points = pm.Flat("points", dims=("label", "dimension"))

    def around_truth(squared: Any, log_scale: Any, count: Any) -> Any:
        return -pt.sum(count * (log_scale + (squared + FLOOR) * pt.exp(-2 * log_scale) / 2))

    log_scale = log_error[data["worker"]] + log_difficulty[data["task"]]
    weight = data["count"] * pt.exp(-2 * log_scale)
    if rescale_centres:
        points = _with_rescaled_centres(points, weight, data["task"], log_difficulty.shape[0])
    pm.Potential("labels", around_truth(pt.sum(pt.sqr(points), axis=1), log_scale, data["count"]))
    gold_scale = log_error[data["gold_worker"]] + log_difficulty[data["gold_task"]]
    pm.Potential("gold", around_truth(data["gold_squared"], gold_scale, data["gold_count"]))

    # A point estimate must pay for the centre's own variance, or the best worker's γ collapses to zero.
    precision = pt.inc_subtensor((1 - data["has_centre"])[data["task"]], weight)
    pm.Potential("centres", -pt.sum(data["has_centre"] * pt.log(precision)) / 2)
    pm.Normal("distances", _apart(points, data), data["noise"], observed=data["distance"])


def _with_rescaled_centres(points: Any, weight: Any, task: Any, n_tasks: Any) -> Any:
    """A change of variables that keeps the posterior, but moves its mode away from γ = 0.

    Each task's weighted centre is scaled so that the free variable's deviation is 0.1, whatever γ and δ are.
    """
    precision = pt.inc_subtensor(pt.zeros(n_tasks)[task], weight)[task]
    share, scale = weight / precision, 10 / pt.sqrt(precision)
    centre = pt.inc_subtensor(pt.zeros((n_tasks, points.shape[1]))[task], share[:, None] * points)[task]
    pm.Potential("jacobian", points.shape[1] * pt.sum(share * pt.log(scale)))
    return points + (scale - 1)[:, None] * centre


def _paper(data: dict[str, Any]) -> None:
    """Equations 4 to 7: each point lies at radius γδ exactly."""
    mean, log_error, log_difficulty = _scales(data, pm.Normal("mean_log_difficulty", 0, _VAGUE))
    log_noise = pm.Normal("log_noise", 0, _VAGUE)
    directions = pm.Flat("directions", dims=("label", "dimension"))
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
