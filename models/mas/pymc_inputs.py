"""The arrays that the PyMC models are given, and where their fit starts. Nothing here imports PyMC."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.models.core.layout import Layout
from annowidgets.models.mas.agreement_statistics import FLOOR
from annowidgets.models.mas.baselines import best_available_user
from annowidgets.models.mas.em import LabelRadii, MASParameters, gold_squares, label_radii
from annowidgets.models.mas.evidence import Evidence

NOISE = 0.15
"""In the free form, σ as a share of the task's typical distance. Left free, it would collapse to zero
wherever a task's labels fit into K dimensions exactly."""


@dataclass(frozen=True, eq=False)
class PyMCInputs:
    form: str
    data: dict[str, Any]
    """The value of each `pm.Data`."""
    start: dict[str, FloatArray]
    """The value of each free variable. The points come last."""
    widths: dict[str, FloatArray | float]
    """Roughly, each variable's posterior standard deviation; optimisers and samplers move in these steps."""
    rows: IntArray
    """The label that each point stands for. The paper form's gold is numbered on from the last label."""
    unit: float
    """What a distance of 1 here is in the distance's own unit."""

    def flatten(self, values: dict[str, Any]) -> FloatArray:
        return np.concatenate(
            [np.broadcast_to(values[n], np.shape(v)).ravel() for n, v in self.start.items()]
        )

    def split(self, flat: FloatArray) -> dict[str, FloatArray]:
        return {name: flat[where].reshape(shape) for name, where, shape in self._places}

    @cached_property
    def _places(self) -> list[tuple[str, slice, tuple[int, ...]]]:
        ends = np.cumsum([value.size for value in self.start.values()]).tolist()
        return [
            (name, slice(end - value.size, end), value.shape)
            for (name, value), end in zip(self.start.items(), ends, strict=True)
        ]


def free_inputs(part: Evidence, parameters: MASParameters, n_dims: int, sampled: bool) -> PyMCInputs:
    """Starts from EM's parameters. Only tasks with several workers and no gold get points."""
    whole, statistics, radii = part.layout, parameters.statistics, label_radii(part, parameters)
    has_points = (whole.n_voters > 1) & ~part.has_gold
    placed, rows = part.only(has_points), np.flatnonzero(has_points[whole.task])
    layout, scaled, gold_rows = placed.layout, statistics.of(placed), part.gold_rows
    left, right = layout.pairs
    noise = NOISE * np.sqrt(2 * scaled.level + 0.1)[layout.task[left]]
    noise /= np.sqrt(layout.vote[left] * layout.vote[right])
    # A point estimate counts one degree of freedom a label, as EM does; a posterior has all K.
    freedom = n_dims if sampled else 1
    count = freedom * radii.count
    data: dict[str, Any] = {
        "worker_scale": float(parameters.worker_scale),
        "task_scale": float(parameters.task_scale),
        "worker": layout.worker,
        "task": whole.task[rows],
        "count": count[rows],
        "left": left,
        "right": right,
        "distance": scaled.pairs,
        "noise": noise,
        "gold_worker": whole.worker[gold_rows],
        "gold_task": whole.task[gold_rows],
        "gold_count": count[gold_rows],
        "gold_squared": gold_squares(part, statistics, parameters.gold) if parameters.gold else np.zeros(0),
        "has_centre": np.bincount(whole.task[rows], minlength=whole.n_tasks).clip(max=1) * float(not sampled),
    }
    points = _coordinates(layout, scaled.pairs, n_dims)
    points -= np.add.reduceat(points * radii.share[rows, None], layout.starts[:-1])[layout.task]
    start = {
        "mean_log_error": np.array(parameters.mean / 2),
        "log_error": parameters.log_variance / 2,
        "log_difficulty": np.log(radii.task_variance) / 2,
        "points": points,
    }
    variance = np.exp(parameters.log_variance)[whole.worker] * radii.task_variance[whole.task]
    stiffness = layout.over_pairs(noise**-2) / 3 + (count / variance)[rows]
    widths: dict[str, FloatArray | float] = {
        "mean_log_error": parameters.worker_scale / whole.n_workers**0.5,
        "log_error": (2 * part.layout.by_worker(count) + parameters.worker_scale**-2) ** -0.5,
        "log_difficulty": (2 * part.layout.by_task(count) + parameters.task_scale**-2) ** -0.5,
        "points": stiffness[:, None] ** -0.5,
    }
    return PyMCInputs("free", data, start, widths, rows, statistics.unit)


