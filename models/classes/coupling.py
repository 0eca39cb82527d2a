"""Ties the workers' mixtures to the truth: what the clusters say about each item, and the reverse.

Given an item's true class its workers' cluster ids are independent, so they sum out exactly.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from annowidgets.models.classes.categories import RARE, Assignment, Categories
from annowidgets.models.classes.mixtures import Clustering, Members, Mixtures, MixtureScores, responsibilities
from annowidgets.models.classes.votes import Votes, safe_log
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.codes import one_hot, total_by

_MOST_MEMBERS, _MOST_CELLS = 200_000, 20_000_000
_GIBBS_BURN_IN, _GIBBS_SAMPLES = 5, 20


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
    """As printed, an item's features count once for each of its workers.

    Otherwise they count once in all,
    only for how far a worker's clusters depart from the features of the true class at large, and only
    where workers disagree. Else the mixtures gain by recruiting items that everyone got right.
    """

    def __init__(self, votes: Votes, model: ClusterModel, start: FloatArray, strength: float) -> None:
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
        self._scale = 1.0 if as_printed else float(votes.n_voters.mean())
        weight = votes.weight if as_printed else votes.weight / votes.n_voters[votes.item]
        counted = np.ones(len(weight), dtype=bool) if as_printed else _disputed(votes, given)
        self._spread = votes.by_item(self._cell, len(cells), weight * counted).copy()
        self._spread.eliminate_zeros()
        undisputed = votes.by_item(self._cell, len(cells), weight * ~counted)
        self._fixed_weights = undisputed.T @ (start @ self._to_types)
        (worker, cell_given), cell_pattern = np.divmod(cells // n_patterns, n_types), cells % n_patterns
        key = categories.key(worker[:, None], np.arange(n_types), cell_given[:, None])

        group = np.unique(key, return_inverse=True)[1].reshape(key.shape)
        size = np.bincount(group.ravel(), self._cell_weights(start).ravel())[group]
        kept = size >= (-1 if as_printed else _enough_labels(model))
        kept &= as_printed or kept.sum() <= _MOST_MEMBERS
        key = categories.pooled(key, size < RARE) * n_patterns + cell_pattern[:, None]
        self._keys, member = np.unique(key[kept], return_inverse=True)
        self._member = np.full(key.shape, len(self._keys))
        self._member[kept] = member
        self.members = Members(
            np.unique(self._keys // n_patterns, return_inverse=True)[1], self._keys % n_patterns, patterns
        )

        self._strength = np.ones(self.members.n_groups)
        self._reference: FloatArray = np.zeros(len(self._keys))
        if not as_printed and len(self._keys):
            sizes = np.bincount(self.members.group, self._member_weights(start))
            self._strength = strength * sizes / (sizes + 4 * _enough_labels(model))
            true = categories.split(self._keys // n_patterns)[1] // n_types
            self._reference = self._features_by_class(pattern, patterns)[self._keys % n_patterns, true]

    @property
    def is_empty(self) -> bool:
        return not len(self._keys)

    def start(self, probability: FloatArray, earlier: Mixtures | None = None) -> ClusterState:
        found = earlier or self.members.fit(self._member_weights(self._start), self.model.how)
        counts = self.counts(found.responsibility, probability)
        return ClusterState(found.responsibility, found.alive, counts, self._keys, self._start)

    def maximise(self, state: ClusterState) -> MixtureScores:
        return self.members.maximise(state.counts, state.alive)

    def counts(self, responsibility: FloatArray, probability: FloatArray) -> FloatArray:
        """The exact E-step: expected labels by member and cluster."""
        return responsibility * self._member_weights(probability)[:, None]

    def evidence(self, scores: MixtureScores) -> tuple[FloatArray, FloatArray, float]:
        """Log-likelihoods by item and class, the members' responsibilities, and the rest of the objective."""
        responsibility, log_likelihood = responsibilities(scores.joint)
        by_member = self._strength[self.members.group] * (log_likelihood - self._reference)
        by_cell = np.append(by_member, 0.0)[self._member]
        rest = self._strength @ scores.log_prior / self._scale + (self._fixed_weights * by_cell).sum()
        return (self._spread @ by_cell).T[self.model.entity_type].T, responsibility, float(rest)

    def sample(
        self,
        scores: MixtureScores,
        label_evidence: FloatArray,
        start: FloatArray,
        n_samples: int = _GIBBS_SAMPLES,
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
            true = draw(label_evidence + sum_items @ joint[member, cluster[:, None]])
        return frequency / n_samples, counts.reshape(joint.shape) / n_samples

    def _cell_weights(self, probability: FloatArray) -> FloatArray:
        return (self._spread.T @ (probability @ self._to_types) + self._fixed_weights) * self._scale

    def _member_weights(self, probability: FloatArray) -> FloatArray:
        weights = self._cell_weights(probability).ravel()
        return total_by(self._member.ravel(), weights, len(self._keys) + 1)[:-1]

    def _features_by_class(self, pattern: IntArray, patterns: csr_array) -> FloatArray:
        """[pattern, class]: log P(features | true class), under one mixture for each class."""
        weights = one_hot(pattern, patterns.shape[0]) @ (self._start @ self._to_types)
        each_pattern, each_class = np.divmod(np.arange(weights.size), weights.shape[1])
        members = Members(each_class, each_pattern, patterns)
        mixtures = members.fit(weights.ravel(), self.model.how)
        scores = members.maximise(mixtures.responsibility * weights.reshape(-1, 1), mixtures.alive)
        return responsibilities(scores.joint)[1].reshape(weights.shape)


def is_worth_coupling(votes: Votes, model: ClusterModel) -> bool:
    """A quick look, for the default form: whether any category can be large enough, and the whole not too."""
    largest = np.bincount(votes.worker * votes.n_classes + votes.label).max()
    return largest >= _enough_labels(model) and len(votes.item) * (model.entity_type.max() + 1) <= _MOST_CELLS


def _enough_labels(model: ClusterModel) -> float:
    """A smaller category has merely learnt its own members. One of this size has a fifth of full strength."""
    return max(20.0, (model.how.n_clusters or 3) * model.patterns.shape[1] / 2)


def _disputed(votes: Votes, given: IntArray) -> BoolArray:
    """By label: whether its item was given more than one class."""
    any_given = np.empty(votes.n_items, dtype=given.dtype)
    any_given[votes.item] = given
    return (np.bincount(votes.item, given != any_given[votes.item]) > 0)[votes.item]
