"""L-BFGS as a generator. SciPy's runs to its end, and a fit must be able to pause, show itself and stop."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from annowidgets.models.core.arrays import FloatArray

LogDensity = Callable[[FloatArray], tuple[float, FloatArray]]
"""A value and its gradient."""

_MEMORY = 6


def maximise(
    log_density: LogDensity, start: FloatArray, widths: FloatArray, n_iter: int, tol: float, patience: int
) -> Iterator[tuple[FloatArray, float, bool]]:
    """Yields the start and up to `n_iter` better points, each with its value and whether it has converged.

    It has converged when no step gains, or the last `patience` gains average under `tol`.
    `widths` are the variables' rough scales.
    """
    point, variance = start, widths**2
    value, gradient = log_density(point)
    moves: deque[tuple[FloatArray, FloatArray, float]] = deque(maxlen=_MEMORY)
    recent = deque([value], maxlen=patience + 1)
    for _ in range(n_iter + 1):
        settled = len(recent) > patience and value - recent[0] < patience * tol
        direction = _direction(gradient, moves, variance)
        better = None if settled else _line_search(log_density, point, value, gradient, direction)
        yield point, value, better is None and bool(np.isfinite(value + gradient.sum()))
        if better is None:
            return
        move, change = better[0] - point, gradient - better[2]
        if (curvature := _dot(move, change)) > 1e-12:
            moves.append((move, change, curvature))
        else:
            moves.clear()
        point, value, gradient = better
        recent.append(value)


def _line_search(
    log_density: LogDensity, point: FloatArray, value: float, gradient: FloatArray, direction: FloatArray
) -> tuple[FloatArray, float, FloatArray] | None:
    """Backtracks to a step that gains enough (Armijo's rule), if there is one."""
    slope, step = _dot(direction, gradient), 1.0
    while step * slope > 1e-13 * max(abs(value), 1):
        new_value, new_gradient = log_density(tried := point + step * direction)
        if new_value >= value + 1e-4 * step * slope and np.isfinite(new_gradient.sum()):
            return tried, new_value, new_gradient
        step *= 0.3
    return None


def _direction(
    gradient: FloatArray, moves: deque[tuple[FloatArray, FloatArray, float]], variance: FloatArray
) -> FloatArray:
    if not moves:
        return variance * gradient / max(np.sqrt((variance * gradient**2).max()), 1.0)
    direction, shares = gradient.copy(), []
    for move, change, curvature in reversed(moves):
        shares.append(_dot(move, direction) / curvature)
        direction -= shares[-1] * change
    _, change, curvature = moves[-1]
    direction *= variance * (curvature / _dot(change, variance * change))
    for (move, change, curvature), share in zip(moves, reversed(shares), strict=True):
        direction += (share - _dot(change, direction) / curvature) * move
    return direction


def _dot(a: FloatArray, b: FloatArray) -> float:
    # Not BLAS: on vectors this short, waking its threads costs more than the sum.
    return float(np.einsum("i,i", a, b))
