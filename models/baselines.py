"""The simple distance-based models."""

import numpy as np

from .arrays import FloatArray
from .disagreement import Disagreement
from .scores import Scores


def scores_of(seen: Disagreement, error: FloatArray) -> Scores:
    layout = seen.layout
    error = np.where(seen.has_gold, seen.to_gold, error)
    count = seen.by_worker(layout.vote)
    skill = 1 - seen.by_worker(layout.vote * error) / count
    half = 0.5 / np.sqrt(count)
    weights = layout.vote / ((1 - skill) ** 2 + 1e-3)[layout.worker]
    difficulty = seen.by_task(layout.vote * error) / seen.by_task(layout.vote)
    return Scores(error, weights, difficulty, skill, skill - half, skill + half)


def sad(seen: Disagreement) -> FloatArray:
    total, peers = seen.to_peers
    return np.where(peers > 0, total / np.maximum(peers, 1), total.sum() / max(peers.sum(), 1))


def bau(seen: Disagreement) -> FloatArray:
    total, peers = seen.to_peers
    return (seen.by_worker(total) / np.maximum(seen.by_worker(peers), 1))[seen.layout.worker]


def mas(seen: Disagreement) -> FloatArray:
    layout = seen.layout
    task, worker, vote = layout.task, layout.worker, layout.vote
    variance = np.ones(layout.n_workers)
    for _ in range(10):
        weights = vote / variance[worker]
        total = seen.by_task(weights)[task]
        pull = seen.neighbour_sums(seen.pairs**2, weights) / total
        squared = np.maximum(pull - seen.by_task(weights * pull)[task] / (2 * total), 0)
        squared = np.where(seen.has_gold, seen.to_gold**2, squared)
        spread = (seen.by_task(weights * squared) + squared.mean() + 1e-12) / seen.by_task(vote)
        squared += spread[task] / total
        variance = (seen.by_worker(vote * squared / spread[task]) + 3) / (seen.by_worker(vote) + 3)
    return squared**0.35 * (variance[worker] * spread[task]) ** 0.15
