"""What an item's features say about its class, learnt from the other items and used as far as it helps."""

import numpy as np
from scipy.sparse import csr_array

from annowidgets.models.classes.corrections import ClassCorrections
from annowidgets.models.classes.votes import softmax
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.codes import one_hot


def feature_evidence(
    probability: FloatArray,
    pattern: IntArray,
    patterns: csr_array,
    log_classes: FloatArray,
    from_labels: FloatArray,
    corrections: ClassCorrections,
) -> FloatArray | None:
    """Items × classes: naive Bayes log ratios over the features present, with each item left out."""
    has, prior = patterns[pattern], corrections.feature_prior
    item = np.repeat(np.arange(len(pattern)), np.diff(has.indptr))
    counts = has.T @ probability
    others = counts.sum(axis=1)[has.indices] - 1
    n_items, totals = len(pattern), probability.sum(axis=0)
    ratios = np.empty(probability.shape)
    for true, own in enumerate(probability.T):
        base = ((totals[true] - own + 1) / (n_items - 1 + len(totals)))[item]
        observed = np.maximum(counts[has.indices, true] - own[item], 0) / base
        ratios[:, true] = np.bincount(item, np.log((observed + prior) / (others + prior)), minlength=n_items)
    return _scaled(ratios, log_classes, from_labels, corrections.feature_scales, corrections.least_gain)


def word_factor(
    probability: FloatArray,
    word: IntArray | None,
    pattern: IntArray,
    is_gold: BoolArray,
    from_labels: FloatArray,
    corrections: ClassCorrections,
) -> FloatArray | None:
    """Tokens × tags: how much more often the word has each tag elsewhere than its features lead to expect."""
    if word is None:
        return None
    by_pattern = one_hot(pattern, int(pattern.max()) + 1) @ probability + probability.mean(axis=0) + 1e-6
    usual = (by_pattern / by_pattern.sum(axis=1, keepdims=True))[pattern]
    sum_words = one_hot(word, int(word.max()) + 1)
    weight = np.where(is_gold, corrections.gold_word_weight, 1.0)[:, None]
    observed, expected = (
        np.maximum((sum_words @ own).take(word, axis=0) - own, 0) + corrections.word_prior
        for own in (probability * weight, usual * weight)
    )
    ratios = np.log(observed / expected)
    found = _scaled(ratios, np.log(usual), from_labels, corrections.word_scales, corrections.least_gain)
    return None if found is None else np.exp(found)


def _scaled(
    ratios: FloatArray, log_prior: FloatArray, from_labels: FloatArray, scales: tuple[float, ...], gain: float
) -> FloatArray | None:
    """The log ratios times the scale that best predicts the workers' labels; None unless it adds `gain`."""
    step = max(len(ratios) // 20_000, 1)
    log_prior, sample = np.broadcast_to(log_prior, ratios.shape)[::step], np.asfortranarray(ratios[::step])
    likelihood = softmax(np.array(from_labels[::step], order="F"))[0]

    def log_likelihood(scale: float) -> float:
        prior = softmax(np.add(log_prior, scale * sample, order="F"))[0]
        return float(np.log((prior * likelihood).sum(axis=1) + 1e-300).sum())

    best, scale = max(((log_likelihood(scale), scale) for scale in scales), default=(-np.inf, 0.0))
    return scale * ratios if best - log_likelihood(0.0) > gain else None
