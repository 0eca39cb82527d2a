"""The E and M steps of MAS's free form, which need no coordinates.

A label lies at a normal offset from the truth, with variance γ²δ²: its worker's times its task's.
Both have log-normal priors. Everything here is in the survey's unit.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import wrightomega

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.sums import Sums
from annowidgets.models.mas.agreement_statistics import FLOOR, Survey
from annowidgets.models.mas.disagreement import Disagreement, Evidence


@dataclass(frozen=True, eq=False)
class GoldTerms:
    """How the labels of gold tasks enter the likelihood."""

    weight: float
    """How many ordinary labels each counts for."""
    level: float
    """Their mean squared distance from gold."""
    count: FloatArray
    """By worker: how many there are."""


@dataclass(frozen=True, eq=False)
class Parameters:
    survey: Survey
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
class Located:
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


def log_variance_mode(squares: FloatArray, count: FloatArray, mean: float, scale: float) -> FloatArray:
    """The likeliest log variance of `count` normal errors, given the prior scale of their log deviation."""
    prior = 4 * scale**2
    least = mean - count * prior / 2
    return least + wrightomega(np.log(np.maximum(squares, 1e-300) * (prior / 2)) - least)


def gold_squares(part: Evidence, survey: Survey, gold: GoldTerms) -> FloatArray:
    """For each of `part.gold_rows`, its squared distance from gold, brought to the level of the crowd's.

    Gold often lies farther from the labels than their own centre does. Taken as it is, it would count
    against whoever happened to label the gold tasks.
    """
    marked = part.gold_part
    seen = marked.seen
    squares = np.round(marked.to_gold / survey.unit, 6) ** 2 + FLOOR
    level = np.where(seen.n_voters > 1, survey.of(seen).level, survey.level)
    crowd = seen.n_voters * level + 2 * survey.level
    own = seen.by_task(seen.layout.vote * squares) + 2 * gold.level
    return squares * (crowd / own)[seen.layout.task]


def around_centre(
    seen: Disagreement, survey: Survey, weights: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """By label, the squared distance from the weighted centre and the share in it; by task, the weight."""
    task, total = seen.layout.task, seen.by_task(weights)
    share = weights / total[task]
    pull = survey.of(seen).pull(share)
    return np.maximum(pull - (seen.by_task(share * pull) / 2)[task], 0), share, total


def locate(part: Evidence, parameters: Parameters) -> Located:
    """Takes each task's truth to be the centre of its labels, weighted by 1/γ²."""
    seen, survey = part.seen, parameters.survey
    task, scaled = seen.layout.task, survey.of(seen)
    precision = np.exp(-parameters.log_variance)[seen.layout.worker]
    squared, share, total = around_centre(seen, survey, scaled.vote * precision)
    count, estimated = scaled.vote * (seen.n_peers > 0), seen.n_voters > 1
    if parameters.gold is not None:
        rows = part.gold_rows
        squared[rows] = gold_squares(part, survey, parameters.gold)
        count[rows], share[rows] = parameters.gold.weight * seen.layout.vote[rows], 0
        estimated &= ~part.has_gold
        total[part.has_gold] = np.inf

    # Estimating the centre uses up one degree of freedom, and its own variance adds to every error.
    squares = seen.by_task(count * precision * (squared + FLOOR))
    freedom = np.maximum(seen.by_task(count) - estimated, 0)
    logs = log_variance_mode(squares, freedom, 0, parameters.task_scale)
    variance = np.exp(logs)
    loss = (squares / variance + freedom * logs + (logs / parameters.task_scale) ** 2 / 4).sum()
    loss += np.log(total[estimated]).sum()
    return Located(squared + (variance / total)[task], count, share, variance, float(loss) / 2)


def add_up(part: Evidence, parameters: Parameters, located: Located | None = None) -> WorkerSums:
    """The E step. `located` stands in for the closed form where PyMC has placed the labels."""
    seen, located = part.seen, located or locate(part, parameters)
    layout, count = seen.layout, located.count
    relative = (located.squared + FLOOR) / located.task_variance[layout.task]
    surprise = relative * np.exp(-parameters.log_variance)[layout.worker] - 1
    informed = seen.by_task(count) > 0
    own_share = seen.with_repeats(located.share)
    return WorkerSums(
        squares=seen.by_worker(count * relative),
        count=seen.by_worker(count),
        information=seen.by_worker(np.minimum(count, layout.vote) * (1 - own_share) ** 2),
        scatter=float((np.minimum(count, layout.vote) * surprise**2).sum()),
        task_logs=float(np.log(located.task_variance[informed]).sum()),
        n_tasks=float(informed.sum()),
        loss=located.loss,
    )


def update(parameters: Parameters, sums: WorkerSums) -> Parameters:
    """The M step."""
    logs = log_variance_mode(sums.squares, sums.count, parameters.mean, parameters.worker_scale)
    if not (known := sums.count > 0).any():
        return parameters
    # The likelihood sees only γδ, so the tasks' mean can move to the workers at once instead of creeping.
    logs += sums.task_logs / sums.n_tasks
    mean = float(logs[known].mean())
    return replace(parameters, log_variance=np.where(known, logs, mean), mean=mean)


def loss_of(parameters: Parameters, sums: WorkerSums) -> float:
    """The negative log posterior, up to a constant."""
    logs = parameters.log_variance
    prior = ((logs - parameters.mean) / parameters.worker_scale) ** 2 / 4
    return sums.loss + float((sums.count * logs + prior).sum()) / 2
