"""Krippendorff's alpha from sums of distances, so that nothing grows with the square of the values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.models.core.layout import Layout


@dataclass(frozen=True)
class Alpha:
    """`value` is NaN where it is undefined; the interval is NaN where there are too few tasks."""

    value: float
    low: float
    high: float
    observed: float
    expected: float


def pairable_votes(layout: Layout) -> FloatArray:
    """Each row's weight: its share of one vote, and 0 on tasks that only one worker labelled."""
    workers = np.bincount(layout.task, layout.vote)
    return layout.vote * (workers[layout.task] > 1.5)


def nominal_totals(classes: IntArray, votes: FloatArray) -> FloatArray:
    """Each row's summed distance to all rows, where different classes are at distance 1."""
    return votes.sum() - np.bincount(classes, votes)[classes]


def squared_totals(points: FloatArray, votes: FloatArray) -> FloatArray:
    """The same for squared Euclidean distance; `points` has one row a label."""
    shifted = points - points[np.argmax(votes)]
    squares = ((shifted - votes @ shifted / votes.sum()) ** 2).sum(axis=1)
    return votes.sum() * squares + votes @ squares


def absolute_totals(values: FloatArray, votes: FloatArray) -> FloatArray:
    """The same for the absolute difference of numbers."""
    order = np.argsort(values)
    ordered = values[order] - values[np.argmax(votes)]
    below, mass = np.cumsum(votes[order]), np.cumsum(votes[order] * ordered)
    totals = np.empty(len(values))
    totals[order] = ordered * (2 * below - below[-1]) + mass[-1] - 2 * mass
    return totals


def midranks(values: FloatArray, votes: FloatArray) -> FloatArray:
    """The scale on which Krippendorff's ordinal distance is a squared difference."""
    _, rank = np.unique(values, return_inverse=True)
    counts = np.bincount(rank, votes)
    return (np.cumsum(counts) - counts / 2)[rank]


def alpha(layout: Layout, votes: FloatArray, within: FloatArray, totals: FloatArray, level: float) -> Alpha:
    """With a jackknife interval over tasks. `within` follows `layout.pairs`; `totals` is by row."""
    left, right = layout.pairs
    weighted, own = 2 * votes[left] * votes[right] * within, layout.worker[left] == layout.worker[right]
    counts = np.bincount(layout.task, votes).round()
    used = counts > 0

    def by_task(rows: IntArray | slice, values: FloatArray) -> FloatArray:
        return np.bincount(layout.task[rows], values, minlength=layout.n_tasks)[used].astype(float)

    # A worker's repeats are one value, and a value is never paired with itself.
    inside, repeats = by_task(left, weighted * ~own), by_task(left, weighted * own)
    reach, counts = by_task(slice(None), votes * totals) - repeats, counts[used]
    n, seen = counts.sum(), inside / (counts - 1)
    if n == 0:
        return Alpha(*[np.nan] * 5)
    observed, expected = seen.sum() / n, reach.sum() / (n * (n - 1))
    if expected <= 0:
        return Alpha(np.nan, np.nan, np.nan, 0.0, 0.0)
    value = 1 - observed / expected
    others = reach.sum() - 2 * reach + inside
    valid = others > 1e-9 * reach.sum()
    margin = np.nan
    if (m := int(valid.sum())) > 2:
        without = 1 - ((seen.sum() - seen) * (n - counts - 1))[valid] / others[valid]
        margin = _quantile(level, m - 1) * np.sqrt((m - 1) * without.var())
    return Alpha(*map(float, (value, *_interval(value, margin), observed, expected)))


def group_alphas(
    group: IntArray, distance: FloatArray, n_groups: int, expected: float, level: float
) -> tuple[FloatArray, FloatArray, FloatArray, IntArray]:
    """1 − each group's mean distance over the expected one, its interval, and its count of tasks."""
    count = np.bincount(group, minlength=n_groups)
    scale = expected if expected > 0 else np.nan
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.bincount(group, distance, minlength=n_groups) / count
        squares = np.bincount(group, (distance - mean[group]) ** 2, minlength=n_groups)
        # One task's worth of the common spread keeps two lucky tasks from giving an interval of no width.
        variance = (squares + (distance.var() if len(distance) else 0)) / count
        sizes, size = np.unique(count, return_inverse=True)
        margin = _quantile(level, sizes - 1)[size] * np.sqrt(variance / count) / scale
    value = 1 - mean / scale
    return value, *_interval(value, margin), count


def _interval(value: Any, margin: Any) -> tuple[Any, Any]:
    return np.maximum(value - margin, np.minimum(value, -1)), np.minimum(value + margin, 1)


def _quantile(level: float, degrees: IntArray | int) -> FloatArray:
    from scipy.special import stdtrit

    return np.asarray(stdtrit(degrees, (1 + level) / 2))
