"""Altair charts of a fitted model, which show offline and can be restyled and saved."""

from importlib import import_module
from typing import Any

# Loaded on first use: a model's summary must not wait for Altair.
_HOMES = {
    "agreement": "workers",
    "cluster_features": "mistakes",
    "confusion": "mistakes",
    "convergence": "fit",
    "embedding": "fit",
    "offline": "display",
    "quality": "fit",
    "skills": "workers",
    "summary_html": "summary",
    "worker_error": "workers",
}

__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"annowidgets.charts has no {name!r}; it has {', '.join(_HOMES)}.")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
