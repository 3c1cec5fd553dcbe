"""The linear support vector machine, as a scikit-learn estimator."""

import math
import warnings
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.class_weight import compute_sample_weight

from detector.core.arrays import Floats
from detector.core.errors import DetectorError
from detector.svm.classifier import LinearClassifier, in_one_line
from detector.svm.problem import Problem, Solution
from detector.svm.solver import solve

MAX_COPIED_BYTES = 64 << 20


class LinearSVM(LinearClassifier):
    """The plane that minimises ½‖w‖² + C Σξ, where ξ = max(0, 1 − y(w·x + b)).

    Parameters:
        C: The cost of a unit of slack. `math.inf` allows none, which is the hard margin.
        tol: The largest duality gap to accept, as a fraction of the objective.
        class_weight: Multiplies C for each label: a dict, or "balanced".

    Attributes, besides `coef_`, `intercept_` and `classes_`:
        multipliers_: Each sample's α, with w = Σ α·y·x.
        support_: The indices of the samples with α > 0.
        margin_width_: 2/‖w‖.
        slack_: Each sample's ξ.
        zones_: Each sample's place: "outside", "on" or "inside" the margin, or "misclassified".
        objective_: ½‖w‖² + C Σξ.
        duality_gap_: The optimum is below `objective_` by at most this fraction of it.
    """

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
        prior: ArrayLike | None = None,
    ) -> Self:
        """Solve the problem. A gap that stays above `tol` raises a `ConvergenceWarning`.

        `sample_weight` multiplies C for each sample; zero leaves the sample out.
        `initial_multipliers` is a warm start, such as an earlier fit's `multipliers_` with zeros
        for new rows. It need not meet the constraints.
        `prior` holds weights to stay close to: the objective's ½‖w‖² becomes ½‖w − prior‖².
        """
        if not (isinstance(self.C, Real) and self.C > 0):
            raise DetectorError(f"C must be a number above 0, not {self.C!r}")
        if not (isinstance(self.tol, Real) and 0 < self.tol < 1):
            raise DetectorError(f"tol must be a number between 0 and 1, not {self.tol!r}")
        rows, signs = self._training_data(X, y)
        importance = self._importance(signs, sample_weight)
        start = _vector("initial_multipliers", initial_multipliers, len(rows), default=0.0)
        prior = _vector("prior", prior, rows.shape[1], default=0.0)
        if prior.any() and math.isinf(self.C):
            raise DetectorError("a prior needs a finite C")
        costs = np.where(importance > 0, self.C, 0.0) * importance
        solution = solve(Problem(rows, signs, costs, prior), start, self.tol)
        if solution.gap > self.tol:
            warnings.warn(
                f"The SVM stopped at a duality gap of {solution.gap:.2g}, above tol={self.tol:g}: "
                "standardise the features or lower C",
                ConvergenceWarning,
                stacklevel=2,
            )
        self._keep(solution, rows, costs)
        return self

    @property
    def support_vectors_(self) -> Floats:
        """The rows `X[support_]`. To spare memory, they are kept only up to 64 MB."""
        if self._support_vectors is None:
            raise AttributeError("the support vectors were too large to copy: use X[support_]")
        return self._support_vectors

    def _importance(self, signs: Floats, sample_weight: ArrayLike | None) -> Floats:
        """Each sample's weight times that of its class."""
        with in_one_line():
            by_class = compute_sample_weight(self.class_weight, self.classes_[(signs > 0) * 1])
        importance = _vector("class_weight", by_class, len(signs), default=1.0)
        importance *= _vector("sample_weight", sample_weight, len(signs), default=1.0)
        if importance.min() < 0:
            raise DetectorError("sample_weight and class_weight must not be negative")
        if len(np.unique(signs[importance > 0])) < 2:
            raise DetectorError("the weights are zero for a whole class; two classes are needed")
        return importance

    def _keep(self, solution: Solution, rows: Floats, costs: Floats) -> None:
        self.coef_, self.intercept_ = solution.weights[None], np.array([solution.bias])
        self.objective_, self.duality_gap_ = float(solution.primal), solution.gap
        self.multipliers_ = solution.multipliers
        self.support_ = np.flatnonzero(solution.multipliers)
        small = len(self.support_) * rows[0].nbytes <= MAX_COPIED_BYTES
        self._support_vectors = rows[self.support_] if small else None
        length = float(np.linalg.norm(solution.weights))
        self.margin_width_ = 2 / length if length else math.inf
        self.slack_ = np.maximum(0, 1 - solution.margins)
        free = (solution.multipliers > 0) & (solution.multipliers < costs)
        self.zones_ = np.select(
            [solution.margins <= 0, free | np.isclose(solution.margins, 1), solution.margins < 1],
            ["misclassified", "on", "inside"],
            "outside",
        )


def _vector(name: str, values: ArrayLike | None, count: int, default: float) -> Floats:
    with in_one_line():
        vector = np.full(count, default) if values is None else np.array(values, dtype=float)
    if vector.shape != (count,):
        raise DetectorError(f"{name} has shape {vector.shape}, but X calls for ({count},)")
    if not np.isfinite(vector).all():
        raise DetectorError(f"{name} has NaN or infinity")
    return vector
