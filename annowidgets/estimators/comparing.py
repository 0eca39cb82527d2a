"""Comparing pairs of labels: by a kind's own distance, or by the user's function, checked."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annowidgets.errors import LabelError
from annowidgets.kinds import Kind
from annowidgets.kinds.cells import show
from annowidgets.models.arrays import FloatArray, IntArray

Distance = str | Callable[[Any, Any], Any] | None

# 1 − cosine and the like can land a hair below zero.
_ROUNDING = 1e-6


class BadPairError(Exception):
    """Carries the pair's position and what went wrong, for a caller who knows the task and workers."""


@dataclass(frozen=True)
class Comparer:
    """Small and picklable, so that it can be sent to other processes with a batch of labels."""

    kind: Kind
    distance: str | Callable[[Any, Any], Any]

    def __call__(self, labels: Sequence[Any], left: IntArray, right: IntArray) -> FloatArray:
        if callable(self.distance):
            pairs = enumerate(zip(left.tolist(), right.tolist(), strict=True))
            return np.array([_both_ways(self.distance, labels[a], labels[b], at) for at, (a, b) in pairs])
        try:
            return self.kind.pair_distances(labels, left, right, self.distance)
        except LabelError as error:
            for at, (a, b) in enumerate(zip(left, right, strict=True)):
                try:
                    self.kind.pair_distances(
                        [labels[a], labels[b]], np.array([0]), np.array([1]), self.distance
                    )
                except LabelError as cause:
                    raise BadPairError(at, f"failed: {cause}") from None
            raise error


def _both_ways(function: Callable[[Any, Any], Any], a: Any, b: Any, at: int) -> float:
    return _checked(function, a, b, at) / 2 + _checked(function, b, a, at) / 2


def _checked(function: Callable[[Any, Any], Any], a: Any, b: Any, at: int) -> float:
    try:
        result = function(a, b)
    except Exception as error:
        problem = f"raised {type(error).__name__}: {error}. It was given {show(a)} and {show(b)}."
        raise BadPairError(at, f"{problem} Make it handle these labels.") from error
    try:
        value = math.nan if isinstance(result, str | bytes) else float(np.asarray(result).item())
    except (TypeError, ValueError, OverflowError):
        value = math.nan
    if not -_ROUNDING <= value < math.inf:
        problem = f"gave {show(result)} for {show(a)} and {show(b)}."
        raise BadPairError(at, f"{problem} It must give a finite number, 0 or more.")
    return max(value, 0.0)
