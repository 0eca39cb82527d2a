"""`explore`: from a file to a review that shows itself."""

import contextlib
import os
import sys
from typing import Any

from annowidgets.data.annotations import Annotations, as_annotations
from annowidgets.errors import InputError
from annowidgets.estimators.registry import default_model, make_model
from annowidgets.kinds.registry import kind_of_metric
from annowidgets.readers import read
from annowidgets.review.given_gold import given_gold
from annowidgets.review.review import Review


def explore(
    source: Any,
    distance: Any = None,
    model: Any = None,
    gold: Any = None,
    gold_log: str | os.PathLike[str] | None = None,
    *,
    reviewer: str | None = None,
    background: bool = True,
    **read_options: Any,
) -> Review:
    """Reads labels, starts a fit, and returns the review as soon as there is a first result.

    source: a path, several paths, a DataFrame or `Annotations`.
    distance: a name, or any function of two labels.
    model: an estimator or its name. By default the clustering Dawid-Skene model for classes and tags,
        and MAS for the rest. One already fitted to these `Annotations` is shown as it is, with its gold.
    gold: labels known to be right: a path (an earlier gold log too), a table, or a Series or dict by task.
    gold_log: a file that keeps each mark; opening it again restores them.
    reviewer: the name that the log records; by default the login name.
    background: with False, every fit finishes before the call that caused it returns.
    read_options: those of `read`, such as `kind`, `tasks`, `field` and `repeats`.
    """
    estimator = None if model is None else make_model(model, distance)
    data = _read_for(
        source,
        distance or getattr(estimator, "distance", None),
        getattr(estimator, "kind", None),
        read_options,
    )
    fitted = model if distance is None and getattr(model, "data_", None) is data else None
    gold = fitted.gold_ if fitted is not None and gold is None else given_gold(data, gold)
    estimator = estimator or default_model(data, distance)
    review = Review(data, estimator, gold, gold_log, reviewer, background, fitted)
    if "ipykernel" in sys.modules:
        # Loaded now, because beside a PyMC import on the other thread it takes several times as long.
        import annowidgets.widgets.explorer  # noqa: F401
    return review.start()


def _read_for(source: Any, distance: Any, kind: Any, options: dict[str, Any]) -> Annotations:
    """The data as a model with this distance and kind will see it."""
    kind = options.pop("kind", None) or kind
    if isinstance(source, Annotations):
        if given := [name for name, value in options.items() if value is not None]:
            raise InputError(f"{given[0]}= has no effect on Annotations: give it when you read the data.")
    elif kind is None and callable(distance):
        # A table's objects reach the function as they are. A file's cells are parsed, if any kind fits them.
        if isinstance(source, str | os.PathLike | list | tuple):
            with contextlib.suppress(InputError):
                return read(source, **options)
        source = read(source, kind="object", **options)
    else:
        implied = kind_of_metric(distance) if isinstance(distance, str) else None
        source = read(source, kind=kind or implied, **options)
    return as_annotations(source, kind, distance)
