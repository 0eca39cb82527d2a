"""Sums and groups over integer codes."""

import numpy as np
from scipy.sparse import csr_array

from annowidgets.models.core.arrays import FloatArray, IntArray


def total_by(codes: IntArray, values: FloatArray, n_codes: int = 0) -> FloatArray:
    """The sum of the values under each code."""
    return np.bincount(codes, values, n_codes).astype(float, copy=False)


def one_hot(codes: IntArray, n_codes: int = 0) -> csr_array:
    """Codes × rows: multiplying by it sums the rows that share a code."""
    shape = n_codes or int(codes.max(initial=-1)) + 1, len(codes)
    return csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))), shape=shape)
