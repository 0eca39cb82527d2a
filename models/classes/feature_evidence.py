"""What an item's features say about its class, learnt from the other items and used as far as it helps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from annowidgets.models.classes.corrections import ClassCorrections
from annowidgets.models.classes.votes import NO_GOLD, normalised, softmax
from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.models.core.codes import one_hot
from annowidgets.models.core.ragged import owners


@dataclass(frozen=True, eq=False)
class FeatureEvidence:
    """By item and class: a first `probability` to learn from, and the log-likelihood of the labels."""

    probability: FloatArray
    from_labels: FloatArray
    corrections: ClassCorrections

    def of_features(self, has: csr_array, log_classes: FloatArray) -> FloatArray | None:
        """Naive Bayes log ratios over the features that each item has, with that item left out."""
        probability, prior = self.probability, self.corrections.feature_prior
        n_items, totals = len(probability), probability.sum(axis=0)
        item, counts = owners(np.diff(has.indptr)), has.T @ probability
        others = counts.sum(axis=1)[has.indices] - 1
        ratios = np.empty(probability.shape)
        for true, own in enumerate(probability.T):
            base = ((totals[true] - own + 1) / (n_items - 1 + len(totals)))[item]
            observed = np.maximum(counts[has.indices, true] - own[item], 0) / base
            ratios[:, true] = np.bincount(item, np.log((observed + prior) / (others + prior)), n_items)
        return self._scaled(ratios, log_classes, self.corrections.feature_scales)

    def of_words(self, word: IntArray, pattern: IntArray, gold: IntArray) -> FloatArray | None:
        """Log ratios of a word's tags elsewhere to the tags that its features lead one to expect."""
        probability, corrections = self.probability, self.corrections
        by_pattern = one_hot(pattern) @ probability + probability.mean(axis=0) + 1e-6
        usual, sum_words = normalised(by_pattern)[pattern], one_hot(word)
        weight = np.where(gold == NO_GOLD, 1.0, corrections.gold_word_weight)[:, None]
        observed, expected = (
            np.maximum((sum_words @ own).take(word, axis=0) - own, 0) + corrections.word_prior
            for own in (probability * weight, usual * weight)
        )
        return self._scaled(np.log(observed / expected), np.log(usual), corrections.word_scales)

    def _scaled(
        self, ratios: FloatArray, log_prior: FloatArray, scales: Sequence[float]
    ) -> FloatArray | None:
        """The ratios times the scale that best predicts the workers' labels; None unless it clearly helps."""
        step = max(len(ratios) // 20_000, 1)
        log_prior, sample = (
            np.broadcast_to(log_prior, ratios.shape)[::step],
            np.asfortranarray(ratios[::step]),
        )
        likelihood = softmax(np.array(self.from_labels[::step], order="F"))[0]

        def log_likelihood(scale: float) -> float:
            prior = softmax(np.add(log_prior, scale * sample, order="F"))[0]
            return float(np.log((prior * likelihood).sum(axis=1) + 1e-300).sum())

        best, scale = max(((log_likelihood(scale), scale) for scale in scales), default=(-np.inf, 0.0))
        return scale * ratios if best - log_likelihood(0.0) > self.corrections.least_gain else None