def free_solution(
    part: Evidence, inputs: PyMCInputs, parameters: MASParameters, values: dict[str, FloatArray]
) -> tuple[MASParameters, LabelRadii]:
    """PyMC's values in EM's terms. `values["squared"]` is each point's squared norm."""
    mean = 2 * float(values["mean_log_error"])
    parameters = replace(parameters, log_variance=2 * values["log_error"], mean=mean)
    layout, radii = part.layout, label_radii(part, parameters)
    task_variance, rows = np.exp(2 * values["log_difficulty"]), inputs.rows
    task, precision = layout.task[rows], np.exp(-parameters.log_variance)[layout.worker[rows]]
    total = np.bincount(task, radii.count[rows] * precision, layout.n_tasks)
    squared = radii.squared.copy()
    squared[rows] = values["squared"] + (inputs.data["has_centre"] * task_variance)[task] / total[task]
    return parameters, replace(radii, squared=squared, task_variance=task_variance)


def paper_inputs(
    part: Evidence,
    parameters: MASParameters,
    n_dims: int,
    sampled: bool,
    rng: np.random.Generator,
) -> PyMCInputs:
    """Gold is one more worker. γ starts at BAU's average distance, the rest at random as in Stan."""
    layout, unit = part.layout, parameters.statistics.unit
    marked, gold_rows = part.gold_part, part.gold_rows
    left = np.concatenate([layout.pairs[0], gold_rows])
    right = np.concatenate([layout.pairs[1], layout.n_labels + marked.layout.task])
    gold_tasks = np.flatnonzero(part.has_gold)
    vote = np.concatenate([layout.pair_vote, layout.vote[gold_rows]])
    data: dict[str, Any] = {
        "worker_scale": float(parameters.worker_scale),
        "task_scale": float(parameters.task_scale),
        "worker": np.concatenate([layout.worker, np.full(len(gold_tasks), layout.n_workers)]),
        "task": np.concatenate([layout.task, gold_tasks]),
        "left": left,
        "right": right,
        "distance": np.round(np.concatenate([part.pairs, marked.to_gold]) / unit, 6),
        "vote": vote,
        "sampled": np.array(float(sampled)),
    }
    mean_error, mean_difficulty, log_noise = rng.uniform(-2, 2, 3)
    average_distance = np.empty(layout.n_workers)
    average_distance[layout.worker] = best_available_user(part, parameters.statistics).error
    log_error = np.log(np.round(average_distance / unit, 6) + FLOOR)
    log_difficulty = rng.uniform(-2, 2, layout.n_tasks)
    if sampled:
        # A random start is too far out for a sampler's tuning.
        mean_error, mean_difficulty, log_noise = parameters.mean / 2, 0.0, -1.0
        log_error = parameters.log_variance / 2
        log_difficulty = np.log(label_radii(part, parameters).task_variance) / 2
    start = {
        "mean_log_error": np.array(mean_error),
        "mean_log_difficulty": np.array(mean_difficulty),
        "log_noise": np.array(log_noise),
        "log_error": log_error,
        "log_difficulty": log_difficulty,
        "directions": rng.uniform(-2, 2, (len(data["task"]), n_dims)),
    }
    count = layout.over_pairs(layout.pair_vote)
    widths: dict[str, FloatArray | float] = {
        "mean_log_error": parameters.worker_scale / layout.n_workers**0.5,
        "mean_log_difficulty": parameters.task_scale / layout.n_tasks**0.5,
        "log_noise": (2 * vote.sum() + 1) ** -0.5,
        "log_error": (4 * layout.by_worker(count) + parameters.worker_scale**-2) ** -0.5,
        "log_difficulty": (4 * layout.by_task(count) + parameters.task_scale**-2) ** -0.5,
        "directions": 0.3,
    }
    return PyMCInputs("paper", data, start, widths, np.arange(len(data["task"])), unit)


def _coordinates(layout: Layout, distances: FloatArray, n_dims: int) -> FloatArray:
    """Classical scaling of each task, all tasks of one size at once."""
    points, sizes = np.zeros((layout.n_labels, n_dims)), np.diff(layout.starts)
    for size in np.unique(sizes).tolist():
        tasks, (above, below) = np.flatnonzero(sizes == size), np.triu_indices(size, 1)
        gram = np.zeros((len(tasks), size, size))
        squares = distances[layout.pair_starts[tasks, None] + np.arange(len(above))] ** 2
        gram[:, above, below] = gram[:, below, above] = -squares / 2
        gram -= gram.mean(1, keepdims=True)
        gram -= gram.mean(2, keepdims=True)
        values, vectors = np.linalg.eigh(gram)
        axes = (vectors * np.sqrt(np.maximum(values, 0))[:, None])[..., ::-1][..., :n_dims]
        points[layout.starts[tasks, None] + np.arange(size), :size] = axes
    return points
