"""Multidimensional annotation scaling in closed form, from sums over partitions to scores.

A fit has two stages: agreement alone, then gold. The first never changes while gold is being marked,
so a refit reuses it and ends exactly where a cold fit would.

    *_, fit = fit_em(total, start(total, agreement_statistics(total, ceiling, is_score, tuning)), has_gold)
    scores = score(partition, fit, calibration_of(total, fit))
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.sums import Total
from annowidgets.models.mas.agreement_statistics import FLOOR, AgreementStatistics
from annowidgets.models.mas.blend import blended_error, learn_record_share
from annowidgets.models.mas.confidence import (
    ConfidenceLine,
    LossSums,
    expected_loss,
    fit_confidence_line,
    loss_sums,
)
from annowidgets.models.mas.em import (
    LabelRadii,
    MASParameters,
    WorkerSums,
    label_radii,
    loss_of,
    update,
    worker_sums,
)
from annowidgets.models.mas.evidence import Evidence
from annowidgets.models.mas.gold_trust import GoldSums, MASGoldTrust, compare_with_gold, estimate_gold_trust
from annowidgets.models.mas.scores import Z_90, LabelScores, Skills, as_score

LEAST_SCALE = 1e-3
"""Stands in for a prior scale of 0."""

_MOST_ITERATIONS = 50
_TOLERANCE = 2e-3


@dataclass(frozen=True, eq=False)
class Fit:
    """One moment of a fit: only numbers and per-worker arrays."""

    parameters: MASParameters
    sums: WorkerSums
    """Taken at those parameters."""
    loss_history: tuple[float, ...]
    record_share: float
    finished: bool = False
    converged: bool = False
    """Whether it has finished, and no stage was stopped by the limit of iterations."""
    agreement: "Fit | None" = None
    """The fit without gold; None if this is it."""
    gold_trust: MASGoldTrust | None = None

    @property
    def statistics(self) -> AgreementStatistics:
        return self.parameters.statistics

    @property
    def gold_share(self) -> float:
        return self.gold_trust.gold_share if self.gold_trust else 0.0


def start(
    total: Total, statistics: AgreementStatistics, worker_scale: float = 1.0, task_scale: float | None = None
) -> Fit:
    """All workers alike. Without a `task_scale`, the data's estimate is used."""
    parameters = MASParameters(
        statistics, *_scales(statistics, worker_scale, task_scale), np.zeros(len(statistics.dissent))
    )
    sums = total(worker_sums, parameters)
    return Fit(parameters, sums, (loss_of(parameters, sums),), statistics.tuning.record_share)


def can_resume(
    fit: Fit, statistics: AgreementStatistics, worker_scale: float, task_scale: float | None
) -> bool:
    """Whether `fit` went on from the `start` that these arguments give."""
    own = fit.parameters.worker_scale, fit.parameters.task_scale
    return fit.statistics is statistics and own == _scales(statistics, worker_scale, task_scale)


def fit_em(total: Total, begun: Fit, has_gold: bool) -> Iterator[Fit]:
    """Each iteration, from `start` or from any moment of an earlier fit to the same labels."""
    fit = begun.agreement or begun
    if not fit.finished:
        # While agreement settles, its frames would hide the gold that the first one showed.
        shown = _with_gold(total, fit) if has_gold else None
        yield shown or fit
        for fit in _iterate(total, fit):  # noqa: B020
            yield replace(shown, agreement=fit) if shown else fit
        fit = replace(fit, record_share=learn_record_share(total, fit.parameters, fit.sums))
        fit = replace(fit, finished=True, converged=_has_settled(fit))
    if has_gold:
        yield (fit := _with_gold(total, fit))
        settled = fit.agreement is not None and fit.agreement.converged
        fit = yield from _iterate(total, fit)
        fit = replace(fit, finished=True, converged=settled and _has_settled(fit))
    yield fit


def calibration_of(total: Total, fit: Fit) -> ConfidenceLine:
    return (
        fit_confidence_line(total(_loss_sums, fit), fit.statistics.tuning)
        if fit.gold_trust
        else ConfidenceLine()
    )


def score(
    part: Evidence, fit: Fit, calibration: ConfidenceLine, radii: LabelRadii | None = None
) -> LabelScores:
    """`radii` stands in for the closed form where PyMC has placed the labels."""
    statistics, layout = fit.statistics, part.layout
    radii = radii or label_radii(part, fit.parameters)
    error = blended_error(part, fit.parameters, fit.sums, radii, fit.record_share)
    by_gold = fit.gold_trust.worker_error[layout.worker] if fit.gold_trust and fit.gold_share else 0.0
    loss = expected_loss(layout, statistics, _overruled(fit, error, by_gold / statistics.stretch))
    error = _overruled(fit, error, by_gold) * statistics.unit
    error[part.gold_rows] = part.gold_part.to_gold
    worker_error = worker_errors(fit)
    typical = float(np.exp(np.log(worker_error).mean())) * statistics.loss_a_unit
    return LabelScores(
        error=error,
        confidence=calibration.confidence(loss),
        weights=layout.vote * (worker_error**-2)[layout.worker],
        difficulty=typical * np.sqrt(radii.task_variance),
    )


