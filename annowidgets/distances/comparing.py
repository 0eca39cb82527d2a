"""Comparing pairs of labels: by a kind's own distance, or by the user's function, checked."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.distances.pair_cache import PairCache, digest
from annowidgets.distances.spreading import spread
from annowidgets.errors import LabelError
from annowidgets.kinds import Kind
from annowidgets.kinds.cells import show
from annowidgets.models.core.arrays import FloatArray, IntArray, ObjectArray

Distance = str | Callable[[Any, Any], Any] | None

MOST_PAIRS = 8000
"""In one batch, so that its arrays stay in the processor's cache."""

# 1 − cosine and the like can land a hair below zero.
_ROUNDING = 1e-6


class BadPairError(Exception):
    """Carries the pair's position and what went wrong, for a caller who knows the task and workers."""


class Comparer:
    """One distance over any labels. A function is asked once for each two different labels, in each order."""

    def __init__(self, data: Annotations, distance: Distance, cache: str | Path | None = None) -> None:
        self.kind, self._as_given = data.kind_spec, data.as_given
        self.distance = distance if callable(distance) else self.kind.metric(distance)
        self._cache = PairCache(distance, cache) if callable(distance) else None

    def __call__(self, labels: ObjectArray, left: IntArray, right: IntArray, n_jobs: int = 1) -> FloatArray:
        """Between `labels[left[i]]` and `labels[right[i]]`; 0 where the two positions are one."""
        result = np.zeros(len(left))
        differ = np.flatnonzero(left != right)
        if not len(differ):
            return result
        low, high = np.minimum(left, right)[differ], np.maximum(left, right)[differ]
        same, _ = pd.factorize(low.astype(np.int64) * len(labels) + high)
        # Codes are given in order of appearance, so a new pair is one that raises the running maximum.
        first = differ[np.flatnonzero(np.diff(np.maximum.accumulate(same), prepend=-1))]
        compare = self._fresh if self._cache is None else self._remembered
        result[differ] = compare(labels, left, right, first, n_jobs)[same]
        return result

    def _fresh(
        self, labels: ObjectArray, left: IntArray, right: IntArray, wanted: IntArray, n_jobs: int
    ) -> FloatArray:
        n_batches = max(min(n_jobs, len(wanted)), -(-len(wanted) // MOST_PAIRS))
        batches = []
        for positions in np.array_split(wanted, n_batches):
            ends, used = pd.factorize(np.append(left[positions], right[positions]))
            own = (
                list(map(self._as_given, labels[used])) if callable(self.distance) else labels[used].tolist()
            )
            batches.append((self.kind, self.distance, own, *ends.reshape(2, -1), positions))
        return np.concatenate(spread(_compare, batches, n_jobs))

    def _remembered(
        self, labels: ObjectArray, left: IntArray, right: IntArray, wanted: IntArray, n_jobs: int
    ) -> FloatArray:
        assert self._cache is not None
        ends = left[wanted].tolist(), right[wanted].tolist()
        name = {code: digest(self.kind.key(labels[code])) for code in {*ends[0], *ends[1]}}
        keys = [b"".join(sorted((name[a], name[b]))) for a, b in zip(*ends, strict=True)]
        values = np.array(self._cache.get(keys), dtype=float)
        if len(new := np.flatnonzero(np.isnan(values))):
            values[new] = self._fresh(labels, left, right, wanted[new], n_jobs)
            self._cache.put(
                {keys[at]: value for at, value in zip(new.tolist(), values[new].tolist(), strict=True)}
            )
        return values


def _compare(
    kind: Kind, distance: Any, labels: list[Any], left: IntArray, right: IntArray, positions: IntArray
) -> FloatArray:
    """One batch, perhaps in another process. `positions` are the pairs' names in errors."""
    if callable(distance):
        pairs = zip(positions.tolist(), left.tolist(), right.tolist(), strict=True)
        return np.array([_both_ways(distance, labels[a], labels[b], at) for at, a, b in pairs])
    try:
        return kind.pair_distances(labels, left, right, distance)
    except LabelError:
        for at, a, b in zip(positions, left, right, strict=True):
            try:
                kind.pair_distances([labels[a], labels[b]], np.array([0]), np.array([1]), distance)
            except LabelError as cause:
                raise BadPairError(at, f"failed: {cause}") from None
        raise


def _both_ways(function: Callable[[Any, Any], Any], a: Any, b: Any, at: int) -> float:
    return _checked(function, a, b, at) / 2 + _checked(function, b, a, at) / 2


def _checked(function: Callable[[Any, Any], Any], a: Any, b: Any, at: int) -> float:
    try:
        result = function(a, b)
    except Exception as error:
        problem = f"raised {type(error).__name__}: {error}. It was given {show(a)} and {show(b)}."
        raise BadPairError(at, f"{problem} Make it handle these labels.") from error
    if type(result) is float and 0 <= result < math.inf:
        return result
    try:
        value = math.nan if isinstance(result, str | bytes) else float(np.asarray(result).item())
    except (TypeError, ValueError, OverflowError):
        value = math.nan
    if not -_ROUNDING <= value < math.inf:
        problem = f"gave {show(result)} for {show(a)} and {show(b)}."
        raise BadPairError(at, f"{problem} It must give a finite number, 0 or more.")
    return max(value, 0.0)
