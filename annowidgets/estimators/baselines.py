"""The baselines of the MAS paper, behind the same interface as MAS."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Self

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold
from annowidgets.distances.comparing import Distance
from annowidgets.estimators.base import Step
from annowidgets.estimators.distance_based import DistanceEstimator, DistanceInputs, with_convergence
from annowidgets.estimators.settings import check_count, check_number, random_generator
from annowidgets.kinds import Kind
from annowidgets.models.mas import baselines
from annowidgets.models.mas.baselines import BaselineFit


class _Baseline(DistanceEstimator):
    @abstractmethod
    def _rank(self, inputs: DistanceInputs) -> Iterable[BaselineFit]:
        """One for each iteration."""

    def _steps(self, data: Annotations, gold: Gold, previous: Self | None) -> Iterator[Step]:
        inputs = yield from self._inputs(data, gold, previous)
        for iteration, baseline in enumerate(self._rank(inputs)):
            yield Step("scoring", iteration, partial(self._snapshot, inputs, baseline))

    def _snapshot(self, inputs: DistanceInputs, baseline: BaselineFit) -> Self:
        scores = baselines.scores_of(inputs.evidence, inputs.statistics, baseline)
        estimates = inputs.estimates(scores, baseline.skills, baseline.loss_history)
        is_last = baseline.converged or len(baseline.loss_history) == getattr(self, "n_iter", None)
        estimates = with_convergence(estimates, is_last, baseline.converged, " Raise n_iter or tol.")
        return self._concluded(inputs, estimates, scores.weights)


class SAD(_Baseline):
    """Smallest average distance: each task's most central label. The majority vote of complex labels."""

    def _rank(self, inputs: DistanceInputs) -> Iterable[BaselineFit]:
        return [baselines.smallest_average_distance(inputs.evidence, inputs.statistics)]


class BAU(_Baseline):
    """Best available user: the label of the worker who, over all tasks, is closest to others and to gold."""

    def _rank(self, inputs: DistanceInputs) -> Iterable[BaselineFit]:
        return [baselines.best_available_user(inputs.evidence, inputs.statistics)]


class RandomUser(_Baseline):
    """A random worker's label: what collecting one label a task would have given."""

    def __init__(
        self,
        kind: str | Kind | None = None,
        distance: Distance = None,
        random_state: int | None = 0,
        *,
        n_jobs: int | None = None,
        cache: str | Path | None = None,
    ) -> None:
        super().__init__(kind, distance, n_jobs=n_jobs, cache=cache)
        self.random_state = random_state

    def _rank(self, inputs: DistanceInputs) -> Iterable[BaselineFit]:
        rng = random_generator(self.random_state)
        return [baselines.random_user(inputs.evidence, inputs.statistics, rng)]


class ZenCrowd(_Baseline):
    """A vote among exactly equal labels, weighted by each worker's accuracy (Demartini and others 2012)."""

    def __init__(
        self,
        kind: str | Kind | None = None,
        distance: Distance = None,
        n_iter: int = 100,
        tol: float = 1e-5,
        *,
        n_jobs: int | None = None,
        cache: str | Path | None = None,
    ) -> None:
        super().__init__(kind, distance, n_jobs=n_jobs, cache=cache)
        self.n_iter, self.tol = n_iter, tol

    def _rank(self, inputs: DistanceInputs) -> Iterable[BaselineFit]:
        check_count("n_iter", self.n_iter)
        check_number("tol", self.tol)
        label = inputs.data.coded.label
        return baselines.zencrowd(inputs.evidence, inputs.statistics, label, self.n_iter, self.tol)
