"""Thousands of small Bernoulli mixtures, one for each group, fitted together.

Items with the same features are one *pattern*, so the work grows with distinct (group, pattern) pairs,
the *members*, and with the features that occur in each group, the *slots*.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from annowidgets.models.classes.votes import softmax
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.codes import one_hot

MOST_AUTO_CLUSTERS = 5
_SMOOTHING = 0.1
_ITERATIONS = 15


@dataclass(frozen=True)
class Clustering:
    n_clusters: int | None = 3
    """None chooses by BIC."""
    n_init: int = 4
    seed: int | None = 0


@dataclass(frozen=True, eq=False)
class Mixtures:
    """The E-step's result, from which the M-step recovers the paper's b."""

    responsibility: FloatArray
    """[member, cluster]."""
    alive: BoolArray
    """[group, cluster]: groups may use fewer clusters than there is room for."""


@dataclass(frozen=True, eq=False)
class MixtureScores:
    joint: FloatArray
    """[member, ..., cluster]: log P(cluster, features | group)."""
    log_prior: FloatArray
    """[group, ...]."""


class Members:
    """`patterns` is patterns × features, sparse and binary; `group` and `pattern` are by member."""

    def __init__(self, group: IntArray, pattern: IntArray, patterns: csr_array) -> None:
        self.group, self.n_groups = group, int(group.max(initial=-1)) + 1
        self.features = patterns[pattern]
        self.n_features = n_features = max(patterns.shape[1], 1)
        owner = np.repeat(group, np.diff(self.features.indptr))
        slots, slot = np.unique(owner * n_features + self.features.indices, return_inverse=True)
        self._has = csr_array(
            (np.ones(len(slot)), slot, self.features.indptr), shape=(len(group), len(slots))
        )
        self._slot_group = slots // n_features
        self._sum_members = one_hot(group, self.n_groups)
        self._sum_slots = one_hot(self._slot_group, self.n_groups)
        self._n_slots = np.bincount(self._slot_group, minlength=self.n_groups)

    def maximise(self, counts: FloatArray, alive: BoolArray) -> MixtureScores:
        """The M-step from expected counts [member, ..., cluster], and the members' scores under it."""
        shape, counts = counts.shape[1:], counts.reshape(len(counts), -1)
        size = self._sum_members @ counts
        total = size + 2 * _SMOOTHING
        on = (self._has.T @ counts + _SMOOTHING) / total[self._slot_group]
        log_on, log_off = np.log(on), np.log1p(-on)
        n_unseen, unseen = (self.n_features - self._n_slots)[:, None], _SMOOTHING / total
        none_on = self._sum_slots @ log_off + n_unseen * np.log1p(-unseen)
        all_on = self._sum_slots @ log_on + n_unseen * np.log(unseen)

        share = (size.reshape(-1, *shape) + _SMOOTHING) * alive
        log_share = np.log(np.where(alive, share / share.sum(axis=-1, keepdims=True), 1.0))
        log_prior = _SMOOTHING * (((none_on + all_on).reshape(-1, *shape) + log_share) * alive).sum(axis=-1)
        base = np.where(alive, none_on.reshape(-1, *shape) + log_share, -np.inf)
        return MixtureScores(
            (self._has @ (log_on - log_off)).reshape(-1, *shape) + base[self.group], log_prior
        )

    def fit(self, weight: FloatArray, how: Clustering) -> Mixtures:
        """Each group's best of `n_init` starts. `n_clusters=None` chooses each group's number by BIC.

        A start depends on a member's features alone, so a group's result is the same whatever other
        groups are fitted with it, and changes little when its members do.
        """
        sizes = range(1, MOST_AUTO_CLUSTERS + 1) if how.n_clusters is None else [how.n_clusters]
        responsibility = np.zeros((len(weight), max(sizes)))
        alive = np.zeros((self.n_groups, max(sizes)), dtype=bool)
        best = np.full(self.n_groups, -np.inf)
        log_size = np.log(np.maximum(self._sum_members @ weight, 2.0))
        for size in sizes:
            found, log_likelihood = self._best_start(weight, size, how.n_init if size > 1 else 1, how.seed)
            merit = log_likelihood - 0.5 * size * (self._n_slots + 1) * log_size
            better = merit > best
            best[better], alive[better, :size] = merit[better], True
            responsibility[better[self.group], :size] = found[better[self.group]]
        return Mixtures(responsibility, alive)

    def _best_start(
        self, weight: FloatArray, n_clusters: int, n_init: int, seed: int | None
    ) -> tuple[FloatArray, FloatArray]:
        directions = np.random.default_rng(seed).normal(0, 2, (self.features.shape[1], n_init * n_clusters))
        responsibility, log_totals = responsibilities(
            (self.features @ directions).reshape(-1, n_init, n_clusters)
        )
        alive = np.ones((1, 1, n_clusters), dtype=bool)
        for _ in range(_ITERATIONS if n_clusters > 1 else 1):
            responsibility, log_totals = responsibilities(
                self.maximise(responsibility * weight[:, None, None], alive).joint
            )
        log_likelihood = self._sum_members @ (log_totals * weight[:, None])
        chosen = log_likelihood.round(6).argmax(axis=1)
        return responsibility[np.arange(len(weight)), chosen[self.group]], log_likelihood.max(axis=1)


def responsibilities(joint: FloatArray) -> tuple[FloatArray, FloatArray]:
    """By member: each cluster's responsibility, and log P(features | group)."""
    # NumPy reduces a short axis many times faster when it is the outermost in memory.
    return softmax(np.moveaxis(np.moveaxis(joint, -1, 0).copy(), 0, -1))
