"""The checks that charts, reports and widgets make of what they are given."""

from collections.abc import Iterable
from typing import Any

from annowidgets.data.annotations import Annotations
from annowidgets.errors import InputError, NotFittedError
from annowidgets.estimators.base import Estimator


def require_fitted(model: Any, needed_by: str) -> Estimator:
    """A fitted estimator as it is; of a review, its latest one."""
    if not isinstance(model, Estimator):
        given, model = model, getattr(model, "model", None)
        if not isinstance(model, Estimator):
            raise InputError(
                f"{needed_by} takes a fitted model or a review, such as aw.explore(data); "
                f"it was given a {type(given).__name__}."
            )
    if "estimates_" not in vars(model):
        raise NotFittedError(f"This {type(model).__name__} is not fitted yet: call fit(data) first.")
    return model


def worker_codes(data: Annotations, workers: Any) -> list[int]:
    """The positions of one worker, or of several."""
    several = isinstance(workers, Iterable) and not isinstance(workers, str)
    names = list(workers) if several else [workers]
    if not names:
        raise InputError("workers is empty: name at least one, or leave it out.")
    return [_known(data.coded.worker_code(name), name, data.coded.workers) for name in names]


def task_code(data: Annotations, task: Any) -> int:
    return _known(data.coded.task_code(task), task, data.coded.tasks)


def _known(code: int | None, given: Any, ids: Any) -> int:
    if code is None:
        examples = ", ".join(map(repr, ids[:3].tolist()))
        raise InputError(
            f"There is no {ids.name} {given!r} in this data; its {ids.name}s are like {examples}."
        )
    return code
