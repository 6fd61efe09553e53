"""Matrices that are mostly zeros, in whichever form multiplies fastest."""

from typing import Any

import numpy as np

from dsep.design.arrays import Integers

DENSE = 4000
"""With fewer entries than this, SciPy's overhead costs more than the zeros do."""

Matrix = Any
"""A sparse or a plain matrix."""


def quickest(matrix: Matrix) -> Matrix:
    """A sparse matrix in the form that multiplies fastest."""
    rows, columns = matrix.shape
    return matrix.toarray() if rows * columns < DENSE + 4 * matrix.nnz else matrix.tocsr()


def ones_at(rows: Integers, columns: Integers, shape: tuple[int, int]) -> Matrix:
    """The sparse matrix that counts how often each of these places is named."""
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)
