"""Means of noisy offsets, shrunk towards 0 as far as their noise calls for."""

import numpy as np

from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.models.core.ragged import offsets


def trimmed_means(
    values: FloatArray, group: IntArray, n_groups: int, trim: float
) -> tuple[FloatArray, FloatArray, IntArray]:
    """By group and column: the mean without the `trim` share at either end, and the rows' own variance.

    That variance over the number of rows is the mean's (Yuen's estimate). Also returns the rows by group.
    """
    n = np.bincount(group, minlength=n_groups)
    cut, starts, owner = (trim * n).astype(int), offsets(n), np.sort(group)
    low, high, at = (starts[:-1] + cut)[owner], (starts[1:] - cut - 1)[owner], np.arange(len(group))
    kept, is_kept = np.maximum(n - 2 * cut, 1), (at >= low) & (at <= high)
    means, variances = np.zeros((2, n_groups, values.shape[1]))
    for column, own in enumerate(values.T):
        clipped = own[np.lexsort((own, group))][np.clip(at, low, high)]
        means[:, column] = np.bincount(owner, clipped * is_kept, n_groups) / kept
        centred = clipped - (np.bincount(owner, clipped, n_groups) / np.maximum(n, 1))[owner]
        variances[:, column] = n * np.bincount(owner, centred**2, n_groups) / (kept * np.maximum(kept - 1, 1))
    return means, variances, n


def shrunk_mean(values: FloatArray, trim: float, level: float) -> FloatArray:
    """The trimmed mean of each column, as far as it stands out from chance; exactly 0 where it does not.

    What the columns share and how they differ are judged apart, since the first is the likelier and is
    measured better. Each is multiplied by 1 − (F* / F)², where chance passes F* with probability `level`.
    """
    from scipy.special import fdtri

    n, shared, total = len(values), values.mean(axis=1, keepdims=True), np.zeros(values.shape[1])
    for part, size in (shared, 1), (values - shared, values.shape[1] - 1):
        (mean,), (variance,), _ = trimmed_means(part, np.zeros(n, dtype=np.intp), 1, trim)
        if size and mean.any():
            chance = fdtri(size, size * (n - 2 * int(trim * n) - 1), 1 - level) * variance.sum() / n
            total += mean * max(1 - (chance / (mean @ mean)) ** 2, 0)
    return total


def shrunk_group_means(
    values: FloatArray, group: IntArray, n_groups: int, trim: float, level: float
) -> FloatArray:
    """Each group's trimmed means, by empirical Bayes; 0 in a column where they differ only by chance."""
    from scipy.special import chdtri

    means, variances, n = trimmed_means(values, group, n_groups, trim)
    if not (several := n > 2).any():
        return np.zeros_like(means)
    pooled = np.average(variances[several], axis=0, weights=n[several] - 1)
    # A careless group's means are noisier. The pooled variance counts as much as a few rows of its own.
    noise = ((n - 1).clip(0)[:, None] * variances + 5 * pooled) / ((n - 1).clip(0) + 5)[:, None]
    noise = noise / np.maximum(n, 1)[:, None] + 1e-12
    excess = (means**2 / noise)[several].sum(axis=0) - chdtri(several.sum(), level)
    spread = np.maximum(excess, 0) / (1 / noise[several]).sum(axis=0)
    return means * spread / (spread + noise)
