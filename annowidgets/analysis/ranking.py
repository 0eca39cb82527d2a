"""Workers' places by skill. Every list, chart and sentence that ranks workers takes them from here."""

import numpy as np

from annowidgets.models.core.arrays import FloatArray, IntArray


def places(skill: FloatArray) -> IntArray:
    """1 plus the number of better workers. Skills that are equal to nine decimals share a place."""
    key = -np.round(skill, 9)
    return np.searchsorted(np.sort(key), key) + 1


def standing(place: IntArray) -> FloatArray:
    """Places from 0 (last) to 1 (first), which compare across crowds. Equals share the middle of theirs."""
    middle = place + (np.bincount(place)[place] - 1) / 2
    return (len(place) - middle) / (len(place) - 1) if len(place) > 1 else np.full(1, 0.5)
