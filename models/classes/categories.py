"""Confusion categories: a worker's labels grouped by true and given class, and clustered within each."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from annowidgets.models.classes.mixtures import Clustering, Members
from annowidgets.models.core.arrays import BoolArray, IntArray

RARE = 5
"""With more than two classes, a worker's (true, given) pairs with fewer labels than this are pooled."""


@dataclass(frozen=True)
class Categories:
    """Packs (worker, true class, given class) into one integer, with two pools for each worker."""

    n_classes: int

    @property
    def other_mistakes(self) -> int:
        return self.n_classes**2

    @property
    def other_correct(self) -> int:
        return self.n_classes**2 + 1

    def key(self, worker: IntArray, true: IntArray, given: IntArray) -> IntArray:
        return worker.astype(np.int64) * (self.n_classes**2 + 2) + true * self.n_classes + given

    def split(self, key: IntArray) -> tuple[IntArray, IntArray]:
        """The worker, and `true * n_classes + given` or one of the pools."""
        return np.divmod(key, self.n_classes**2 + 2)

    def pooled(self, key: IntArray, rare: BoolArray) -> IntArray:
        if self.n_classes <= 2:
            return key
        pair = self.split(key)[1]
        pool = np.where(
            pair // self.n_classes == pair % self.n_classes, self.other_correct, self.other_mistakes
        )
        return np.where(rare, key - pair + pool, key)

    def of_labels(self, worker: IntArray, true: IntArray, given: IntArray) -> IntArray:
        """Each label's category, with the rare ones pooled."""
        key = self.key(worker, true, given)
        _, inverse, counts = np.unique(key, return_inverse=True, return_counts=True)
        return self.pooled(key, (counts < RARE)[inverse])


@dataclass(frozen=True, eq=False)
class Assignment:
    """The clusters that a joint fit gave to (category, pattern) pairs."""

    member_keys: IntArray
    """`category * n_patterns + pattern`, sorted."""
    cluster: IntArray


def cluster_labels(
    category: IntArray,
    pattern: IntArray,
    patterns: csr_array,
    how: Clustering,
    known: Assignment | None = None,
    count: IntArray | None = None,
) -> IntArray:
    """Each label's cluster within its category, largest first. Categories in `known` keep its clusters."""
    n_patterns = patterns.shape[0]
    keys, member = np.unique(category * n_patterns + pattern, return_inverse=True)
    counts = np.bincount(member, count)
    group = np.unique(keys // n_patterns, return_inverse=True)[1]
    cluster, unknown = np.zeros(len(keys), dtype=np.intp), np.ones(len(keys), dtype=bool)
    if known is not None and len(known.member_keys):
        place = np.minimum(np.searchsorted(known.member_keys, keys), len(known.member_keys) - 1)
        cluster[:] = known.cluster[place]
        unknown = np.isin(group, group[known.member_keys[place] != keys])
    if unknown.any():
        members = Members(
            np.unique(group[unknown], return_inverse=True)[1], keys[unknown] % n_patterns, patterns
        )
        mixtures = members.fit(counts[unknown].astype(float), how)
        cluster[unknown] = mixtures.responsibility.round(9).argmax(axis=1)

    sizes = np.zeros((group.max(initial=0) + 1, cluster.max(initial=0) + 1))
    np.add.at(sizes, (group, cluster), counts)
    rank = np.argsort(np.argsort(-sizes, axis=1, kind="stable"), axis=1)
    return rank[group, cluster][member]


def same_cluster_f1(worker: IntArray, reference: IntArray, found: IntArray, count: IntArray) -> float:
    """F1 over pairs of one worker's labels, a pair being positive when it shares a cluster.

    Each row stands for `count` labels.
    """

    def n_pairs(*codes: IntArray) -> float:
        sizes = np.bincount(joint_codes(worker, *codes), count)
        return float(sizes @ (sizes - 1)) / 2

    either = n_pairs(reference) + n_pairs(found)
    return 2 * n_pairs(reference, found) / either if either else 1.0


def joint_codes(*columns: IntArray) -> IntArray:
    """Codes from 0, equal where all the columns are."""
    codes = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        codes = np.unique(codes * (int(column.max(initial=0)) + 1) + column, return_inverse=True)[1]
    return codes
