"""What the linear classifiers share: checking their input, and predicting from w and b."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from detector.core.arrays import Array, Floats
from detector.core.errors import DetectorError
from detector.svm.rows import project, squared_distances

_ROWS: dict[str, Any] = {
    "dtype": [np.float64, np.float32],
    "order": "C",
    "ensure_all_finite": False,
}


class LinearClassifier(ClassifierMixin, BaseEstimator):
    """Predicts `classes_[1]` where w·x + b > 0, and `classes_[0]` elsewhere."""

    classes_: Array
    coef_: Floats
    """w, with shape (1, features) as in scikit-learn."""
    intercept_: Floats
    """b, with shape (1,)."""

    def decision_function(self, X: ArrayLike) -> Floats:
        """w·x + b for each row."""
        check_is_fitted(self, "coef_")
        with in_one_line():
            rows = validate_data(self, X, reset=False, **_ROWS)
        return _finite(project(rows, self.coef_[0])) + self.intercept_[0]

    def predict(self, X: ArrayLike) -> Array:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """The rows, not copied if they are C-ordered floats, and the labels as −1 and +1."""
        with in_one_line():
            rows, labels = validate_data(self, X, y, **_ROWS)
            check_classification_targets(labels)
        _finite(squared_distances(rows, np.zeros(rows.shape[1])))
        self.classes_, indices = np.unique(labels, return_inverse=True)
        if len(self.classes_) == 1:
            raise DetectorError(f"y has one class only ({self.classes_[0]}); two are needed")
        if len(self.classes_) > 2:
            raise DetectorError(
                f"Only binary classification is supported, but y has {len(self.classes_)} "
                "classes: wrap this classifier in scikit-learn's OneVsRestClassifier"
            )
        return rows, 2.0 * indices - 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _finite(row_sums: Floats) -> Floats:
    """A sum over each row shows any bad value in it, and takes no array the size of X."""
    bad = np.flatnonzero(~np.isfinite(row_sums))
    if len(bad):
        raise DetectorError(f"X has NaN, infinity or an overflowing value in row {bad[0]}")
    return row_sums


@contextmanager
def in_one_line() -> Iterator[None]:
    """Pass on scikit-learn's complaints about input as this package's own."""
    try:
        yield
    except ValueError as error:
        raise DetectorError(" ".join(str(error).split())) from None
