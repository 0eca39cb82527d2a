"""The prior over tags: P(tag | previous tag, the token's features).

The model is conditional on the features. A generative one gains by explaining the text, and gives a whole
entity type over to, say, the first words of sentences.
"""

from dataclasses import dataclass, replace

import numpy as np

from annowidgets.models.classes.chains import Chains
from annowidgets.models.classes.votes import normalised
from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.models.core.codes import one_hot

# Labels alone never rule a tag out: gold on the next token may need it.
_LEAST_LOG_LIKELIHOOD = -60.0


@dataclass(frozen=True, eq=False)
class TagWeights:
    transitions: FloatArray
    """[previous tag or start, tag]."""
    affinity: FloatArray
    """[feature pattern, tag]: a factor on every transition into such a token."""
    steps: FloatArray
    """The expected transitions that the next M-step starts from."""


class TagPrior:
    """`pattern` codes each token's features; `word_factor` is a fixed further factor, tokens × tags."""

    def __init__(
        self, chains: Chains, pattern: IntArray | None = None, word_factor: FloatArray | float = 1.0
    ) -> None:
        self.chains, self.word_factor, self.pattern = chains, word_factor, pattern
        if pattern is not None:
            self._sum_patterns = one_hot(pattern)

    def start(self, probability: FloatArray, earlier: TagWeights | None = None) -> TagWeights:
        n_patterns = 1 if self.pattern is None else self._sum_patterns.shape[0]
        if earlier is not None and len(earlier.affinity) == n_patterns:
            return earlier
        steps = self.chains.count_steps(probability)
        weights = TagWeights(self.chains.transitions(steps), np.ones((n_patterns, steps.shape[1])), steps)
        return self.refit(self.refit(weights, probability), probability)

    def refit(self, weights: TagWeights, probability: FloatArray) -> TagWeights:
        """One round of iterative scaling, which never lowers the objective."""
        chains = self.chains
        if self.pattern is None:
            return replace(weights, transitions=chains.transitions(weights.steps))
        before = np.empty((len(probability), probability.shape[1] + 1))
        before[1:, :-1] = probability[:-1]
        before[chains.opens] = 0.0
        before[:, -1] = chains.opens

        factor, old = self._factor(weights.affinity), weights.transitions
        expected = self._sum_patterns @ ((before / (factor @ old.T)) @ old * factor)
        affinity = (self._sum_patterns @ probability + 1) / (expected / weights.affinity + 1)

        factor = self._factor(affinity)
        exposure = (before / (factor @ old.T)).T @ factor + chains.allowed.sum(axis=1, keepdims=True)
        return TagWeights(
            normalised((weights.steps + 1) * chains.allowed / exposure), affinity, weights.steps
        )

    def posterior(self, weights: TagWeights, scores: FloatArray) -> tuple[FloatArray, TagWeights, float]:
        """From log-likelihoods by token and tag: the marginals, their expected steps, and the objective."""
        top = scores.max(axis=1, keepdims=True)
        likelihood = np.exp(np.maximum(scores - top, _LEAST_LOG_LIKELIHOOD), order="C")
        likelihood[scores == -np.inf] = 1e-150
        objective = top.sum() + np.log(weights.transitions[self.chains.allowed]).sum()
        if self.pattern is not None:
            opens, factor = self.chains.opens, self._factor(weights.affinity)
            totals = factor @ weights.transitions.T
            objective += (np.log(weights.affinity) - weights.affinity + 1).sum()
            objective -= np.log(totals[opens, -1]).sum()
            # A step's normaliser depends on the previous tag alone, so it joins that token's likelihood.
            totals[opens] = 1.0
            likelihood *= factor
            likelihood[:-1] /= totals[1:, :-1]
        probability, steps, log_likelihood = self.chains.posterior(likelihood, weights.transitions)
        return probability, replace(weights, steps=steps), float(objective + log_likelihood)

    def _factor(self, affinity: FloatArray) -> FloatArray:
        assert self.pattern is not None
        factor = affinity.take(self.pattern, axis=0)
        return np.multiply(factor, self.word_factor, out=factor)
