"""From a complex label's estimated error to the score to expect of it, corrected by gold."""

from dataclasses import dataclass

import numpy as np

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.layout import Layout
from annowidgets.models.core.sums import Sums
from annowidgets.models.mas.agreement_statistics import AgreementStatistics
from annowidgets.models.mas.evidence import Evidence
from annowidgets.models.mas.scores import as_score, pick

_PRIOR = np.array([0.0, 1.0])
_PRIOR_PRECISION = np.diag([0.08**-2, 0.3**-2])
_NOISE = 0.25
"""Of one task's true loss around the line."""


@dataclass(frozen=True)
class ConfidenceLine:
    """A line from the loss that the model expects to the loss that gold finds."""

    intercept: float = 0.0
    slope: float = 1.0

    def confidence(self, loss: FloatArray) -> FloatArray:
        return as_score(self.intercept + self.slope * loss)


@dataclass(frozen=True, eq=False)
class LossSums(Sums):
    products: FloatArray
    """Of 1, the expected loss and the true loss, with each other."""


def expected_loss(layout: Layout, statistics: AgreementStatistics, error: FloatArray) -> FloatArray:
    """By label, from its error in units: 1 minus the score to expect, before any gold."""
    return np.maximum(
        statistics.loss_a_unit * error, (layout.n_peers == 0) * (statistics.unchecked / statistics.scale)
    )


def loss_sums(
    marked: Evidence, statistics: AgreementStatistics, error: FloatArray, loss: FloatArray
) -> LossSums:
    """How the picks on gold tasks fared. `error` and `loss` must not have seen their own task's gold."""
    row, _ = pick(marked.layout, error)
    columns = np.stack([np.ones(len(row)), loss[row], marked.to_gold[row] / statistics.scale]).clip(0, 1)
    # Where workers seldom coincide, gold that equals a label was chosen among them, and flatters them.
    chosen = marked.layout.by_task((marked.to_gold == 0) * 1.0) > 0
    return LossSums(columns * np.where(chosen, min(0.15 + 7 * statistics.identical, 1), 1) @ columns.T)


def fit_confidence_line(found: LossSums) -> ConfidenceLine:
    """Bayesian regression around the identity. Choosing gold tasks by confidence does not bias it."""
    gram, moments, n = found.products[:2, :2], found.products[:2, 2], found.products[0, 0]
    line = np.linalg.solve(
        gram / _NOISE**2 + _PRIOR_PRECISION, moments / _NOISE**2 + _PRIOR_PRECISION @ _PRIOR
    )
    # The slope stays positive, so that tasks keep their order in the review queue.
    slope = max(float(line[1]), 0.25)
    return ConfidenceLine(float(line[0] + (line[1] - slope) * gram[0, 1] / max(n, 1e-9)), slope)
