import math

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from detector.core.errors import DetectorError
from detector.svm import LinearSVM, Perceptron

pytestmark = pytest.mark.filterwarnings("ignore:The perceptron reached its limit")
both = pytest.mark.parametrize("kind", [LinearSVM, Perceptron])


@parametrize_with_checks([LinearSVM(), Perceptron()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("classifier", "grid"),
    [(LinearSVM(), {"last__C": [0.01, 1]}), (Perceptron(), {"last__max_passes": [5, 50]})],
)
def test_pipeline_and_grid_search(classifier, grid):
    pipeline = Pipeline([("first", StandardScaler()), ("last", classifier)])
    search = GridSearchCV(pipeline, grid, cv=3).fit(*load_breast_cancer(return_X_y=True))
    assert search.best_score_ > 0.94


@both
@pytest.mark.parametrize("labels", [["wall", "person"], [True, False], [3, 7]])
def test_any_two_labels(kind, labels):
    assert list(kind().fit([[-1], [1]], labels).predict([[-5], [5]])) == labels


@both
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0], [1]], [1, 1], "one class only"),
        ([[0], [1], [2]], [0, 1, 2], "3 classes"),
        ([[0], [math.nan]], [0, 1], "NaN.* row 1"),
        ([[-math.inf], [0]], [0, 1], "infinity.* row 0"),
        ([[0], [1e200]], [0, 1], "overflowing value in row 1"),
        ([[0], [1]], [0, math.nan], "NaN"),
        (np.empty((0, 3)), [], "0 sample"),
        (np.empty((2, 0)), [0, 1], "0 feature"),
        ([[0], [1]], [0, 1, 1], "inconsistent numbers of samples"),
        ([0, 1], [0, 1], "Expected 2D array"),
    ],
)
def test_bad_data_gets_one_line(kind, X, y, message):
    with pytest.raises(DetectorError, match=message) as caught:
        kind().fit(X, y)
    assert "\n" not in str(caught.value)


@both
@pytest.mark.parametrize(("X", "message"), [([[0, 1]], "2 features"), ([[math.nan]], "NaN")])
def test_bad_data_is_not_scored(kind, X, message):
    with pytest.raises(DetectorError, match=message):
        kind().fit([[0], [1]], [0, 1]).predict(X)
