"""Ties the workers' mixtures to the truth: what the clusters say about each item, and the reverse.

Given an item's true class its workers' cluster ids are independent, so they sum out exactly.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from annowidgets.models.classes.categories import RARE, Assignment, Categories
from annowidgets.models.classes.corrections import ClassCorrections
from annowidgets.models.classes.mixtures import Clustering, Members, Mixtures, MixtureScores, responsibilities
from annowidgets.models.classes.votes import Votes, safe_log
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.codes import one_hot, total_by

_MOST_MEMBERS = 200_000
_GIBBS_BURN_IN = 5


@dataclass(frozen=True, eq=False)
class ClusterModel:
    """The features and settings of the clustering model."""

    entity_type: IntArray
    """By class: the class that categories use. B-PER and I-PER are both PER."""
    pattern: IntArray
    patterns: csr_array
    how: Clustering
    as_printed: bool = False
    gibbs: bool = False


@dataclass(frozen=True, eq=False)
class ClusterState(Mixtures):
    counts: FloatArray
    """Expected labels by member and cluster."""
    member_keys: IntArray
    start: FloatArray
    """The probabilities that chose the categories, which a refit must use again."""

    @property
    def assignment(self) -> Assignment:
        return Assignment(self.member_keys, self.responsibility.round(9).argmax(axis=1))


class Coupling:
    """As printed, each label adds log P(features | worker, true class, given class) to its item's score.

    The default form subtracts log P(features | true class), which the prior already counts, and multiplies
    by `coupling` over the mean number of voters. It leaves out small categories, whose mixtures only repeat
    their members, and items on which all agree, which the mixtures would otherwise gain by taking over.
    """

    def __init__(self, votes: Votes, model: ClusterModel, start: FloatArray, rules: ClassCorrections) -> None:
        self.votes, self.model, self._start = votes, model, start
        self._rng = np.random.default_rng(model.how.seed)
        pattern, patterns, as_printed = model.pattern, model.patterns, model.as_printed
        n_types, n_patterns = int(model.entity_type.max()) + 1, patterns.shape[0]
        self._to_types = np.eye(n_types)[model.entity_type]
        given, categories = model.entity_type[votes.label], Categories(n_types)

        # A cell is a (worker, given class, pattern); with a true class it names one member.
        cells, self._cell = np.unique(
            (votes.worker.astype(np.int64) * n_types + given) * n_patterns + pattern[votes.item],
            return_inverse=True,
        )
        counted = _disputed(votes, given) | as_printed
        self._spread = votes.by_item(self._cell, len(cells), votes.weight * counted).copy()
        self._spread.eliminate_zeros()
        undisputed = votes.by_item(self._cell, len(cells), votes.weight * ~counted)
        self._fixed_weights = undisputed.T @ (start @ self._to_types)
        (worker, cell_given), cell_pattern = np.divmod(cells // n_patterns, n_types), cells % n_patterns
        key = categories.key(worker[:, None], np.arange(n_types), cell_given[:, None])

        group = np.unique(key, return_inverse=True)[1].reshape(key.shape)
        size = np.bincount(group.ravel(), self._cell_weights(start).ravel())[group]
        least, per_parameter = rules.coupled_labels
        large = size >= max(least, per_parameter * (model.how.n_clusters or 3) * patterns.shape[1])
        kept = (large & (large.sum() <= _MOST_MEMBERS)) | as_printed
        key = categories.pooled(key, size < RARE) * n_patterns + cell_pattern[:, None]
        self.member_keys, member = np.unique(key[kept], return_inverse=True)
        self._member = np.full(key.shape, len(self.member_keys))
        self._member[kept] = member
        category, member_pattern = np.divmod(self.member_keys, n_patterns)
        self.members = Members(np.unique(category, return_inverse=True)[1], member_pattern, patterns)

        self._power = 1.0
        self._reference: FloatArray | float = 0.0
        if not as_printed and len(category):
            self._power = rules.coupling / votes.n_voters.mean()
            self._reference = self._features_by_class()[
                member_pattern, categories.split(category)[1] // n_types
            ]

    def start(self, probability: FloatArray, earlier: Mixtures | None = None) -> ClusterState:
        found = earlier or self.members.fit(self._member_weights(self._start), self.model.how)
        counts = self.counts(found.responsibility, probability)
        return ClusterState(found.responsibility, found.alive, counts, self.member_keys, self._start)

    def maximise(self, state: ClusterState) -> MixtureScores:
        return self.members.maximise(state.counts, state.alive)

    def counts(self, responsibility: FloatArray, probability: FloatArray) -> FloatArray:
        """The exact E-step: expected labels by member and cluster."""
        return responsibility * self._member_weights(probability)[:, None]

    def evidence(self, scores: MixtureScores) -> tuple[FloatArray, FloatArray, float]:
        """Log-likelihoods by item and class, the members' responsibilities, and the rest of the objective."""
        responsibility, log_likelihood = responsibilities(scores.joint)
        by_cell = self._power * np.append(log_likelihood - self._reference, 0.0)[self._member]
        rest = self._power * scores.log_prior.sum() + (self._fixed_weights * by_cell).sum()
        return (self._spread @ by_cell).T[self.model.entity_type].T, responsibility, float(rest)

    def sample(
        self, scores: MixtureScores, from_labels: FloatArray, start: FloatArray, n_samples: int = 20
    ) -> tuple[FloatArray, FloatArray]:
        """The printed model's Gibbs E-step: class frequencies by item, and counts by member and cluster."""
        votes, joint = self.votes, scores.joint
        member = self._member[self._cell][:, self.model.entity_type]
        sum_items = votes.by_item(np.arange(len(member)), len(member))

        def draw(log_scores: FloatArray) -> IntArray:
            return (log_scores + self._rng.gumbel(size=log_scores.shape)).argmax(axis=1)

        true = draw(safe_log(start))
        frequency, counts = np.zeros(start.shape), np.zeros(joint.size)
        for sweep in range(_GIBBS_BURN_IN + n_samples):
            current = member[np.arange(len(member)), true[votes.item]]
            cluster = draw(joint[current])
            if sweep >= _GIBBS_BURN_IN:
                frequency[np.arange(len(true)), true] += 1
                counts += np.bincount(current * joint.shape[1] + cluster, votes.weight, minlength=joint.size)
            true = draw(from_labels + sum_items @ joint[member, cluster[:, None]])
        return frequency / n_samples, counts.reshape(joint.shape) / n_samples

    def _cell_weights(self, probability: FloatArray) -> FloatArray:
        return self._spread.T @ (probability @ self._to_types) + self._fixed_weights

    def _member_weights(self, probability: FloatArray) -> FloatArray:
        weights = self._cell_weights(probability).ravel()
        return total_by(self._member.ravel(), weights, len(self.member_keys) + 1)[:-1]

    def _features_by_class(self) -> FloatArray:
        """[pattern, class]: log P(features | true class), under one mixture for each class."""
        weights = one_hot(self.model.pattern) @ (self._start @ self._to_types)
        each_pattern, each_class = np.divmod(np.arange(weights.size), weights.shape[1])
        members = Members(each_class, each_pattern, self.model.patterns)
        mixtures = members.fit(weights.ravel(), self.model.how)
        scores = members.maximise(mixtures.responsibility * weights.reshape(-1, 1), mixtures.alive)
        return responsibilities(scores.joint)[1].reshape(weights.shape)


def _disputed(votes: Votes, given: IntArray) -> BoolArray:
    """By label: whether its item was given more than one class."""
    any_given = np.empty(votes.n_items, dtype=given.dtype)
    any_given[votes.item] = given
    return (np.bincount(votes.item, given != any_given[votes.item]) > 0)[votes.item]
