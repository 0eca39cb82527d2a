"""The check for functions that take a finished fit."""

from typing import Any

from annowidgets.errors import InputError
from annowidgets.estimators.base import Estimator


def fitted_model(model: Any) -> Estimator:
    """A fitted estimator itself, or a review's, once that has learnt all the gold."""
    if not isinstance(model, Estimator | type) and hasattr(model, "mark_gold"):
        model = model.final_model()
    if not isinstance(model, Estimator):
        raise InputError(f"Expected a fitted estimator or a review, not {type(model).__name__}.")
    model._check_fitted()
    return model
