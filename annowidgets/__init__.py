"""Which answer is right, whom to trust, and what each worker gets wrong.

>>> import annowidgets as aw
>>> review = aw.explore("translations.csv")  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from annowidgets.data.annotations import Annotations as Annotations

# Loaded on first use, so that `import annowidgets` and `annowidgets --help` cost nothing.
_HOMES = {
    "AnnoError": "errors",
    "AnnoWarning": "errors",
    "InputError": "errors",
    "Annotations": "data.annotations",
    "limits": "data.limits",
    "read": "readers",
    "write": "writers",
    "MAS": "estimators.mas",
    "SAD": "estimators.baselines",
    "BAU": "estimators.baselines",
    "RandomUser": "estimators.baselines",
    "ZenCrowd": "estimators.baselines",
    "MajorityVote": "estimators.majority_vote",
    "DawidSkene": "estimators.dawid_skene",
    "ClusteringDawidSkene": "estimators.clustering",
    "save": "estimators.storage",
    "load": "estimators.storage",
    "agreement": "analysis.agreement",
    "evaluate": "analysis.evaluation",
    "flag_workers": "analysis.flags",
    "explore": "exploring",
    "Review": "exploring",
    "WorkerCards": "widgets.worker_cards",
    "Playground": "widgets.playground",
    "FitStepper": "widgets.fit_stepper",
    "Quiz": "widgets.quiz",
}
_SUBMODULES = ("charts", "datasets", "kinds", "models", "report", "simulate")

__all__ = [*_HOMES, *_SUBMODULES]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"annowidgets.{name}")
    if name in _HOMES:
        return getattr(import_module(f"annowidgets.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'annowidgets' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
