"""The interface that all estimators share: Crowd-Kit's, over a fit that can be watched and stopped."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from annowidgets.data.annotations import Annotations, as_annotations
from annowidgets.data.gold import Gold, match_gold
from annowidgets.errors import InputError, NotFittedError
from annowidgets.estimators.blas import on_one_thread
from annowidgets.estimators.estimates import Estimates
from annowidgets.models.core.arrays import FloatArray
from annowidgets.presenters import presenter
from annowidgets.progress import with_progress


@dataclass(frozen=True)
class Step:
    """One moment of a fit. Yielding it is cheap; the work of a snapshot is done only when asked."""

    stage: str
    """Such as "distances", "em", "compiling" or "map"."""
    iteration: int
    snapshot: Callable[[], Any] | None = None
    """Builds the estimator as fitted so far. None while there is nothing new; the last step has one."""


class Estimator:
    """Subclasses keep their arguments unchanged as attributes, and implement `_steps`."""

    data_: Annotations
    gold_: Gold
    estimates_: Estimates

    saved_attributes: ClassVar[tuple[str, ...]] = ()

    def estimate(self, data: Annotations, gold: Gold) -> Estimates:
        raise NotImplementedError(f"{type(self).__name__} must define estimate(self, data, gold).")

    def _steps(self, data: Annotations, gold: Gold, previous: Self | None) -> Iterator[Step]:
        """Runs the fit without changing `self`; snapshots come from `_fitted`."""
        fitted = type(self)(**self.get_params())
        vars(fitted).update(estimates_=fitted.estimate(data, gold), data_=data, gold_=gold)
        yield Step("scoring", 0, lambda: fitted)

    def _dask_steps(self, frame: Any, true_labels: Any) -> Iterator[Step]:
        raise InputError(
            "Only MAS(inference='em') and DawidSkene, without initial_error, take a Dask DataFrame. "
            f"For {self!r}, pass frame.compute()."
        )

    def iter_fit(self, data: Any, true_labels: Any = None, previous: Self | None = None) -> Iterator[Step]:
        """Fits one iteration at a time. `previous`, fitted to the same data, lends the work it has done."""
        if type(data).__module__.startswith("dask"):
            return self._dask_steps(data, true_labels)
        data = as_annotations(data, getattr(self, "kind", None), getattr(self, "distance", None))
        if previous is not None and getattr(previous, "data_", None) is not data:
            previous = None
        return on_one_thread(self._steps(data, match_gold(data, true_labels), previous))

    def fit(self, data: Any, true_labels: Any = None) -> Self:
        """Fits to the end. If interrupted, the estimator keeps the result that it had."""
        latest = None
        for step in with_progress(self.iter_fit(data, true_labels), type(self).__name__):
            latest = step.snapshot or latest
        assert latest is not None
        self.__dict__ = vars(latest())
        return self

    def fit_predict(self, data: Any, true_labels: Any = None) -> pd.Series:
        return self.fit(data, true_labels).labels_

    def _fitted(self, data: Annotations, gold: Gold, estimates: Estimates, **more: Any) -> Self:
        fitted = type(self)(**self.get_params())
        vars(fitted).update(data_=data, gold_=gold, estimates_=estimates, **more)
        return fitted

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        if unknown := sorted(params.keys() - known.keys()):
            raise InputError(f"{type(self).__name__} has no setting {unknown[0]!r}; it has {list(known)}.")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        changed = [
            f"{name}={getattr(self, name)!r}"
            for name, parameter in inspect.signature(type(self)).parameters.items()
            if repr(getattr(self, name)) != repr(parameter.default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def _repr_html_(self) -> str | None:
        is_local_fit = isinstance(vars(self).get("data_"), Annotations)
        return presenter("model_summary")(self) if is_local_fit else None

    def __sklearn_is_fitted__(self) -> bool:
        return "estimates_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        # Not inherited from BaseEstimator, because importing scikit-learn takes longer than most fits.
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit(data) first.")

    @property
    def _estimates(self) -> Estimates:
        self._check_fitted()
        return self.estimates_

    @cached_property
    def labels_(self) -> pd.Series:
        """The answer for each task."""
        answers = self._estimates.answer
        return self.data_.label_series(answers, self.data_.coded.tasks).rename("agg_label")

    @cached_property
    def skills_(self) -> pd.Series:
        return pd.Series(self._estimates.skill, index=self.data_.coded.workers, name="skill")

    @property
    def loss_history_(self) -> list[float]:
        return list(self._estimates.loss_history)

    @property
    def converged_(self) -> bool:
        """False if the fit stopped at its limit of iterations, or has not ended yet."""
        return self._estimates.converged

    @property
    def notes_(self) -> list[str]:
        return list(self._estimates.notes)

    @cached_property
    def annotations_(self) -> pd.DataFrame:
        """One row a label, with its estimated error."""
        error, coded = self._estimates.error, self.data_.coded
        return self.data_.frame.iloc[coded.rows].reset_index(drop=True).assign(error=error)

    @cached_property
    def tasks_(self) -> pd.DataFrame:
        estimates = self._estimates
        return pd.DataFrame(
            {
                "answer": self.labels_,
                "confidence": estimates.confidence,
                "difficulty": estimates.difficulty,
                "tie": estimates.tie,
                "gold": estimates.is_gold,
                "n_labels": np.diff(self.data_.coded.layout.starts),
            }
        )

    @cached_property
    def workers_(self) -> pd.DataFrame:
        estimates, layout = self._estimates, self.data_.coded.layout
        return pd.DataFrame(
            {
                "skill": self.skills_,
                "skill_low": estimates.skill_low,
                "skill_high": estimates.skill_high,
                "n_labels": np.bincount(layout.worker, minlength=layout.n_workers),
                **self._worker_columns(),
            }
        )

    def _worker_columns(self) -> dict[str, FloatArray]:
        return {}
