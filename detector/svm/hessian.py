"""Two ways to multiply by ZZᵀ and to solve (ZZᵀ + D)x = r, for a diagonal D.

Z has a row yᵢ(xᵢ − centre) for each of the m samples in a working set, and d columns.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import LinAlgError, blas, cho_factor, cho_solve

from detector.core.arrays import Floats, Indices
from detector.svm.problem import Problem

Solve = Callable[[Floats], Floats]

RIDGE = 4e-15
"""Added to D, relative to the trace of ZZᵀ, so that rounding cannot make the system singular."""
COLUMNS_AT_ONCE = 512


class Gram:
    """Holds ZZᵀ. A factorisation costs m³/3."""

    def __init__(self, problem: Problem, chosen: Indices):
        self._upper = np.zeros((len(chosen), len(chosen)), order="F")
        for first in range(0, problem.X.shape[1], COLUMNS_AT_ONCE):
            block = _rows(problem, chosen, slice(first, first + COLUMNS_AT_ONCE))
            blas.dsyrk(1.0, block.T, beta=1.0, c=self._upper, trans=True, overwrite_c=True)
        self._scratch = np.empty_like(self._upper)
        self._ridge = RIDGE * self._upper.trace()

    def times(self, vector: Floats) -> Floats:
        return blas.dsymv(1.0, self._upper, vector)

    def inverse(self, diagonal: Floats) -> Solve:
        self._scratch[:] = self._upper
        return _inverse(self._scratch, diagonal + self._ridge)


class LowRank:
    """Holds Z, and inverts by Woodbury's identity. A factorisation costs md²."""

    def __init__(self, problem: Problem, chosen: Indices):
        self._rows = _rows(problem, chosen, slice(None))
        self._ridge = RIDGE * np.vdot(self._rows, self._rows)

    def times(self, vector: Floats) -> Floats:
        return self._rows @ (vector @ self._rows)

    def inverse(self, diagonal: Floats) -> Solve:
        rows, diagonal = self._rows, diagonal + self._ridge
        inner = _inverse(blas.dsyrk(1.0, rows.T / np.sqrt(diagonal)), 1.0)
        return lambda vector: (vector - rows @ inner((vector / diagonal) @ rows)) / diagonal


def hessian(problem: Problem, chosen: Indices) -> Gram | LowRank:
    """The cheaper form for a working set of this size."""
    form = LowRank if len(chosen) > 2 * problem.X.shape[1] else Gram
    return form(problem, chosen)


def capacity(features: int) -> int:
    """The largest working set that takes about 500 MB and a second to factorise."""
    in_memory = 6e7 / (2 * features + 100)  # two copies of Z, and cvxopt's own vectors
    return int(max(5000, min(in_memory, 4e10 / features**2)))


def _rows(problem: Problem, chosen: Indices, columns: slice) -> Floats:
    rows = problem.X[chosen, columns] - problem.centre[columns]
    rows *= problem.signs[chosen, None]
    return rows


def _inverse(upper: Floats, diagonal: Floats | float) -> Solve:
    """Add to the diagonal of a symmetric matrix, and factorise it in place."""
    upper[np.diag_indices_from(upper)] += diagonal
    try:
        factor = cho_factor(upper, overwrite_a=True, check_finite=False)
    except LinAlgError as error:
        raise ArithmeticError from error  # on which cvxopt returns its last iterate
    return lambda vector: cho_solve(factor, vector, check_finite=False)
