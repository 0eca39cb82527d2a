"""The baselines of the MAS paper."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold
from annowidgets.estimators.base import Step
from annowidgets.estimators.distance_based import DistanceEstimator
from annowidgets.models import baselines
from annowidgets.models.disagreement import Disagreement


class SAD(DistanceEstimator):
    def __init__(
        self, kind: Any = None, distance: Any = None, n_jobs: int | None = None, cache: Any = None
    ) -> None:
        self.kind, self.distance, self.n_jobs, self.cache = kind, distance, n_jobs, cache

    def _steps(self, data: Annotations, gold: Gold, previous: Self | None) -> Iterator[Step]:
        distances, seen = yield from self._measure(data, gold, previous)
        scores = baselines.scores_of(seen, baselines.sad(seen))
        yield Step("em", 0, lambda: self._conclude(data, gold, distances, scores))


class BAU(DistanceEstimator):
    def __init__(
        self, kind: Any = None, distance: Any = None, n_jobs: int | None = None, cache: Any = None
    ) -> None:
        self.kind, self.distance, self.n_jobs, self.cache = kind, distance, n_jobs, cache

    def _steps(self, data: Annotations, gold: Gold, previous: Self | None) -> Iterator[Step]:
        distances, seen = yield from self._measure(data, gold, previous)
        scores = baselines.scores_of(seen, baselines.bau(seen))
        yield Step("em", 0, lambda: self._conclude(data, gold, distances, scores))


class RandomUser(DistanceEstimator):
    def __init__(
        self,
        kind: Any = None,
        distance: Any = None,
        random_state: int = 0,
        n_jobs: int | None = None,
        cache: Any = None,
    ) -> None:
        self.kind, self.distance, self.n_jobs, self.cache = kind, distance, n_jobs, cache
        self.random_state = random_state

    def _steps(self, data: Annotations, gold: Gold, previous: Self | None) -> Iterator[Step]:
        distances, seen = yield from self._measure(data, gold, previous)
        scores = baselines.scores_of(
            seen, np.random.default_rng(self.random_state).random(seen.layout.n_labels)
        )
        yield Step("em", 0, lambda: self._conclude(data, gold, distances, scores))


class ZenCrowd(DistanceEstimator):
    def __init__(
        self, kind: Any = None, distance: Any = None, n_jobs: int | None = None, cache: Any = None
    ) -> None:
        self.kind, self.distance, self.n_jobs, self.cache = kind, distance, n_jobs, cache

    def _steps(self, data: Annotations, gold: Gold, previous: Self | None) -> Iterator[Step]:
        distances, seen = yield from self._measure(data, gold, previous)
        scores = baselines.scores_of(
            seen, baselines.sad(Disagreement(seen.layout, (seen.pairs > 0) * 1.0, seen.to_gold))
        )
        yield Step("em", 0, lambda: self._conclude(data, gold, distances, scores))
