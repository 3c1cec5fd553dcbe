"""A cheap guess at which multipliers sit at their bounds, so that cvxopt need not see them.

The guess comes from coordinate descent on the dual. Steps along one coordinate cannot keep
Σ αᵢyᵢ = 0, so an augmented Lagrangian enforces it, and its multiplier is the bias.
"""

import numpy as np

from detector.core.arrays import Floats, Indices
from detector.core.jit import kernel
from detector.svm.problem import Problem

MAX_SWEEPS = 300
STIFFNESS = 0.05
"""The weight of (Σ αᵢyᵢ)², relative to a typical sample's squared length."""


def screen(problem: Problem, multipliers: Floats, accuracy: float) -> Floats:
    """Feasible multipliers whose relative duality gap is roughly `accuracy`, if that comes cheap."""
    X, signs, costs = problem.X, problem.signs, problem.costs
    multipliers = multipliers.copy()
    weights = problem.weights(multipliers).astype(X.dtype)
    centre = problem.centre.astype(X.dtype)
    stiffness = STIFFNESS * problem.squared_lengths.mean() or 1.0
    curvatures = problem.squared_lengths + stiffness
    generator = np.random.default_rng(0)
    everyone = active = np.flatnonzero(costs)
    bias = 0.0
    for _ in range(MAX_SWEEPS):
        active = generator.permutation(active)
        bias += stiffness * (multipliers @ signs)
        bias, slopes = _sweep(
            X, centre, signs, costs, curvatures, active, multipliers, weights, bias, stiffness
        )
        values, limits = multipliers[active], costs[active]
        gap = values @ np.maximum(slopes, 0) + (limits - values) @ np.maximum(-slopes, 0)
        if gap > accuracy * (multipliers.sum() - weights @ weights / 2):
            pull = np.where(values == 0, -slopes, np.where(values == limits, slopes, abs(slopes)))
            active = active[pull >= -abs(pull.max())]
        elif len(active) < len(everyone):
            active = everyone
        else:
            break
    return problem.feasible(multipliers)


@kernel
def _sweep(
    X: Floats,
    centre: Floats,
    signs: Floats,
    costs: Floats,
    curvatures: Floats,
    order: Indices,
    multipliers: Floats,
    weights: Floats,
    bias: float,
    stiffness: float,
) -> tuple[float, Floats]:
    """Minimise along each coordinate in turn, in place. Returns the bias and the slopes met."""
    slopes = np.empty(len(order))
    for k, i in enumerate(order):
        score = X.dtype.type(0)
        for j in range(len(weights)):
            score += weights[j] * (X[i, j] - centre[j])
        slopes[k] = signs[i] * (score + bias) - 1
        value = min(max(multipliers[i] - slopes[k] / curvatures[i], 0.0), costs[i])
        if value != multipliers[i]:
            step = X.dtype.type(signs[i] * (value - multipliers[i]))
            multipliers[i] = value
            bias += stiffness * step
            for j in range(len(weights)):
                weights[j] += step * (X[i, j] - centre[j])
    return bias, slopes
