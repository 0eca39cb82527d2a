"""Intervals around estimates."""

import numpy as np

from annowidgets.models.core.arrays import FloatArray


def wilson_interval(share: FloatArray, count: FloatArray) -> tuple[FloatArray, FloatArray]:
    """A 90% interval around a proportion; 0 to 1 without evidence."""
    z_squared = 1.6449**2
    centre = (count * share + z_squared / 2) / (count + z_squared)
    half = np.sqrt(z_squared * (count * share * (1 - share) + z_squared / 4)) / (count + z_squared)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)
