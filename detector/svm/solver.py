"""The working-set method: cvxopt solves for the multipliers in doubt while the rest stay put."""

import math
from dataclasses import replace

import numpy as np
from threadpoolctl import ThreadpoolController

from detector.core.arrays import Floats, Indices
from detector.core.errors import DetectorError
from detector.svm.hessian import capacity
from detector.svm.problem import Problem, Solution, pull
from detector.svm.quadratic import optimise
from detector.svm.screening import screen

MAX_ROUNDS = 30
SMALL = 300
"""A working set this size costs next to nothing, even at full accuracy."""
FULL_ACCURACY = 1e-12
MAX_STRENGTH = 1e14
"""Past this value of C times the samples' squared length, float64 cannot resolve any slack."""
NARROWEST = 1e-6
"""The narrowest hard margin that counts as one, relative to the samples' length."""

_LIBRARIES = ThreadpoolController()


def solve(problem: Problem, start: Floats, tol: float) -> Solution:
    """Improve on `start` until the relative duality gap is at most `tol`, or stops falling."""
    # BLAS rounds its sums differently for each number of threads.
    with _LIBRARIES.limit(limits=1, user_api="blas"):
        if problem.prior.any():
            unchanged = problem.solution(np.zeros_like(start))
            if unchanged.primal == 0:  # an optimum of 0 has no relative gap to close
                return unchanged
        if problem.costs.max() > MAX_STRENGTH / problem.spread:
            return _hard_margin(problem, start, tol)
        return _soft_margin(problem, start, tol)


def _soft_margin(
    problem: Problem, start: Floats, tol: float, ceiling: float = math.inf
) -> Solution:
    """Stops early once the optimum is proved to exceed `ceiling`."""
    samples = int(np.count_nonzero(problem.costs))
    most = min(samples, capacity(problem.X.shape[1]))
    multipliers = problem.feasible(start)
    if samples > SMALL:
        multipliers = screen(problem, multipliers, 2 * tol)
    solution = problem.solution(multipliers)
    for attempt in range(MAX_ROUNDS):
        chosen = _working_set(problem, solution, SMALL * 2**attempt, most)
        accuracy = FULL_ACCURACY if len(chosen) <= SMALL or attempt > 1 else tol / 30
        solution = problem.solution(optimise(problem, solution, chosen, accuracy))
        exhausted = len(chosen) == samples and attempt > 2
        if solution.gap <= tol or solution.dual > ceiling or exhausted:
            break
        if len(chosen) == most < samples:  # too many were in doubt, so guess better
            solution = problem.solution(screen(problem, solution.multipliers, tol / 2))
    return solution


def _hard_margin(problem: Problem, start: Floats, tol: float) -> Solution:
    """Solve with a lower C. Once that leaves no slack, raising C further changes nothing."""
    for strength in (1e6, MAX_STRENGTH / 10):
        cost = strength / problem.spread
        softened = replace(problem, costs=np.minimum(problem.costs, cost))
        solution = _soft_margin(softened, start, tol, ceiling=cost)
        if solution.gap <= tol and solution.margins[problem.costs > cost].min() > 1 - 1e-6:
            break
        # 2w/Σα joins a point in each class's convex hull, so no margin is wider than that.
        start = solution.multipliers
        if 2 * np.linalg.norm(solution.weights) < NARROWEST * problem.spread**0.5 * start.sum():
            raise DetectorError(
                "the classes cannot be separated by a plane (with a margin of at least a millionth "
                f"of their spread), which C={problem.costs.max():g} demands: use a smaller C"
            )
    return solution


def _working_set(problem: Problem, solution: Solution, least: int, most: int) -> Indices:
    """The free multipliers, those that want to leave a bound, and those that nearly do."""
    pulls = pull(solution.multipliers, problem.costs, solution.margins - 1)
    pulls[problem.costs == 0] = -np.inf
    size = min(max(int(1.1 * np.sum(pulls >= 0)), least), most)
    return np.sort(np.argsort(-pulls, kind="stable")[:size])
