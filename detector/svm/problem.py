"""The soft-margin problem, and how far given multipliers are from solving it.

    primal   minimise  ½‖w − p‖² + Σ Cᵢξᵢ      where ξᵢ = max(0, 1 − yᵢ(w·xᵢ + b))
    dual     maximise  Σ αᵢ − ½‖w‖² + ½‖p‖²    where w = p + Σ αᵢyᵢxᵢ, 0 ≤ αᵢ ≤ Cᵢ, Σ αᵢyᵢ = 0

The prior p is zero unless an earlier classifier is being adapted.
The optimum lies between any dual value and any primal value, so their gap is a proof of accuracy.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from detector.core.arrays import Floats
from detector.svm.rows import combine, project, squared_distances


@dataclass(frozen=True)
class Solution:
    """Feasible multipliers α, and the classifier they stand for."""

    multipliers: Floats
    weights: Floats
    bias: float
    margins: Floats
    """yᵢ(w·xᵢ + b) for each sample."""
    primal: float
    dual: float

    @property
    def gap(self) -> float:
        """The duality gap as a fraction of the objective."""
        return max(0.0, float(1 - self.dual / self.primal)) if self.primal else 0.0


@dataclass(frozen=True)
class Problem:
    """Samples xᵢ, their signs yᵢ = ±1, the cost Cᵢ of a unit of slack for each, and p."""

    X: Floats
    signs: Floats
    costs: Floats
    prior: Floats

    @cached_property
    def centre(self) -> Floats:
        """A point between the classes, from which the solver measures all samples.

        The bias is free, so moving the origin changes neither w nor α. It does remove what all
        samples share, which otherwise swamps their differences and slows every method down.
        """
        counted = np.sign(self.costs) * self.signs
        sizes = np.where(counted > 0, np.sum(counted > 0), np.sum(counted < 0))
        return combine(self.X, abs(counted) / sizes / 2, np.zeros(self.X.shape[1]))

    @cached_property
    def squared_lengths(self) -> Floats:
        return squared_distances(self.X, self.centre)

    @cached_property
    def spread(self) -> float:
        """The mean squared length of the samples, or 1 if they all coincide."""
        return float(self.squared_lengths[self.costs > 0].mean()) or 1.0

    def weights(self, multipliers: Floats) -> Floats:
        return self.prior + combine(self.X, multipliers * self.signs, self.centre)

    def dual(self, multipliers: Floats, weights: Floats) -> float:
        return float(multipliers.sum() - (weights - self.prior) @ (weights + self.prior) / 2)

    def feasible(self, multipliers: Floats) -> Floats:
        """Nearby multipliers that meet the constraints, found by shrinking the heavier class."""
        multipliers = np.clip(multipliers, 0, self.costs)
        excess = multipliers @ self.signs
        heavier = self.signs * excess > 0
        # Those at their upper bound probably belong there, so they give way only if they must.
        giving = heavier & (multipliers < self.costs)
        if multipliers[giving].sum() <= abs(excess):
            if abs(excess) <= 1e-13 * multipliers.sum():
                return multipliers
            giving = heavier
        multipliers[giving] *= max(0, 1 - abs(excess) / multipliers[giving].sum())
        return multipliers

    def solution(self, multipliers: Floats) -> Solution:
        """The classifier for feasible multipliers, with the best bias for its weights."""
        weights = self.weights(multipliers)
        scores = project(self.X, weights)
        bias = self._best_bias(scores)
        margins = self.signs * (scores + bias)
        primal = np.sum((weights - self.prior) ** 2) / 2 + self.costs @ np.maximum(0, 1 - margins)
        soft = Solution(
            multipliers, weights, bias, margins, primal, self.dual(multipliers, weights)
        )
        return soft if self.prior.any() else self._without_slack(soft, scores)

    def _without_slack(self, solution: Solution, scores: Floats) -> Solution:
        """Scale w up until every sample clears the margin, where that costs less than the slack.

        At a very large C, even slack the size of a rounding error would swamp the objective.
        """
        counted = self.costs * self.signs
        low, high = scores[counted < 0].max(), scores[counted > 0].min()
        if high <= low:
            return solution
        factor = 2 / (high - low)
        multipliers, weights = factor * solution.multipliers, factor * solution.weights
        penalty = weights @ weights / 2
        if penalty >= solution.primal or np.any(multipliers > self.costs):
            return solution
        bias = 1 - factor * high
        margins = self.signs * (factor * scores + bias)
        return Solution(multipliers, weights, bias, margins, penalty, multipliers.sum() - penalty)

    def _best_bias(self, scores: Floats) -> float:
        """The b with the least total cost; where a whole interval ties, its middle.

        The cost is piecewise linear in b. Its slope starts at minus the positives' total cost and
        rises by Cᵢ as b passes yᵢ − w·xᵢ, so the minimum is a weighted quantile of those kinks.
        """
        kinks = self.signs - scores
        order = np.argsort(kinks)
        rise = np.cumsum(self.costs[order]) / self.costs[self.signs > 0].sum()
        ends = np.searchsorted(rise, [1 - 1e-11, 1 + 1e-11]).clip(max=len(order) - 1)
        return float(kinks[order[ends]].mean())


def pull(multipliers: Floats, costs: Floats, slopes: Floats) -> Floats:
    """How strongly the dual's slope moves each multiplier; negative if it pins one to a bound."""
    return np.select([multipliers == 0, multipliers == costs], [-slopes, slopes], abs(slopes))
