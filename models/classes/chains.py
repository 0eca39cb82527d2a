"""Tags as a Markov chain: forward-backward and Viterbi over all sequences at once, a position at a time."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from annowidgets.models.classes.votes import normalised, safe_log
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Chains:
    """Runs of consecutive items, and which class may follow which."""

    opens: BoolArray
    """By item: whether it is the first of its chain."""
    allowed: BoolArray
    """`allowed[a, b]`: class b may follow class a. The extra last row is for the start of a chain."""

    @cached_property
    def _schedule(self) -> tuple[IntArray, list[int]]:
        """The items by position, longest chain first, so that each position is one contiguous block."""
        chain = np.cumsum(self.opens) - 1
        position = np.arange(len(chain)) - np.flatnonzero(self.opens)[chain]
        order = np.lexsort((-np.bincount(chain)[chain], position))
        return order, [0, *np.cumsum(np.bincount(position)).tolist()]

    @cached_property
    def _links(self) -> list[tuple[slice, slice]]:
        """For each position after the first: the block of its predecessors, and its own block."""
        blocks = list(pairwise(self._schedule[1]))
        return [(slice(a, a + end - b), slice(b, end)) for (a, _), (b, end) in pairwise(blocks)]

    def count_steps(self, probability: FloatArray) -> FloatArray:
        """Expected transitions if neighbouring items were independent."""
        inner = ~self.opens[1:, None]
        steps = (probability[:-1] * inner).T @ probability[1:]
        return np.vstack([steps, probability[self.opens].sum(axis=0)])

    def transitions(self, steps: FloatArray) -> FloatArray:
        return normalised((steps + 1.0) * self.allowed)

    def posterior(
        self, likelihood: FloatArray, transitions: FloatArray
    ) -> tuple[FloatArray, FloatArray, float]:
        """Each item's marginals, the expected transitions, and the log-likelihood."""
        order, bounds = self._schedule
        first, step, ones = slice(0, bounds[1]), transitions[:-1], np.ones(likelihood.shape[1])
        emitted = likelihood.take(order, axis=0)
        forward, scale = np.empty_like(emitted), np.empty(len(emitted))
        forward[first] = emitted[first] * transitions[-1]
        scale[first] = forward[first] @ ones
        forward[first] /= scale[first, None]
        for earlier, here in self._links:
            reached = np.matmul(forward[earlier], step, out=forward[here])
            reached *= emitted[here]
            reached /= np.matmul(reached, ones, out=scale[here])[:, None]

        emitted /= scale[:, None]
        backward, steps = np.ones_like(emitted), np.zeros_like(step)
        for earlier, here in reversed(self._links):
            ahead = emitted[here] * backward[here]
            steps += forward[earlier].T @ ahead
            np.matmul(ahead, step.T, out=backward[earlier])
        forward *= backward
        backward[order] = forward
        return backward, np.vstack([steps * step, forward[first].sum(axis=0)]), float(np.log(scale).sum())

    def best_valid(self, probability: FloatArray) -> IntArray:
        """The allowed sequences whose items' probabilities have the largest product."""
        best = probability.argmax(axis=1)
        chain = np.cumsum(self.opens) - 1
        before = np.where(self.opens, -1, np.roll(best, 1))
        broken = np.isin(chain, chain[~self.allowed[before, best]])
        if broken.any():
            best[broken] = Chains(self.opens[broken], self.allowed)._viterbi(safe_log(probability[broken]))
        return best

    def _viterbi(self, scores: FloatArray) -> IntArray:
        order, bounds = self._schedule
        barred = np.where(self.allowed, 0.0, -np.inf)
        total = scores[order]
        total[: bounds[1]] += barred[-1]
        for earlier, here in self._links:
            total[here] += (total[earlier, :, None] + barred[:-1]).max(axis=1)
        path = total.argmax(axis=1)
        for earlier, here in reversed(self._links):
            path[earlier] = (total[earlier] + barred[:-1].T[path[here]]).argmax(axis=1)
        best = np.empty_like(path)
        best[order] = path
        return best


@dataclass(frozen=True, eq=False)
class Sequences:
    """What tags have that classes lack."""

    chains: Chains
    context: IntArray
    """By label: the entity type that this worker gave the token before, or 0."""
    word: IntArray | None
    """By item."""
