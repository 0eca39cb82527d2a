"""From a complex label's estimated error to the score to expect of it, corrected by gold."""

from dataclasses import dataclass

import numpy as np

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.origins import CHOSEN
from annowidgets.models.mas.agreement_statistics import AgreementStatistics
from annowidgets.models.mas.evidence import Evidence
from annowidgets.models.mas.scores import as_score, pick


@dataclass(frozen=True)
class ConfidenceLine:
    """A line from the loss that the model expects to the loss that gold finds."""

    intercept: float = 0.0
    slope: float = 1.0

    def confidence(self, loss: FloatArray) -> FloatArray:
        return as_score(self.intercept + self.slope * loss)


def expected_loss(part: Evidence, statistics: AgreementStatistics, error: FloatArray) -> FloatArray:
    """By label, from its error in units: 1 minus the score to expect, before any gold."""
    least = (part.layout.n_peers == 0) * (statistics.unchecked / statistics.scale)
    return np.maximum(statistics.loss_a_unit * error, least)


def loss_sums(
    marked: Evidence, statistics: AgreementStatistics, error: FloatArray, loss: FloatArray
) -> FloatArray:
    """The products with each other of 1, the expected loss and the true loss, over the gold tasks' picks.

    `error` and `loss` must not have seen their own task's gold.
    """
    row, _ = pick(marked.layout, error)
    columns = np.stack([np.ones(len(row)), loss[row], marked.to_gold[row] / statistics.scale]).clip(0, 1)
    # Where workers seldom coincide, gold that equals a label was chosen among them, and flatters them.
    clicked = marked.layout.by_task((marked.to_gold == 0) * 1.0) > 0
    weight = (
        statistics.tuning.clicked_gold_weight + statistics.tuning.clicked_gold_rise * statistics.identical
    )
    # Tasks that someone chose are mostly mistakes, and say nothing of how often those happen.
    return columns * np.where(clicked, min(weight, 1), 1) * (marked.origin != CHOSEN) @ columns.T


def fit_confidence_line(products: FloatArray, statistics: AgreementStatistics) -> ConfidenceLine:
    """Bayesian regression around the identity. Choosing gold tasks by confidence does not bias it."""
    prior = np.diag((statistics.tuning.line_noise / np.array(statistics.tuning.line_prior)) ** 2)
    intercept, free = np.linalg.solve(products[:2, :2] + prior, products[:2, 2] + prior[1]).tolist()
    # The slope stays positive, so that tasks keep their order in the review queue.
    slope = max(free, statistics.tuning.least_slope)
    return ConfidenceLine(intercept + (free - slope) * products[0, 1] / max(products[0, 0], 1e-9), slope)
