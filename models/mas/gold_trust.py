"""What gold says about agreement: how far to trust it, and whom to believe where it misleads."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.sums import Sums
from annowidgets.models.mas.agreement_statistics import FLOOR, AgreementStatistics
from annowidgets.models.mas.em import GoldTerms
from annowidgets.models.mas.evidence import Evidence

_LOG_ODDS_SOUND = 4.0
"""That the crowd's majority is right, before any gold: too much for any single mark to overturn."""
_LOG_ODDS_A_TASK = 1.5
_USEFUL_CORRELATION = 0.1
_CLEAR_PREFERENCE = 0.15
_PRIOR_LABELS = 0.5


@dataclass(frozen=True, eq=False)
class GoldSums(Sums):
    n_tasks: float
    count: FloatArray
    """By worker: labels on gold tasks."""
    distances: FloatArray
    """By worker: their summed distance from gold, in units."""
    squares: float
    correlation: float
    """Within each task, of agreement's errors with the distances from gold; summed by `strength`."""
    strength: float
    majority_correlation: float
    """The same for tasks with three workers or more, as fewer have no majority to overrule."""
    majority_strength: float


@dataclass(frozen=True, eq=False)
class MASGoldTrust:
    sums: GoldSums
    terms: GoldTerms
    gold_share: float
    """From 0 to 1: how far the workers' distances from gold replace agreement."""
    expected: FloatArray
    """By worker: the distance from gold that their dissent alone suggests."""

    @property
    def opposed(self) -> bool:
        """Whether the labels that agree most lie farthest from gold."""
        return self.gold_share > 0.5 and self.sums.majority_correlation < 0

    @property
    def worker_error(self) -> FloatArray:
        return _shrunk(self.sums.distances, self.sums.count, self.expected)

    def held_out_error(self, marked: Evidence, statistics: AgreementStatistics) -> FloatArray:
        """For each label of these gold tasks, its worker's error on the other gold tasks."""
        layout, worker = marked.layout, marked.layout.worker
        own = layout.with_repeats(layout.vote * _to_gold(marked, statistics))
        return _shrunk(self.sums.distances[worker] - own, self.sums.count[worker] - 1, self.expected[worker])


def compare_with_gold(marked: Evidence, statistics: AgreementStatistics, error: FloatArray) -> GoldSums:
    """`marked` holds only gold tasks; `error` is what agreement alone made of their labels."""
    layout, to_gold = marked.layout, _to_gold(marked, statistics)
    # Closeness, not error: what matters is whom agreement prefers, not how bad it finds the worst.
    closeness = 1 / (error + FLOOR)
    preference = closeness / layout.task_mean(closeness)[layout.task] - 1
    merit = -layout.centred(to_gold)
    clarity, spread = np.sqrt(layout.task_mean(preference**2)), np.sqrt(layout.task_mean(merit**2))
    correlation = layout.task_mean(preference * merit) / np.maximum(clarity * spread, 1e-12)
    strength = np.sqrt(layout.n_voters - 1).clip(max=2) * np.minimum(clarity / _CLEAR_PREFERENCE, 1)
    strength *= np.minimum(spread / 0.1, 1)
    majority = strength * (layout.n_voters > 2)
    return GoldSums(
        n_tasks=float(layout.n_tasks),
        count=layout.by_worker(layout.vote),
        distances=layout.by_worker(layout.vote * to_gold),
        squares=float((layout.vote * (to_gold**2 + FLOOR)).sum()),
        correlation=float((strength * correlation).sum()),
        strength=float(strength.sum()),
        majority_correlation=float((majority * correlation).sum()),
        majority_strength=float(majority.sum()),
    )


def estimate_gold_trust(sums: GoldSums, statistics: AgreementStatistics) -> MASGoldTrust:
    support = sums.majority_correlation - _USEFUL_CORRELATION * sums.majority_strength
    misled = float(expit(-_LOG_ODDS_SOUND - _LOG_ODDS_A_TASK * support))
    # The less agreement foretells gold, the more a gold label counts beside it.
    correlation = (sums.correlation + 2 * 0.7) / (sums.strength + 2)
    n_labels = float(sums.count.sum())
    terms = GoldTerms(
        min(max((0.7 / max(correlation, 0.42)) ** 3, 1.0), statistics.tuning.most_gold_weight),
        sums.squares / n_labels,
        sums.count,
    )

    # Workers without gold are judged by those with it who dissent as much as they do.
    mean = float(sums.distances.sum()) / n_labels
    dissent = statistics.dissent - np.average(statistics.dissent, weights=sums.count)
    slope = (dissent * sums.distances).sum() / ((dissent**2 * sums.count).sum() + 1e-9)
    expected = np.maximum(
        mean + slope * n_labels / (n_labels + statistics.tuning.dissent_prior_labels) * dissent, mean / 10
    )
    return MASGoldTrust(
        sums, terms, float(np.clip((misled - 0.35) / 0.4, 0, statistics.tuning.most_gold_share)), expected
    )


def _to_gold(marked: Evidence, statistics: AgreementStatistics) -> FloatArray:
    return np.round(marked.to_gold / statistics.unit, 6)


def _shrunk(distances: FloatArray, count: FloatArray, expected: FloatArray) -> FloatArray:
    return np.maximum(distances + _PRIOR_LABELS * expected, 0) / (count + _PRIOR_LABELS)
