"""The linear support vector machine, as a scikit-learn estimator."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.class_weight import compute_sample_weight

from detector.svm.classifier import LinearClassifier
from detector.svm.problem import Problem
from detector.svm.solver import solve


class LinearSVM(LinearClassifier):
    """Minimises ½‖w‖² + C Σξ, to a relative duality gap of `tol`."""

    def __init__(
        self, C: float = 1.0, tol: float = 1e-3, class_weight: dict[Any, float] | str | None = None
    ):
        self.C = C
        self.tol = tol
        self.class_weight = class_weight

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        initial_multipliers: ArrayLike | None = None,
    ) -> Self:
        rows, signs = self._training_data(X, y)
        costs = self.C * compute_sample_weight(self.class_weight, y)
        if sample_weight is not None:
            costs *= np.asarray(sample_weight)
        start = np.zeros(len(rows))
        if initial_multipliers is not None:
            start[:] = initial_multipliers
        solution = solve(Problem(rows, signs, costs), start, self.tol)
        if solution.gap > self.tol:
            warnings.warn(
                f"The SVM stopped at a duality gap of {solution.gap:.2g}",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.coef_, self.intercept_ = solution.weights[None], np.array([solution.bias])
        self.multipliers_ = solution.multipliers
        self.support_ = np.flatnonzero(solution.multipliers)
        self.objective_, self.duality_gap_ = solution.primal, solution.gap
        return self
