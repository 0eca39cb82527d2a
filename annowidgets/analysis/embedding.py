"""The picture of one task: its labels around the truth, with the answer and the gold."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from annowidgets.distances.label_distances import LabelDistances
from annowidgets.estimators.base import Estimator
from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.mas.embedding import place, place_one, radius_from_centre

Point = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Embedding:
    """The truth is at the origin. Only the distance from it compares across tasks."""

    points: FloatArray
    """n × 2, in the task's row order; each point's radius is that label's estimated error."""
    answer: Point
    gold: Point | None


def distances_of(model: Estimator) -> LabelDistances:
    """The distances that the model was fitted to; for a model without any, its kind's default."""
    return getattr(model, "distances_", None) or LabelDistances(model.data_)


def embed_task(
    model: Estimator,
    task: int,
    gold: Any = None,
    previous: FloatArray | None = None,
    between: FloatArray | None = None,
    distances: LabelDistances | None = None,
) -> Embedding:
    """`task` is a position in `data_.coded.tasks`; `previous` the points of its last frame.

    `gold` may be newer than the model: it reaches the centre once the model has learnt it.
    `between` (the task's distance matrix) and `distances` only save work.
    """
    distances = distances or distances_of(model)
    estimates, rows = model.estimates_, model.data_.coded.layout.rows(task)
    between = distances.matrix(task) if between is None else between
    points = place(between, np.maximum(estimates.error[rows], 0), previous)

    def position(label: Any) -> Point:
        away = distances.to_label(task, label)
        weights = model.weights_[rows] if hasattr(model, "weights_") else np.ones(len(away))
        x, y = place_one(points, away, radius_from_centre(between, away, weights))
        return float(x), float(y)

    if estimates.is_gold[task]:
        answer = (0.0, 0.0)
    elif (row := estimates.answer_row[task]) >= 0:
        answer = (float(points[row - rows.start, 0]), float(points[row - rows.start, 1]))
    else:
        answer = position(estimates.answer[task])
    if estimates.is_gold[task]:
        return Embedding(points, answer, answer)
    return Embedding(points, answer, None if gold is None else position(gold))
