"""The working-set method: cvxopt solves for the multipliers in doubt while the rest stay put."""

import numpy as np
from threadpoolctl import threadpool_limits

from detector.core.arrays import Floats, Indices
from detector.svm.problem import Problem, Solution
from detector.svm.quadratic import optimise
from detector.svm.screening import screen

MAX_ROUNDS = 50
MIN_WORKING_SET = 300
MAX_WORKING_SET = 4000


def solve(problem: Problem, start: Floats, tol: float) -> Solution:
    """Improve on `start` until the relative duality gap is at most `tol`, or rounds run out."""
    # BLAS rounds its sums differently for each number of threads.
    with threadpool_limits(1, "blas"):
        solution = problem.solution(screen(problem, problem.feasible(start), 3 * tol))
        for _ in range(MAX_ROUNDS):
            chosen = _working_set(problem, solution)
            solution = problem.solution(optimise(problem, solution, chosen, tol / 100))
            if solution.gap <= tol:
                break
    return solution


def _working_set(problem: Problem, solution: Solution) -> Indices:
    slopes = solution.margins - 1
    pull = np.where(solution.multipliers > 0, slopes, -slopes)
    free = problem.free(solution.multipliers)
    pull[free] = 1e9 + abs(slopes[free])
    size = np.clip(1.1 * np.sum(pull > 0), MIN_WORKING_SET, MAX_WORKING_SET)
    candidates = np.flatnonzero(problem.costs)
    return np.sort(candidates[np.argsort(-pull[candidates], kind="stable")[: int(size)]])
