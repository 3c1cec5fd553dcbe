"""Rosenblatt's perceptron: some separating plane, where the SVM finds the best one."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from detector.core.arrays import Floats, Indices
from detector.core.errors import DetectorError
from detector.core.jit import kernel
from detector.svm.classifier import LinearClassifier


class Perceptron(LinearClassifier):
    """On each mistake, w ← w + α·y·x and b ← b + α·y, until a whole pass makes none.

    `learning_rate` is α. Each pass takes the samples in a new order drawn from `random_state`,
    or as given with `shuffle=False`. After `max_passes`, `fit` stops with a `ConvergenceWarning`.
    Fitting sets `coef_`, `intercept_`, `converged_` and `mistakes_`, the count for each pass.
    """

    def __init__(
        self,
        learning_rate: float = 1.0,
        max_passes: int = 1000,
        shuffle: bool = True,
        random_state: int | None = 0,
    ):
        self.learning_rate = learning_rate
        self.max_passes = max_passes
        self.shuffle = shuffle
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if not 0 < self.learning_rate < np.inf:
            raise DetectorError(f"learning_rate must be above 0, not {self.learning_rate}")
        if not self.max_passes >= 1:
            raise DetectorError(f"max_passes must be at least 1, not {self.max_passes}")
        rows, signs = self._training_data(X, y)
        generator = check_random_state(self.random_state)
        weights, bias = np.zeros(rows.shape[1]), np.zeros(1)
        order = np.arange(len(rows))
        self.mistakes_: list[int] = []
        self.converged_ = False
        while not self.converged_ and len(self.mistakes_) < self.max_passes:
            if self.shuffle:
                generator.shuffle(order)
            mistakes = _learn(rows, signs, order, float(self.learning_rate), weights, bias)
            self.mistakes_.append(mistakes)
            self.converged_ = mistakes == 0
        if not self.converged_:
            warnings.warn(
                f"The perceptron reached its limit of {self.max_passes} passes with "
                f"{self.mistakes_[-1]} mistakes in the last: the classes may not be separable",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.coef_, self.intercept_ = weights[None], bias
        return self


@kernel
def _learn(
    X: Floats, signs: Floats, order: Indices, rate: float, weights: Floats, bias: Floats
) -> int:
    """Make one pass, updating `weights` and `bias` in place, and count the mistakes."""
    mistakes = 0
    for i in order:
        score = bias[0]
        for j in range(len(weights)):
            score += weights[j] * X[i, j]
        if signs[i] * score <= 0:
            mistakes += 1
            step = rate * signs[i]
            bias[0] += step
            for j in range(len(weights)):
                weights[j] += step * X[i, j]
    return mistakes
