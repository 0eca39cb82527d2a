"""Which estimator serves which data."""

from typing import Any

import annowidgets
from annowidgets.data.annotations import Annotations
from annowidgets.errors import InputError
from annowidgets.estimators.base import Estimator

MODEL_NAMES = {
    "mas": "MAS",
    "sad": "SAD",
    "bau": "BAU",
    "random-user": "RandomUser",
    "zencrowd": "ZenCrowd",
    "majority-vote": "MajorityVote",
    "dawid-skene": "DawidSkene",
    "clustering": "ClusteringDawidSkene",
}


def default_model(data: Annotations, distance: Any = None) -> Estimator:
    """The clustering Dawid-Skene model for classes and tags; MAS for the rest, or if a distance is given."""
    by_class = data.kind in ("category", "tags") and distance is None
    return make_model("clustering" if by_class else "mas", distance)


def make_model(model: Any, distance: Any = None) -> Estimator:
    """A fresh, unfitted estimator from an instance, a class or a name, set to `distance` if one is given."""
    if isinstance(model, str):
        name = model.lower().replace("_", "-")
        spellings = {**MODEL_NAMES, **{title.lower(): title for title in MODEL_NAMES.values()}}
        if name in spellings:
            model = getattr(annowidgets, spellings[name])
    if isinstance(model, type) and issubclass(model, Estimator):
        model = model()
    if not isinstance(model, Estimator):
        raise InputError(f"model={model!r} is not an estimator, nor one of {', '.join(MODEL_NAMES)}.")
    fresh = type(model)(**model.get_params())
    return fresh if distance is None else fresh.set_params(distance=distance)
