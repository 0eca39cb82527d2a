"""Fits a compiled PyMC model by MAP, ADVI or NUTS, and scores the labels from the result."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.lbfgs import LogDensity, maximise
from annowidgets.models.mas import closed_form, samplers
from annowidgets.models.mas.confidence import ConfidenceLine
from annowidgets.models.mas.em import worker_sums
from annowidgets.models.mas.evidence import Evidence
from annowidgets.models.mas.pymc_inputs import Problem, free_solution
from annowidgets.models.mas.scores import Z_90, LabelScores, Skills

N_CHAINS = 2
MOST_ITERATIONS = 1500

_POINTS = ("points", "directions")
_TIE_TOLERANCE = 1e-3
"""About the precision to which the optimiser places a point."""


@dataclass(frozen=True, eq=False)
class Solution:
    values: dict[str, FloatArray]
    """Each variable's mode or posterior mean; in place of the points, their `squared` norms."""
    loss_history: tuple[float, ...]
    draws: dict[str, FloatArray] = field(default_factory=dict)
    """Chains × draws of every variable but the points, which are many and have no axes to compare."""
    stats: dict[str, FloatArray] = field(default_factory=dict)
    """The sampler's, chains × draws."""


Moment = Callable[[], Solution] | None
"""Builds the solution so far, if there is a new one."""


def find_mode(problem: Problem, log_density: LogDensity) -> Iterator[Moment]:
    losses: list[float] = []

    def solution(point: FloatArray, n_steps: int) -> Solution:
        return Solution(_summary(problem, point), tuple(losses[:n_steps]))

    for point, value in _climb(problem, log_density):
        losses.append(-value)
        yield partial(solution, point, len(losses))


def sample(
    problem: Problem, log_density: LogDensity, method: str, n_draws: int, rng: np.random.Generator
) -> Iterator[Moment]:
    """`method` is "advi" or "nuts". Only the last moment has a solution."""
    start, widths = problem.flatten(problem.start), problem.flatten(problem.widths)
    if method == "nuts":
        n_chains, run = N_CHAINS, samplers.nuts(log_density, start, widths, n_draws, N_CHAINS, rng)
    else:
        n_chains, run = 1, samplers.advi(log_density, start, widths, n_draws, rng)
    losses, kept, stats, squared = [], [], [], np.zeros(())
    for draw in run:
        if draw.loss is not None:
            losses.append(draw.loss)
        if draw.point is not None:
            values = _summary(problem, draw.point)
            squared = squared + values.pop("squared")
            kept.append(values)
            stats.append(draw.stats)
        yield None
    draws = _stacked(kept, n_chains)
    means = {name: values.mean((0, 1)) for name, values in draws.items()} | {"squared": squared / len(kept)}
    yield partial(Solution, means, tuple(losses), draws, _stacked(stats, n_chains))


def score_solution(
    part: Evidence, fit: closed_form.Fit, calibration: ConfidenceLine, problem: Problem, solution: Solution
) -> tuple[LabelScores, Skills, FloatArray]:
    """Also each worker's γ. `fit` is EM's, which brings the blend and gold's verdict on agreement."""
    values, draws = solution.values, solution.draws.get("log_error")
    if draws is not None:
        draws = np.concatenate(list(draws))
    if problem.form == "paper":
        return _score_paper(part, fit, calibration, values, draws)
    parameters, radii = free_solution(part, problem, fit.parameters, values)
    fit = replace(fit, parameters=parameters, sums=worker_sums(part, parameters, radii))
    scores = replace(closed_form.score(part, fit, calibration, radii), tolerance=_TIE_TOLERANCE)
    return scores, closed_form.worker_skills(fit, draws), closed_form.worker_errors(fit, values["log_error"])


def _score_paper(
    part: Evidence,
    fit: closed_form.Fit,
    calibration: ConfidenceLine,
    values: dict[str, FloatArray],
    draws: FloatArray | None,
) -> tuple[LabelScores, Skills, FloatArray]:
    """Equations 2 and 3. The printed model has no confidence or intervals, so EM's stand in."""
    layout, statistics = part.layout, fit.statistics
    worker_error = np.exp(values["log_error"] + values["log_difficulty"].mean())
    difficulty = np.exp(values["log_difficulty"] + values["log_error"].mean())
    error = (
        np.exp(values["log_error"][layout.worker] + values["log_difficulty"][layout.task]) * statistics.unit
    )
    error[part.gold_rows] = part.gold_part.to_gold
    scores = LabelScores(
        error=error,
        confidence=closed_form.score(part, fit, calibration).confidence,
        weights=layout.vote * (worker_error**-2)[layout.worker],
        difficulty=difficulty * statistics.loss_a_unit,
    )
    if draws is None:
        deviation = closed_form.log_error_deviation(fit)
    else:
        # Only γδ is identified, so each draw is taken relative to its own mean.
        deviation = (draws - draws.mean(1, keepdims=True)).std(0)
    factor = np.exp(Z_90 * deviation)
    return (
        scores,
        closed_form.skills_from(statistics, worker_error, worker_error / factor, worker_error * factor),
        worker_error,
    )


def _climb(problem: Problem, log_density: LogDensity) -> Iterator[tuple[FloatArray, float]]:
    start, n_pairs = problem.flatten(problem.start), len(problem.data["left"])
    if problem.form == "free":
        widths = problem.flatten(problem.widths)
        return maximise(log_density, start, widths, MOST_ITERATIONS, 3e-6 * (n_pairs + 1), patience=5)
    # Run to its very end, the printed model inflates every radius to fit the distances a little better,
    # and γ loses its meaning. It stops when the gains turn small.
    return maximise(log_density, start, np.ones(len(start)), MOST_ITERATIONS, 1.5e-3 * n_pairs, patience=50)


def _summary(problem: Problem, point: FloatArray) -> dict[str, FloatArray]:
    values = problem.split(point)
    (points,) = (values.pop(name) for name in _POINTS if name in values)
    return {name: value.copy() for name, value in values.items()} | {"squared": (points**2).sum(1)}


def _stacked(draws: list[dict[str, Any]], n_chains: int) -> dict[str, FloatArray]:
    stacks = {name: np.array([draw[name] for draw in draws]) for name in draws[0]}
    return {name: stack.reshape(n_chains, -1, *stack.shape[1:]) for name, stack in stacks.items()}
