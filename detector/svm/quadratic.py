"""The dual problem over a working set, as a quadratic program for cvxopt.

With Z the working set's rows yᵢxᵢ and g the dual's slopes, the step s in their multipliers solves

    minimise ½ sᵀZZᵀs + gᵀs   subject to   −α ≤ s ≤ C − α,   yᵀs = 0.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from cvxopt import matrix, solvers
from scipy.linalg import blas, cho_factor, cho_solve

from detector.core.arrays import Floats, Indices
from detector.svm.problem import Problem, Solution

Solve = Callable[[Floats], Floats]


class Gram:
    """ZZᵀ held in full: best with few rows for the number of features."""

    def __init__(self, rows: Floats):
        self._upper = blas.dsyrk(1.0, rows.T, trans=True)
        self._factor = np.empty_like(self._upper)
        self._ridge = 1e-13 * self._upper.diagonal()

    def times(self, vector: Floats) -> Floats:
        return blas.dsymv(1.0, self._upper, vector)

    def inverse(self, diagonal: Floats) -> Solve:
        self._factor[:] = self._upper
        self._factor[np.diag_indices(len(diagonal))] += diagonal + self._ridge
        factor = cho_factor(self._factor, overwrite_a=True, check_finite=False)
        return lambda vector: cho_solve(factor, vector, check_finite=False)


def optimise(problem: Problem, start: Solution, chosen: Indices, accuracy: float) -> Floats:
    """The best multipliers that differ from `start` only at `chosen`."""
    signs, costs, values = problem.signs[chosen], problem.costs[chosen], start.multipliers[chosen]
    rows = problem.X[chosen] - problem.centre
    rows *= signs[:, None]
    unit = costs.mean()
    rows *= np.sqrt(unit)
    hessian = Gram(rows)
    m = len(chosen)

    def view(x: Any) -> Floats:
        return np.asarray(x)[:, 0]

    def P(x: Any, y: Any, alpha: float = 1.0, beta: float = 0.0) -> None:
        view(y)[:] = alpha * hessian.times(view(x)) + beta * view(y)

    def G(x: Any, y: Any, alpha: float = 1.0, beta: float = 0.0, trans: str = "N") -> None:
        v = view(x)
        product = np.concatenate([-v, v]) if trans == "N" else v[m:] - v[:m]
        view(y)[:] = alpha * product + beta * view(y)

    def kktsolver(W: dict[str, Any]) -> Callable[..., None]:
        scale = view(W["di"])
        solve = hessian.inverse(scale[:m] ** 2 + scale[m:] ** 2)
        along = solve(signs)

        def newton(x: Any, y: Any, z: Any) -> None:
            pushed = view(z) * scale**2
            step = solve(view(x) + pushed[m:] - pushed[:m])
            y[0] = (signs @ step - y[0]) / (signs @ along)
            step -= y[0] * along
            view(x)[:] = step
            view(z)[:] = scale * (np.concatenate([-step, step]) - view(z))

        return newton

    result = solvers.coneqp(
        P,
        matrix(start.margins[chosen] - 1),
        G,
        matrix(np.concatenate([values, costs - values]) / unit),
        A=matrix(signs[None]),
        b=matrix(0.0),
        kktsolver=kktsolver,
        options={
            "show_progress": False,
            "abstol": accuracy * max(start.dual, 0) / unit,
            "reltol": accuracy,
            "feastol": 1e-7,
        },
    )
    values = values + unit * view(result["x"])
    binding = view(result["z"]) > view(result["s"])
    multipliers = start.multipliers.copy()
    multipliers[chosen] = np.where(binding[:m], 0, np.where(binding[m:], costs, values))
    return problem.feasible(multipliers)
