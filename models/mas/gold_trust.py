"""What gold says about agreement: how far to trust it, and whom to believe where it misleads.

On each gold task, agreement's errors have a correlation r with the labels' distances from gold. Each r is
taken to be normal around the data set's own correlation ρ, which has a normal prior. The posterior mean of ρ
sets the weight of gold labels, and decides whether gold overrules agreement.
"""

from dataclasses import dataclass

import numpy as np

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.sums import Sums
from annowidgets.models.mas.agreement_statistics import FLOOR, AgreementStatistics
from annowidgets.models.mas.em import GoldTerms
from annowidgets.models.mas.evidence import Evidence


@dataclass(frozen=True, eq=False)
class GoldSums(Sums):
    n_tasks: float
    count: FloatArray
    """By worker: labels on gold tasks."""
    distances: FloatArray
    """By worker: their summed distance from gold, in units."""
    squares: float
    correlation: FloatArray
    """Summed by precision: over all tasks, and over those with a majority to overrule, of three or more."""
    precision: FloatArray


@dataclass(frozen=True, eq=False)
class MASGoldTrust:
    sums: GoldSums
    terms: GoldTerms
    gold_share: float
    """How far the workers' distances from gold replace agreement: 0, unless gold overrules it."""
    distances: FloatArray
    """By worker: their summed distance from gold, with that of the labels that the prior imagines."""
    count: FloatArray

    def mixed(self, by_agreement: FloatArray, by_gold: FloatArray) -> FloatArray:
        return (1 - self.gold_share) * by_agreement + self.gold_share * by_gold

    def held_out_error(self, part: Evidence, statistics: AgreementStatistics) -> FloatArray:
        """By label: its worker's mean distance from gold on their other tasks, in units."""
        layout, is_gold = part.layout, part.has_gold[part.layout.task]
        own = layout.with_repeats(layout.vote * statistics.in_units(np.nan_to_num(part.to_gold)))
        return np.maximum(self.distances[layout.worker] - own, 0) / (self.count[layout.worker] - is_gold)


def compare_with_gold(marked: Evidence, statistics: AgreementStatistics, error: FloatArray) -> GoldSums:
    """`marked` holds only gold tasks; `error` is what agreement alone made of their labels."""
    layout, to_gold = marked.layout, statistics.in_units(marked.to_gold)
    centred = layout.centred(error), layout.centred(to_gold)
    variances = np.array([layout.task_mean(values**2) for values in centred])
    correlation = layout.task_mean(centred[0] * centred[1]) / np.sqrt(variances.prod(0) + 1e-24)
    # Among n labels, chance alone gives r a variance of 1 / (n − 1).
    freedom = layout.n_voters - 1
    precision = freedom / (1 + statistics.tuning.correlation_variance * freedom)
    # A task says nothing if agreement, or gold, finds its labels all alike.
    precision = precision * (variances / (variances + FLOOR)).prod(0) * np.array([freedom > 0, freedom > 1])
    return GoldSums(
        n_tasks=float(layout.n_tasks),
        count=layout.by_worker(layout.vote),
        distances=layout.by_worker(layout.vote * to_gold),
        squares=float((layout.vote * (to_gold**2 + FLOOR)).sum()),
        correlation=precision @ correlation,
        precision=precision.sum(1),
    )


def estimate_gold_trust(sums: GoldSums, statistics: AgreementStatistics) -> MASGoldTrust:
    tuning, n_labels = statistics.tuning, float(sums.count.sum())
    prior = tuning.prior_precision
    overall, of_majorities = (sums.correlation + prior * tuning.prior_correlation) / (sums.precision + prior)
    # Agreement explains ρ² of the variance of the distances from gold. Only gold shows the rest.
    explained = max(float(overall), 1e-3) ** 2
    weight = float(np.clip((1 - explained) / explained, 1, tuning.most_gold_weight))
    share = tuning.overruling_share * bool(of_majorities < tuning.useful_correlation)

    # Workers without gold are judged by those with it who dissent as much as they do.
    mean = float(sums.distances.sum()) / n_labels
    dissent = statistics.dissent - np.average(statistics.dissent, weights=sums.count)
    slope = (dissent * sums.distances).sum() / ((dissent**2 * sums.count).sum() + 1e-9)
    slope *= n_labels / (n_labels + tuning.dissent_prior_labels)
    terms = GoldTerms(weight, sums.squares / n_labels, sums.count)
    imagined = tuning.expected_labels * np.maximum(mean + slope * dissent, mean / 10)
    return MASGoldTrust(sums, terms, share, sums.distances + imagined, sums.count + tuning.expected_labels)
