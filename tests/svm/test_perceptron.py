import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning

from detector.core.errors import DetectorError
from detector.svm import Perceptron


def separable(seed, gap):
    """Points in a cube, at least `gap` from the plane x₀ = 0."""
    X = np.random.default_rng(seed).uniform(-1, 1, (200, 3))
    X = X[abs(X[:, 0]) >= gap]
    return X, np.sign(X[:, 0])


def test_updates_worked_by_hand():
    # (w, b) goes (0, 0) → (1, ½) → (½, 0) | (0, −½) | (1, 0) → (½, −½) | (0, −1) | (1, −½)
    # → (½, −1) | (1½, −½) → (1, −1) | (½, −1½) | (1½, −1) → (1, −1½) | clean.
    model = Perceptron(learning_rate=0.5, shuffle=False).fit([[2], [1]], [1, -1])
    assert model.mistakes_ == [2, 1, 2, 1, 2, 2, 1, 2, 0]
    assert (model.coef_[0, 0], model.intercept_[0], model.converged_) == (1, -1.5, True)


def test_agrees_with_scikit_learn():
    X, y = separable(0, gap=0.02)
    ours = Perceptron(0.1, shuffle=False).fit(X, y)
    theirs = linear_model.Perceptron(eta0=0.1, shuffle=False, tol=None).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-12)


@given(seed=st.integers(0, 1000), gap=st.floats(0.05, 0.5))
def test_separates_within_novikoffs_bound_on_mistakes(seed, gap):
    X, y = separable(seed, gap)
    model = Perceptron(max_passes=2000).fit(X, y)
    assert model.score(X, y) == 1
    assert sum(model.mistakes_) <= (1 + np.sum(X**2, axis=1).max()) / gap**2


def test_says_when_it_runs_out_of_passes():
    with pytest.warns(ConvergenceWarning, match="limit of 7 passes"):
        model = Perceptron(max_passes=7).fit([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1])
    assert not model.converged_
    assert len(model.mistakes_) == 7


@pytest.mark.parametrize("setting", ["learning_rate", "max_passes"])
def test_bad_settings_are_named(setting):
    with pytest.raises(DetectorError, match=setting):
        Perceptron(**{setting: 0}).fit([[0], [1]], [0, 1])