def worker_errors(fit: Fit, log_error: FloatArray | None = None) -> FloatArray:
    """γ, in units, for a task of typical difficulty."""
    error = np.exp(update(fit.parameters, fit.sums).log_variance / 2 if log_error is None else log_error)
    by_gold = (
        np.sqrt(fit.gold_trust.worker_error**2 + FLOOR) / fit.statistics.stretch if fit.gold_trust else 0.0
    )
    return _overruled(fit, error, by_gold)


def worker_skills(fit: Fit, draws: FloatArray | None = None) -> Skills:
    """From posterior draws of log γ if given; otherwise the intervals are normal in log γ."""
    if draws is None:
        above = Z_90 * log_error_deviation(fit)
        error, below = worker_errors(fit), above
    else:
        low, middle, high = np.quantile(draws, [0.05, 0.5, 0.95], axis=0)
        error, below, above = worker_errors(fit, middle), middle - low, high - middle
    if fit.gold_trust:
        by_gold = 1 / np.sqrt(fit.gold_trust.sums.count + 1)
        below, above = _overruled(fit, below, by_gold), _overruled(fit, above, by_gold)
    return skills_from(fit.statistics, error, error / np.exp(below), error * np.exp(above))


def log_error_deviation(fit: Fit) -> FloatArray:
    """The standard error of log γ, from the errors' scatter, with ten imagined normal ones among them."""
    sums = fit.sums
    scatter = (sums.scatter + 10 * 2) / (float(sums.information.sum()) + 10)
    return (4 * sums.information / scatter + fit.parameters.worker_scale**-2) ** -0.5


def skills_from(
    statistics: AgreementStatistics, error: FloatArray, least: FloatArray, most: FloatArray
) -> Skills:
    """From errors in units."""
    return Skills(*as_score(np.stack([error, most, least]) * statistics.loss_a_unit))


def _scales(
    statistics: AgreementStatistics, worker_scale: float, task_scale: float | None
) -> tuple[float, float]:
    task_scale = statistics.task_scale if task_scale is None else task_scale
    return max(worker_scale, LEAST_SCALE), max(task_scale, LEAST_SCALE)


def _has_settled(fit: Fit) -> bool:
    return len(fit.loss_history) < _MOST_ITERATIONS


def _iterate(total: Total, fit: Fit) -> Generator[Fit, None, Fit]:
    # Each turn decides from `fit` alone, so a fit that was cancelled resumes on the same path.
    while len(fit.loss_history) < _MOST_ITERATIONS:
        parameters = update(fit.parameters, fit.sums)
        if np.sqrt(np.mean((parameters.log_variance - fit.parameters.log_variance) ** 2)) < _TOLERANCE:
            break
        sums = total(worker_sums, parameters)
        history = (*fit.loss_history, loss_of(parameters, sums))
        yield (fit := replace(fit, parameters=parameters, sums=sums, loss_history=history))
    return fit


def _with_gold(total: Total, agreement: Fit) -> Fit:
    gold_trust = estimate_gold_trust(total(_compare, agreement), agreement.statistics)
    parameters = replace(agreement.parameters, gold=gold_trust.terms)
    sums = total(worker_sums, parameters)
    history = (loss_of(parameters, sums),)
    return Fit(parameters, sums, history, agreement.record_share, False, False, agreement, gold_trust)


def _error_by_agreement(marked: Evidence, agreement: Fit) -> FloatArray:
    radii = label_radii(marked, agreement.parameters)
    return blended_error(marked, agreement.parameters, agreement.sums, radii, agreement.record_share)


def _compare(part: Evidence, agreement: Fit) -> GoldSums:
    return compare_with_gold(
        part.gold_part, agreement.statistics, _error_by_agreement(part.gold_part, agreement)
    )


def _loss_sums(part: Evidence, fit: Fit) -> LossSums:
    assert fit.agreement is not None
    assert fit.gold_trust is not None
    marked, statistics = part.gold_part, fit.statistics
    error, by_gold = (
        _error_by_agreement(marked, fit.agreement),
        fit.gold_trust.held_out_error(marked, statistics),
    )
    loss = expected_loss(marked.layout, statistics, _overruled(fit, error, by_gold / statistics.stretch))
    return loss_sums(marked, statistics, _overruled(fit, error, by_gold), loss)


def _overruled(fit: Fit, by_agreement: FloatArray, by_gold: FloatArray | float) -> FloatArray:
    return (1 - fit.gold_share) * by_agreement + fit.gold_share * by_gold
