"""A task's labels on a plane, each at exactly its estimated error from the truth at the origin."""

import numpy as np

from annowidgets.models.core.arrays import FloatArray

_ROUNDS = 40
_TINY = 1e-12


def place(distances: FloatArray, radii: FloatArray, previous: FloatArray | None = None) -> FloatArray:
    """Points (n × 2) at the given radii, turned so that the gaps between them best match `distances`.

    With `previous` the result starts from, and is aligned to, that frame, so the picture never flips.
    """
    directions = _principal_directions(distances, radii)
    if previous is not None:
        directions = _unit(previous, _unit(directions @ _rotation(directions, previous), directions))
    for _ in range(_ROUNDS):
        points = directions * radii[:, None]
        gaps = np.linalg.norm(points[:, None] - points[None], axis=2)
        stretch = np.divide(distances, gaps, out=np.zeros_like(gaps), where=gaps > _TINY)
        # The majorisation step of SMACOF for each point with the others held still, kept on its circle.
        pull = points.sum(0) - points + stretch.sum(1)[:, None] * points - stretch @ points
        # Half steps: all points move at once, and full ones make pairs swap places for ever.
        directions = _unit(directions + _unit(pull, directions), directions)
    points = directions * radii[:, None]
    return points if previous is None else points @ _rotation(points, previous)


def place_one(points: FloatArray, distances: FloatArray, radius: float) -> FloatArray:
    """Where on the circle of `radius` one more label lies, given its distances to the placed ones."""
    angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    candidates = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    gaps = np.linalg.norm(candidates[:, None] - points[None], axis=2)
    return candidates[np.argmin(((gaps - distances) ** 2).sum(1))]


def radius_from_centre(between: FloatArray, distances: FloatArray, weights: FloatArray) -> float:
    """How far a label at `distances` from the others lies from their weighted centre."""
    share = weights / weights.sum()
    return float(np.sqrt(max(share @ distances**2 - share @ between**2 @ share / 2, 0.0)))


def _principal_directions(distances: FloatArray, radii: FloatArray) -> FloatArray:
    n = len(radii)
    # Identical labels share a fallback direction; others are spread by the golden angle.
    angles = 2.399963 * np.argmax(distances <= _TINY, axis=1) + np.pi / 4
    spread = np.column_stack([np.cos(angles), np.sin(angles)])
    if n < 2:
        return spread
    values, vectors = np.linalg.eigh((radii[:, None] ** 2 + radii[None] ** 2 - distances**2) / 2)
    leading = vectors[:, :-3:-1] * np.sqrt(np.maximum(values[:-3:-1], 0))
    # A little of the spread lets points leave a line, on which the steps alone would keep them.
    return _unit(_unit(leading, spread) + 0.05 * spread, spread)


def _unit(vectors: FloatArray, fallback: FloatArray) -> FloatArray:
    length = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(length > _TINY, vectors / np.maximum(length, _TINY), fallback)


def _rotation(points: FloatArray, target: FloatArray) -> FloatArray:
    left, _, right = np.linalg.svd(points.T @ target)
    return left @ right
