"""Multidimensional annotation scaling."""

from collections.abc import Iterator
from typing import Any, Self

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold
from annowidgets.estimators.base import Step
from annowidgets.estimators.distance_based import DistanceEstimator
from annowidgets.models import baselines


class MAS(DistanceEstimator):
    def __init__(
        self,
        kind: Any = None,
        distance: Any = None,
        form: str = "free",
        inference: str = "auto",
        merge: bool = False,
        random_state: int = 0,
        n_jobs: int | None = None,
        cache: Any = None,
    ) -> None:
        self.kind, self.distance, self.n_jobs, self.cache = kind, distance, n_jobs, cache
        self.form, self.inference, self.merge, self.random_state = form, inference, merge, random_state

    def _steps(self, data: Annotations, gold: Gold, previous: Self | None) -> Iterator[Step]:
        distances, seen = yield from self._measure(data, gold, previous)
        scores = baselines.scores_of(seen, baselines.mas(seen))
        yield Step("em", 0, lambda: self._conclude(data, gold, distances, scores))
