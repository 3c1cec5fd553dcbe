"""The dual problem over a working set, as a quadratic program for cvxopt.

With Z the working set's rows and g the dual's slopes, the step x in their multipliers solves

    minimise ½ xᵀZZᵀx + gᵀx   subject to   −α ≤ x ≤ C − α,   yᵀx = 0.

In cvxopt's notation P = ZZᵀ, q = g, G = [−I; I], h = [α; C − α], A = yᵀ and b = 0. Its s is
the room left to each bound, and its z the force with which that bound pushes back.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from cvxopt import matrix, solvers

from detector.core.arrays import Floats, Indices
from detector.core.errors import DetectorError
from detector.svm.hessian import hessian
from detector.svm.problem import Problem, Solution


def optimise(problem: Problem, start: Solution, chosen: Indices, accuracy: float) -> Floats:
    """The best multipliers that differ from `start` only at `chosen`, to a relative `accuracy`."""
    program = _Program(problem, start, chosen)
    rounding_error = 1e-17 * float(program.costs @ problem.squared_lengths[chosen])
    result = program.solve(
        abstol=accuracy * max(start.dual, 0),
        reltol=accuracy,
        feastol=max(accuracy, 1e-7, rounding_error),
    )
    values = program.values + _view(result["x"])
    # An interior-point method only approaches the bounds. Put on them the multipliers that they
    # push against, and be more choosy about which if that would move the margins.
    firmness = values.max() * _view(result["z"]) / _view(result["s"])
    multipliers = start.multipliers.copy()
    for least in np.logspace(0, 18, 10):
        at_zero, at_cost = firmness.reshape(2, -1) > least
        multipliers[chosen] = np.select([at_zero, at_cost], [0, program.costs], values)
        rounded = problem.feasible(multipliers)
        if abs(program.hessian.times(rounded[chosen] - values)).max() < np.sqrt(accuracy):
            break
    return rounded


class _Program:
    """The program's data. P, G and kktsolver are callbacks: they write to their arguments."""

    def __init__(self, problem: Problem, start: Solution, chosen: Indices):
        self.signs, self.costs = problem.signs[chosen], problem.costs[chosen]
        self.values, self.slopes = start.multipliers[chosen], start.margins[chosen] - 1
        self.hessian = hessian(problem, chosen)

    @np.errstate(all="ignore")
    def solve(self, **tolerances: float) -> dict[str, Any]:
        try:
            return solvers.coneqp(
                P=self.P,
                q=matrix(self.slopes),
                G=self.G,
                h=matrix(self.room(self.values)),
                A=matrix(self.signs[None]),
                b=matrix(0.0),
                kktsolver=self.kktsolver,
                initvals=self.interior_point(),
                options={"show_progress": False, **tolerances},
            )
        except (ArithmeticError, ValueError) as error:
            raise DetectorError(
                "the SVM's numbers overflowed: standardise the features and bring C nearer to 1"
            ) from error

    def room(self, values: Floats) -> Floats:
        return np.concatenate([values, self.costs - values])

    def interior_point(self) -> dict[str, Any]:
        """A start near the present multipliers, with every product sᵢzᵢ well above zero."""
        inside = np.clip(self.values, 0.1 * self.costs, 0.9 * self.costs)
        x, s = inside - self.values, self.room(inside)
        z = np.maximum(-_G(self.slopes + self.hessian.times(x)), 0)
        z += max(s @ z / len(s), 1e-6 * s.mean()) / s
        return {"x": matrix(x), "s": matrix(s), "z": matrix(z)}

    def P(self, x: Any, y: Any, alpha: float = 1.0, beta: float = 0.0) -> None:
        _view(y)[:] = alpha * self.hessian.times(_view(x)) + beta * _view(y)

    def G(self, x: Any, y: Any, alpha: float = 1.0, beta: float = 0.0, trans: str = "N") -> None:
        product = _G(_view(x)) if trans == "N" else _G_transposed(_view(x))
        _view(y)[:] = alpha * product + beta * _view(y)

    def kktsolver(self, W: dict[str, Any]) -> Callable[[Any, Any, Any], None]:
        """Eliminating z leaves ZZᵀ plus a diagonal, bordered by the one equality constraint."""
        scale = _view(W["di"])
        solve = self.hessian.inverse((scale**2).reshape(2, -1).sum(axis=0))
        border = solve(self.signs)

        def newton_step(x: Any, y: Any, z: Any) -> None:
            step = solve(_view(x) + _G_transposed(scale**2 * _view(z)))
            y[0] = (self.signs @ step - y[0]) / (self.signs @ border)
            _view(x)[:] = step - y[0] * border
            _view(z)[:] = scale * (_G(_view(x)) - _view(z))

        return newton_step


def _G(x: Floats) -> Floats:
    return np.concatenate([-x, x])


def _G_transposed(z: Floats) -> Floats:
    lower, upper = z.reshape(2, -1)
    return upper - lower


def _view(column: Any) -> Floats:
    """A cvxopt column as a NumPy vector that shares its memory."""
    return np.asarray(column).reshape(-1)
