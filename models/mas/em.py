"""The E and M steps of MAS's free form, which need no coordinates.

A label lies at a normal offset from the truth, with variance γ²δ²: its worker's times its task's.
Both have log-normal priors. Everything here is in multiples of `AgreementStatistics.unit`.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import wrightomega

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.sums import Sums
from annowidgets.models.mas.agreement_statistics import FLOOR, AgreementStatistics
from annowidgets.models.mas.evidence import Evidence

_LEAST_SCALE = 1e-3
"""Stands in for a prior scale of 0."""


@dataclass(frozen=True, eq=False)
class GoldTerms:
    """How the labels of gold tasks enter the likelihood."""

    weights: FloatArray
    """By origin: how many ordinary labels each counts for."""
    level: float
    """Their mean squared distance from gold."""
    count: FloatArray
    """By worker: how many there are."""


@dataclass(frozen=True, eq=False)
class MASParameters:
    statistics: AgreementStatistics
    worker_scale: float
    """Φ: the prior standard deviation of log γ."""
    task_scale: float
    """Ψ: that of log δ."""
    log_variance: FloatArray
    """By worker: log γ²."""
    mean: float = 0.0
    """The prior mean of `log_variance`."""
    gold: GoldTerms | None = None
    """None ignores any gold."""


@dataclass(frozen=True, eq=False)
class LabelRadii:
    """Where the labels lie around the truth."""

    squared: FloatArray
    """By label: its expected squared distance from the truth."""
    count: FloatArray
    """By label: how much it counts as evidence about its worker."""
    share: FloatArray
    """By label: its part in placing the truth. A label says little about a truth that it placed itself."""
    task_variance: FloatArray
    """By task: δ²."""
    loss: float


@dataclass(frozen=True, eq=False)
class WorkerSums(Sums):
    squares: FloatArray
    """By worker: squared errors over the task's variance."""
    count: FloatArray
    information: FloatArray
    scatter: float
    """The squared deviations of the squared errors from their expectation, relative to it."""
    task_logs: float
    n_tasks: float
    loss: float


def equal_workers(statistics: AgreementStatistics, worker: float, task: float | None) -> MASParameters:
    """Where EM starts, given Φ and Ψ. Without a Ψ, the data's estimate is used."""
    task = max(statistics.task_scale if task is None else task, _LEAST_SCALE)
    return MASParameters(statistics, max(worker, _LEAST_SCALE), task, np.zeros(len(statistics.dissent)))


def log_variance_mode(squares: FloatArray, count: FloatArray, mean: float, scale: float) -> FloatArray:
    """The likeliest log variance of `count` normal errors, given the prior scale of their log deviation."""
    prior = 4 * scale**2
    least = mean - count * prior / 2
    return least + wrightomega(np.log(np.maximum(squares, 1e-300) * (prior / 2)) - least)


def gold_squares(part: Evidence, statistics: AgreementStatistics, gold: GoldTerms) -> FloatArray:
    """For each of `part.gold_rows`, its squared distance from gold, brought to the level of the crowd's.

    Gold often lies farther from the labels than their own centre does. Taken as it is, it would count
    against whoever happened to label the gold tasks.
    """
    marked, layout = part.gold_part, part.gold_part.layout
    squares = statistics.in_units(marked.to_gold) ** 2 + FLOOR
    if (prior := statistics.tuning.level_prior_labels) is None:
        return squares
    level = np.where(layout.n_voters > 1, statistics.of(marked).level, statistics.level)
    crowd = layout.n_voters * level + prior * statistics.level
    own = layout.by_task(layout.vote * squares) + prior * gold.level
    return squares * (crowd / own)[layout.task]


def around_centre(
    part: Evidence, statistics: AgreementStatistics, weights: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """By label, the squared distance from the weighted centre and the share in it; by task, the weight."""
    layout, task, total = part.layout, part.layout.task, part.layout.by_task(weights)
    share = weights / total[task]
    pull = statistics.of(part).pull(share)
    return np.maximum(pull - (layout.by_task(share * pull) / 2)[task], 0), share, total


def label_radii(part: Evidence, parameters: MASParameters) -> LabelRadii:
    """Takes each task's truth to be the centre of its labels, weighted by 1/γ²."""
    layout, statistics = part.layout, parameters.statistics
    task, scaled = layout.task, statistics.of(part)
    precision = np.exp(-parameters.log_variance)[layout.worker]
    squared, share, total = around_centre(part, statistics, scaled.vote * precision)
    count, estimated = scaled.vote * (layout.n_peers > 0), layout.n_voters > 1
    if parameters.gold is not None:
        rows = part.gold_rows
        squared[rows] = gold_squares(part, statistics, parameters.gold)
        count[rows], share[rows] = parameters.gold.weights[part.origin[task[rows]]] * layout.vote[rows], 0
        estimated &= ~part.has_gold
        total[part.has_gold] = np.inf

    # Estimating the centre uses up one degree of freedom, and its own variance adds to every error.
    squares = layout.by_task(count * precision * (squared + FLOOR))
    freedom = np.maximum(layout.by_task(count) - estimated, 0)
    logs = log_variance_mode(squares, freedom, 0, parameters.task_scale)
    variance = np.exp(logs)
    loss = (squares / variance + freedom * logs + (logs / parameters.task_scale) ** 2 / 4).sum()
    loss += np.log(total[estimated]).sum()
    return LabelRadii(squared + (variance / total)[task], count, share, variance, float(loss) / 2)


def worker_sums(part: Evidence, parameters: MASParameters, radii: LabelRadii | None = None) -> WorkerSums:
    """The E step. `radii` stands in for the closed form where PyMC has placed the labels."""
    layout, radii = part.layout, radii or label_radii(part, parameters)
    count = radii.count
    relative = (radii.squared + FLOOR) / radii.task_variance[layout.task]
    surprise = relative * np.exp(-parameters.log_variance)[layout.worker] - 1
    informed = layout.by_task(count) > 0
    own_share = layout.with_repeats(radii.share)
    return WorkerSums(
        squares=layout.by_worker(count * relative),
        count=layout.by_worker(count),
        information=layout.by_worker(np.minimum(count, layout.vote) * (1 - own_share) ** 2),
        scatter=float((np.minimum(count, layout.vote) * surprise**2).sum()),
        task_logs=float(np.log(radii.task_variance[informed]).sum()),
        n_tasks=float(informed.sum()),
        loss=radii.loss,
    )


def update(parameters: MASParameters, sums: WorkerSums) -> MASParameters:
    """The M step."""
    logs = log_variance_mode(sums.squares, sums.count, parameters.mean, parameters.worker_scale)
    if not (known := sums.count > 0).any():
        return parameters
    # The likelihood sees only γδ, so the tasks' mean can move to the workers at once instead of creeping.
    logs += sums.task_logs / sums.n_tasks
    mean = float(logs[known].mean())
    return replace(parameters, log_variance=np.where(known, logs, mean), mean=mean)


def loss_of(parameters: MASParameters, sums: WorkerSums) -> float:
    """The negative log posterior, up to a constant."""
    logs = parameters.log_variance
    prior = ((logs - parameters.mean) / parameters.worker_scale) ** 2 / 4
    return sums.loss + float((sums.count * logs + prior).sum()) / 2
