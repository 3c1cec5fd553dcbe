"""Ridge regression from a window's features to the move that fits its person."""

import numpy as np
from threadpoolctl import threadpool_limits

from detector.core.arrays import Floats
from detector.training.pool import Slots

_RIDGE = 0.03
_STEPS = 10
_OUTLIER = 2.0
"""In median errors. A label further off than this pulls no harder, as under Huber's loss."""


class BoxRegression:
    """Gathers a uniform sample of bounded size, then fits it."""

    def __init__(self, size: int, capacity: int) -> None:
        self._features = np.empty((capacity, size), np.float32)
        self._moves = np.empty((capacity, 4), np.float32)
        self._slots = Slots(capacity)

    def add(self, features: Floats, moves: Floats, random: np.random.Generator) -> None:
        for values, move in zip(features, moves, strict=True):
            if (row := self._slots.claim(random.random())) is not None:
                self._features[row], self._moves[row] = values, move

    def fit(self, prior: Floats) -> tuple[Floats, Floats]:
        """Weights (4, size), drawn towards `prior`, and biases. This uses up the sample."""
        features, moves = self._features[: len(self._slots)], self._moves[: len(self._slots)]
        mean = features.mean(axis=0)
        features -= mean
        # BLAS rounds its sums differently for each number of threads.
        with threadpool_limits(1):
            targets, penalty = moves - features @ prior.T, _RIDGE * len(features)
            change = _ridge(features, targets - targets.mean(axis=0), penalty, np.zeros_like(prior))
            errors = targets - targets.mean(axis=0) - features @ change.T
            limit = _OUTLIER * np.median(np.abs(errors), axis=0)
            targets -= errors - errors.clip(-limit, limit)
            weights = prior + _ridge(features, targets - targets.mean(axis=0), penalty, change)
            return weights, targets.mean(axis=0) - weights @ mean


def _ridge(X: Floats, targets: Floats, penalty: float, start: Floats) -> Floats:
    """Conjugate gradients on (XᵀX + penalty) w = Xᵀt, for all columns of targets at once."""
    residual = (targets.T - start @ X.T) @ X - penalty * start
    weights, direction = start.copy(), residual.copy()
    error = _dots(residual, residual)
    for _ in range(_STEPS):
        product = (direction @ X.T) @ X + penalty * direction
        step = error / _dots(direction, product)
        weights += step * direction
        residual -= step * product
        error, previous = _dots(residual, residual), error
        direction = residual + error / previous * direction
    return weights


def _dots(first: Floats, second: Floats) -> Floats:
    """Never zero, so that a column already solved stays put."""
    return (first * second).sum(axis=1, keepdims=True) + 1e-30
