"""Dawid and Skene's EM as pure functions, so that one copy serves a whole data set or its partitions.

    probability = votes.shares(gold)                           # on each partition
    prior = prior_counts(sums_of(votes, probability))          # from the partitions' sums, added up
    repeat:
        parameters = parameters_from(sums, prior)
        probability, log_likelihood = posterior(votes, parameters, gold)
        sums = sums_of(votes, probability)

Confusion arrays are indexed [true class, given class, worker].
"""

from dataclasses import dataclass

import numpy as np

from annowidgets.models.classes.votes import NO_GOLD, Votes, softmax
from annowidgets.models.core.arrays import FloatArray, IntArray

PRIOR_LABELS = 4.0
"""Imaginary labels in each row of a confusion matrix, spread like the crowd's at this worker's accuracy."""
# Up to here, a product for each class is faster than SciPy's product for several vectors.
_FEW_CLASSES = 5


@dataclass(frozen=True, eq=False)
class Sums:
    """Expected counts. The sums of partitions add up to the sums of the whole."""

    confusions: FloatArray
    classes: FloatArray

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.confusions + other.confusions, self.classes + other.classes)


@dataclass(frozen=True, eq=False)
class Parameters:
    log_confusions: FloatArray
    """The paper's M: log P(given class | true class, worker)."""
    log_classes: FloatArray
    log_prior: float
    """The prior's part of the objective; the rest is the log-likelihood."""


def sums_of(votes: Votes, probability: FloatArray) -> Sums:
    n_classes = votes.n_classes
    if n_classes > _FEW_CLASSES:
        counts = np.ascontiguousarray((votes.transposed @ probability).T)
    else:
        counts = np.empty((n_classes, len(votes.given)))
        for true in range(1, n_classes):
            counts[true] = votes.transposed @ probability[:, true]
        counts[0] = np.maximum(votes.given - counts[1:].sum(axis=0), 0.0)
    return Sums(counts.reshape(n_classes, n_classes, -1), probability.sum(axis=0))


def prior_counts(sums: Sums) -> FloatArray:
    """Imaginary labels that keep sparse workers and rare classes sane. They stay fixed during a fit."""
    counts = sums.confusions
    n_classes = len(counts)
    right = np.eye(n_classes, dtype=bool)[:, :, None]
    crowd = _normalised(counts.sum(axis=2, keepdims=True) + 0.1 + right)
    hits, labels = np.trace(counts), counts.sum(axis=(0, 1))
    typical = (hits.sum() + 1) / (labels.sum() + 2)
    own = (hits + 2 * typical) / (labels + 2)
    return PRIOR_LABELS * _normalised(crowd * np.where(right, own / typical, (1 - own) / (1 - typical)))


def parameters_from(sums: Sums, prior: FloatArray) -> Parameters:
    log_confusions = np.log(_normalised(sums.confusions + prior))
    log_classes = np.log((sums.classes + 1) / (sums.classes.sum() + len(sums.classes)))
    log_prior = np.einsum("tgw,tgw->", prior, log_confusions) + log_classes.sum()
    return Parameters(log_confusions, log_classes, float(log_prior))


def evidence(votes: Votes, parameters: Parameters) -> tuple[FloatArray, float]:
    """Items × classes: log P(the item's labels | true class), less a constant by item; and their total."""
    table = parameters.log_confusions.reshape(votes.n_classes, -1)
    if votes.n_classes > _FEW_CLASSES:
        return np.asfortranarray(votes.matrix @ table.T), 0.0
    scores = np.zeros((votes.n_classes, votes.n_items))
    for true in range(1, votes.n_classes):
        scores[true] = votes.matrix @ (table[true] - table[0])
    return scores.T, float(np.einsum("c,c->", votes.given, table[0]))


def rule_out(scores: FloatArray, gold: IntArray) -> FloatArray:
    """Makes every class but the gold one impossible, in place."""
    if len(marked := np.flatnonzero(gold != NO_GOLD)):
        kept = scores[marked, gold[marked]]
        scores[marked] = -np.inf
        scores[marked, gold[marked]] = kept
    return scores


def posterior(votes: Votes, parameters: Parameters, gold: IntArray) -> tuple[FloatArray, float]:
    """Items × classes: the probability of each true class; and the log-likelihood, which is additive."""
    scores, constant = evidence(votes, parameters)
    probability, log_totals = softmax(rule_out(scores + parameters.log_classes, gold))
    return probability, float(log_totals.sum()) + constant


def has_converged(objectives: list[float] | tuple[float, ...], tol: float) -> bool:
    """`tol=0` never stops early."""
    return tol > 0 and len(objectives) > 1 and objectives[-1] - objectives[-2] < tol


def _normalised(counts: FloatArray) -> FloatArray:
    return counts / counts.sum(axis=1, keepdims=True)
