"""What a distance-based model concludes, and how an answer is picked from it."""

from dataclasses import dataclass

import numpy as np

from .arrays import BoolArray, FloatArray, IntArray
from .layout import Layout


@dataclass(frozen=True, eq=False)
class Scores:
    error: FloatArray
    weights: FloatArray
    difficulty: FloatArray
    skill: FloatArray
    skill_low: FloatArray
    skill_high: FloatArray


def pick(layout: Layout, error: FloatArray, label: IntArray) -> tuple[IntArray, BoolArray]:
    """Each task's row of least error, and whether a different label is as good."""
    starts = layout.starts[:-1]
    best = error <= np.minimum.reduceat(error, starts)[layout.task] * (1 + 1e-9)
    row = np.minimum.reduceat(np.where(best, np.arange(len(error)), len(error)), starts)
    return row, np.logical_or.reduceat(best & (label != label[row][layout.task]), starts)
