"""Running independent batches here, or wherever joblib is set up to run them."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from annowidgets.errors import InputError

Result = TypeVar("Result")


def job_count(n_jobs: int | None) -> int:
    """As in scikit-learn: -1 is every core, and None is one unless `joblib.parallel_config` says more."""
    if n_jobs is not None and (not isinstance(n_jobs, int | np.integer) or n_jobs == 0):
        raise InputError(f"n_jobs must be a number of processes, -1 for all cores, or None; not {n_jobs!r}.")
    if n_jobs == 1 or (n_jobs is None and "joblib" not in sys.modules):
        return 1
    import joblib

    return max(joblib.effective_n_jobs(n_jobs), 1)


def spread(work: Callable[..., Result], batches: Sequence[tuple[Any, ...]], n_jobs: int) -> list[Result]:
    """`work(*batch)` for each batch, in order."""
    if n_jobs == 1 or len(batches) == 1:
        return [work(*batch) for batch in batches]
    import joblib

    return joblib.Parallel(n_jobs)(joblib.delayed(work)(*batch) for batch in batches)
