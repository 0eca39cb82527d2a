"""The data and the fit as a whole, as the explorer's page draws them (js/explorer/records.ts)."""

from typing import Any

import numpy as np

from annowidgets.cards import has_cards
from annowidgets.data.annotations import Annotations
from annowidgets.estimators.base import Estimator
from annowidgets.models.core.arrays import FloatArray
from annowidgets.writers import formats_for

MOST_LABELS_A_FRAME = 25_000
"""Frames are frequent and are saved in the notebook. The page asks for a larger overview when it rests."""


def describe_data(data: Annotations) -> dict[str, Any]:
    layout = data.coded.layout
    return {
        "kind": data.kind,
        "renderer": data.kind_spec.renderer,
        "nTasks": layout.n_tasks,
        "nLabels": layout.n_labels,
        "workers": [str(worker) for worker in data.coded.workers.tolist()],
        "labelCounts": np.bincount(layout.worker, minlength=layout.n_workers),
        "vocabulary": data.vocabulary,
        "notes": data.notes,
        "formats": [(form.name, form.title, form.holds_any_table) for form in formats_for(data.kind)],
        "hasCards": has_cards(data),
    }


def standing(skill: FloatArray) -> FloatArray:
    """Each worker's rank from 0 (weakest) to 1, which compares across models. Equals share the middle."""
    rounded = np.round(skill, 9)
    ordered = np.sort(rounded)
    rank = (np.searchsorted(ordered, rounded) + np.searchsorted(ordered, rounded, side="right") - 1) / 2
    return rank / (len(skill) - 1) if len(skill) > 1 else np.full(1, 0.5)


def describe_workers(model: Estimator) -> dict[str, Any]:
    estimates = model.estimates_
    return {
        "skill": estimates.skill,
        "low": estimates.skill_low,
        "high": estimates.skill_high,
        "standing": standing(estimates.skill),
    }


def describe_overview(model: Estimator, most_labels: int | None = MOST_LABELS_A_FRAME) -> dict[str, Any]:
    """Each label's error, task after task from the least certain; past `most_labels`, every n-th task."""
    estimates, layout = model.estimates_, model.data_.coded.layout
    stride = -(-layout.n_labels // (most_labels or layout.n_labels))
    tasks = np.argsort(estimates.confidence, kind="stable")[::stride]
    sizes = np.diff(layout.starts)[tasks]
    starts = np.concatenate([[0], np.cumsum(sizes)])
    rows = np.repeat(layout.starts[tasks] - starts[:-1], sizes) + np.arange(starts[-1])
    error = np.nan_to_num(estimates.error[rows], posinf=0)
    # A few wild labels must not flatten all the others; they are drawn at the top edge.
    top = float(min(error.max(), 2 * np.quantile(error, 0.99)) or error.max() or 1)
    return {
        "tasks": tasks,
        "starts": starts,
        "gold": estimates.is_gold[tasks],
        "confidence": estimates.confidence[tasks],
        "workers": layout.worker[rows],
        "heights": np.rint(np.clip(error / top, 0, 1) * 255).astype(np.uint8),
        "top": top,
        "complete": stride == 1,
    }
