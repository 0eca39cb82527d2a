"""From a complex label's estimated error to the score to expect of it, corrected by gold."""

from dataclasses import dataclass

import numpy as np

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.layout import Layout
from annowidgets.models.core.sums import Sums
from annowidgets.models.mas.agreement_statistics import AgreementStatistics
from annowidgets.models.mas.evidence import Evidence
from annowidgets.models.mas.scores import as_score, pick
from annowidgets.models.mas.tuning import MASTuning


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
    return LossSums(
        columns
        * np.where(chosen, min(statistics.tuning.chosen_gold_weight + 7 * statistics.identical, 1), 1)
        @ columns.T
    )


def fit_confidence_line(found: LossSums, tuning: MASTuning) -> ConfidenceLine:
    """Bayesian regression around the identity. Choosing gold tasks by confidence does not bias it."""
    gram, moments, n = found.products[:2, :2], found.products[:2, 2], found.products[0, 0]
    prior = np.diag((tuning.line_noise / np.array(tuning.line_prior)) ** 2)
    line = np.linalg.solve(gram + prior, moments + prior[1])
    # The slope stays positive, so that tasks keep their order in the review queue.
    slope = max(float(line[1]), 0.25)
    return ConfidenceLine(float(line[0] + (line[1] - slope) * gram[0, 1] / max(n, 1e-9)), slope)
