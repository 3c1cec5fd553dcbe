"""A cheap guess at which multipliers sit at their bounds, so that cvxopt need not see them.

The guess comes from coordinate descent on the dual. Steps along one coordinate cannot keep
Σ αᵢyᵢ = 0, so an augmented Lagrangian enforces it, and its multiplier is the bias.
"""

import numpy as np

from detector.core.arrays import Floats, Indices
from detector.core.jit import kernel
from detector.svm.problem import Problem, pull

STIFFNESS = 0.05
"""The weight of (Σ αᵢyᵢ)², relative to a typical sample's squared length."""


def screen(problem: Problem, multipliers: Floats, accuracy: float) -> Floats:
    """Feasible multipliers with a relative duality gap near `accuracy`, if that comes cheap."""
    X, signs, costs = problem.X, problem.signs, problem.costs
    multipliers = multipliers.copy()
    weights = problem.weights(multipliers).astype(X.dtype)
    bias = 0.0
    centre = problem.centre.astype(X.dtype)
    stiffness = STIFFNESS * problem.spread
    curvatures = problem.squared_lengths + stiffness
    generator = np.random.default_rng(0)
    everyone = active = np.flatnonzero(costs)
    # With few features cvxopt is quick on large working sets, so a good guess is worth less.
    for _ in range(np.clip(X.shape[1], 10, 300)):
        order = generator.permutation(active)
        values, limits = multipliers[order], costs[order]
        bias += stiffness * float(multipliers @ signs)
        bias, slopes = _sweep(
            X, centre, signs, costs, curvatures, order, multipliers, weights, bias, stiffness
        )
        gap = values @ np.maximum(slopes, 0) + (limits - values) @ np.maximum(-slopes, 0)
        if gap > accuracy * problem.dual(multipliers, weights):
            # Shrink: leave out multipliers that are pressed hard against a bound.
            pulls = pull(values, limits, slopes)
            active = order[pulls >= -abs(pulls.max()) / 3]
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
            bias += stiffness * float(step)
            for j in range(len(weights)):
                weights[j] += step * (X[i, j] - centre[j])
    return bias, slopes
