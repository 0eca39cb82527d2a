"""What an item's features say about its class, learnt from the other items and trusted as far as it helps."""

import numpy as np
from scipy.sparse import csr_array

from annowidgets.models.classes.votes import softmax
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.codes import one_hot

_SCALES = (0.1, 0.2, 0.4, 0.7, 1.0)
# In nats. Features that say nothing gain about zero.
_LEAST_GAIN = 5.0
_FEATURE_PRIOR, _WORD_PRIOR = 10.0, 2.0
_GOLD_WEIGHT = 5.0


def from_features(probability: FloatArray, pattern: IntArray, patterns: csr_array) -> FloatArray:
    """Items × classes: naive Bayes log ratios over the features present, with each item left out."""
    has = patterns[pattern]
    item = np.repeat(np.arange(len(pattern)), np.diff(has.indptr))
    counts = has.T @ probability
    others = counts.sum(axis=1)[has.indices] - 1
    n_items, totals = len(pattern), probability.sum(axis=0)
    ratios = np.empty(probability.shape)
    for true, own in enumerate(probability.T):
        base = ((totals[true] - own + 1) / (n_items - 1 + len(totals)))[item]
        seen = np.maximum(counts[has.indices, true] - own[item], 0) / base
        ratio = (seen + _FEATURE_PRIOR) / (others + _FEATURE_PRIOR)
        ratios[:, true] = np.bincount(item, np.log(ratio), minlength=n_items)
    return ratios


def from_words(
    probability: FloatArray, word: IntArray, pattern: IntArray, is_gold: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Log ratios of a word's tags elsewhere to its pattern's usual tags; and the log of the latter."""
    by_pattern = one_hot(pattern, int(pattern.max()) + 1) @ probability + probability.mean(axis=0) + 1e-6
    usual = (by_pattern / by_pattern.sum(axis=1, keepdims=True))[pattern]
    sum_words = one_hot(word, int(word.max()) + 1)
    weight = np.where(is_gold, _GOLD_WEIGHT, 1.0)[:, None]
    seen, expected = (
        np.maximum((sum_words @ own).take(word, axis=0) - own, 0)
        for own in (probability * weight, usual * weight)
    )
    return np.log((seen + _WORD_PRIOR) / (expected + _WORD_PRIOR)), np.log(usual)


def useful_scale(log_ratios: FloatArray, log_prior: FloatArray, label_evidence: FloatArray) -> float:
    """The factor on `log_ratios` that best predicts the workers' labels; 0 if none clearly helps."""
    step = max(len(log_ratios) // 20_000, 1)
    log_prior = np.broadcast_to(log_prior, log_ratios.shape)[::step]
    log_ratios = np.asfortranarray(log_ratios[::step])
    likelihood = softmax(np.array(label_evidence[::step], order="F"))[0]

    def log_likelihood(scale: float) -> float:
        prior = softmax(np.add(log_prior, scale * log_ratios, order="F"))[0]
        return float(np.log((prior * likelihood).sum(axis=1) + 1e-300).sum())

    best, scale = max((log_likelihood(scale), scale) for scale in _SCALES)
    return scale if best - log_likelihood(0.0) > _LEAST_GAIN else 0.0
