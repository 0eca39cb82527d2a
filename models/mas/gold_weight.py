"""How much the labels of gold tasks count in MAS: more, the less agreement foretells gold."""

import numpy as np

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.gold_trust import GoldTrust, Marks
from annowidgets.models.core.origins import CHOSEN, UNKNOWN
from annowidgets.models.mas.agreement_statistics import FLOOR, AgreementStatistics
from annowidgets.models.mas.em import GoldTerms


def gold_terms(
    marks: Marks, trust: GoldTrust, error: FloatArray, statistics: AgreementStatistics
) -> GoldTerms:
    """`error` is what agreement alone made of the labels on gold tasks.

    On each task it has a correlation r with their distances from gold. Each r is taken to be normal around
    the data set's own correlation ρ, which has a normal prior.
    """
    layout, tuning = marks.layout, statistics.tuning
    shares = np.array(tuning.gold_trust.origin_weights, dtype=float)
    chosen = [CHOSEN, UNKNOWN] if trust.corrections.any() else [CHOSEN]
    shares[chosen] = shares[CHOSEN]
    centred = layout.centred(error), layout.centred(marks.to_gold)
    variances = np.array([layout.task_mean(values**2) for values in centred])
    correlation = layout.task_mean(centred[0] * centred[1]) / np.sqrt(variances.prod(0) + 1e-24)
    # Among n labels, chance alone gives r a variance of 1 / (n − 1).
    freedom = layout.n_voters - 1
    precision = freedom / (1 + tuning.correlation_variance * freedom)
    # A task says nothing if agreement, or gold, finds its labels all alike; or if someone chose it.
    precision = precision * (variances / (variances + FLOOR)).prod(0) * ~np.isin(marks.origin, chosen)
    prior = tuning.prior_precision
    overall = (precision @ correlation + prior * tuning.prior_correlation) / (precision.sum() + prior)
    # Agreement explains ρ² of the variance of the distances from gold. Only gold shows the rest.
    explained = max(float(overall), 1e-3) ** 2
    weight = np.clip((1 - explained) / explained, 1, tuning.most_gold_weight)
    weights = np.maximum(weight * shares, 1)
    level = np.average(marks.to_gold**2 + FLOOR, weights=layout.vote)
    return GoldTerms(weights, float(level), layout.by_worker(layout.vote))
