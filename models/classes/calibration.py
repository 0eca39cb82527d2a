"""Turns Dawid-Skene's posterior, which takes workers to err independently, into honest probabilities.

Real workers stumble on the same items. No step here changes which class comes first.
"""

import numpy as np

from annowidgets.models.classes.votes import Votes, softmax
from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.models.stats.intervals import wilson_interval

# n workers count as n / (1 + ρ (n − 1)), with ρ a base plus a multiple of the correlation that their
# mistakes show. That one is too low, because where all are misled nobody seems to be wrong.
_BASE_CORRELATION, _PER_OBSERVED = 0.1, 1.5
# The chance that the votes say nothing of the truth: it grows with few voters, dissent and correlation.
_DOUBT_FEW, _DOUBT_DISSENT, _DOUBT_CORRELATION = 0.15, 0.15, 0.8


def mistake_counts(votes: Votes, best: IntArray, n_labels: int) -> FloatArray:
    """Mistakes and labels by worker, and by true class if `n_labels` in all suffice. Partitions add up."""
    by_class = votes.n_classes * votes.n_workers <= 4 * n_labels
    row, size = _rows(votes, best, by_class), votes.n_workers * (votes.n_classes if by_class else 1)
    wrong = votes.label != best[votes.item]
    return np.stack([np.bincount(row, votes.weight * wrong, size), np.bincount(row, votes.weight, size)])


def _rows(votes: Votes, best: IntArray, by_class: bool) -> IntArray:
    return best[votes.item] * votes.n_workers + votes.worker if by_class else votes.worker


def correlation_sums(votes: Votes, best: IntArray, counts: FloatArray | None = None) -> FloatArray:
    """The four sums that `error_correlation` needs. Partitions add up, given the whole's `counts`."""
    mistakes, labels = mistake_counts(votes, best, len(votes.item)) if counts is None else counts
    wrong, row = votes.label != best[votes.item], _rows(votes, best, len(labels) > votes.n_workers)
    usual = mistakes / np.maximum(labels, 1e-9)
    surprise = votes.weight * (wrong - usual[row])
    squares, n_voters = np.square(surprise).sum(), votes.n_voters
    products = np.square(np.bincount(votes.item, surprise)).sum() - squares
    return np.array([products, (n_voters * (n_voters - 1)).sum(), squares, n_voters.sum()])


def error_correlation(sums: FloatArray) -> float:
    """The correlation of two workers' mistakes on one item, beyond their usual rates."""
    products, n_pairs, squares, n_labels = sums
    return float(np.clip(products * n_labels / max(n_pairs * squares, 1e-9), 0, 0.25))


def calibrate(
    posterior: FloatArray, votes: Votes, best: IntArray, correlation: float, guess: FloatArray | None = None
) -> FloatArray:
    """`guess` is the probability of each column for someone who knows nothing; by default equal."""
    n_voters = np.maximum(votes.n_voters, 1)
    design_effect = 1 + (_BASE_CORRELATION + _PER_OBSERVED * correlation) * (n_voters - 1)
    scores = np.log(np.maximum(posterior, 1e-300))
    if guess is not None:
        # A column that stands for many classes is tempered as those classes, not as one.
        log_guess = np.log(np.maximum(guess, 1e-300))
        scores -= log_guess
    scores /= design_effect[:, None]
    probability = softmax(scores if guess is None else scores + log_guess)[0]

    dissent = np.bincount(votes.item, votes.weight * (votes.label != best[votes.item])) / n_voters
    few = 1 / n_voters + 1 / n_voters**2
    doubt = (_DOUBT_FEW * few + _DOUBT_DISSENT * dissent + _DOUBT_CORRELATION * correlation)[:, None]
    probability *= 1 - doubt
    probability += doubt * (1 / posterior.shape[1] if guess is None else guess)
    return probability


def skill_from(right: FloatArray, n_checked: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """By worker: accuracy, drawn towards the crowd's by two labels, and the ends of its interval."""
    skill = (right + 2 * (right.sum() + 1) / (n_checked.sum() + 2)) / (n_checked + 2)
    return skill, *wilson_interval(skill, n_checked)
