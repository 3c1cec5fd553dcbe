import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog, minimize
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from detector.core.errors import DetectorError
from detector.svm import LinearSVM, machine, solver

pytestmark = pytest.mark.filterwarnings("error")


def clouds(samples, features, distance=2.0, seed=0, positives=0.5):
    generator = np.random.default_rng(seed)
    y = np.where(generator.random(samples) < positives, 1, -1)
    y[:2] = -1, 1
    X = generator.normal(size=(samples, features))
    X[y > 0, 0] += distance
    return X, y


def objective(model, X, y, costs):
    slack = np.maximum(0, 1 - y * (X.astype(float) @ model.coef_[0] + model.intercept_))
    return np.sum(model.coef_**2) / 2 + np.sum(costs * slack)


def assert_optimal(svm, X, y, costs):
    """Feasible multipliers bound the optimum from below, whatever solver found them."""
    multipliers = svm.multipliers_
    assert np.all((multipliers >= 0) & (multipliers <= costs))
    assert abs(multipliers @ y) <= 1e-11 * multipliers.sum()
    weights = (multipliers * y) @ (X - X.mean(axis=0, dtype=float))
    assert svm.objective_ == pytest.approx(objective(svm, X, y, costs), rel=1e-4)
    assert multipliers.sum() - weights @ weights / 2 >= (1 - svm.tol) * svm.objective_


def assert_as_good_as_libsvm(X, y, C):
    svm = LinearSVM(C).fit(X, y)
    assert objective(svm, X, y, C) <= 1.001 * objective(
        SVC(kernel="linear", C=C).fit(X, y), X, y, C
    )
    assert_optimal(svm, X, y, C)


@pytest.mark.parametrize(
    ("X", "y", "C", "w", "b", "multipliers"),
    [
        ([[1, 1], [3, 3]], [-1, 1], math.inf, [0.5, 0.5], -2, [0.25, 0.25]),
        (
            [[0, 0], [0, 2], [4, 1], [9, 9]],
            [-1, -1, 1, 1],
            10,
            [0.5, 0],
            -1,
            [1 / 16, 1 / 16, 1 / 8, 0],
        ),
        # Both at their bound: any b from −1 to 0.6 costs the same, and the middle is taken.
        ([[0], [2]], [-1, 1], 0.1, [0.2], -0.2, [0.1, 0.1]),
        # The twins at 0 cancel, and the outer pair alone sets the margin.
        ([[-2], [0], [0], [2]], [-1, -1, 1, 1], 1, [0.5], 0, [1 / 8, 1, 1, 1 / 8]),
    ],
)
def test_cases_worked_by_hand(X, y, C, w, b, multipliers):
    svm = LinearSVM(C).fit(X, y)
    assert_allclose(svm.coef_, [w], atol=1e-9)
    assert_allclose(svm.intercept_, [b], atol=1e-9)
    assert_allclose(svm.multipliers_, multipliers, atol=1e-9)
    assert svm.margin_width_ == pytest.approx(2 / np.linalg.norm(w), rel=1e-9)
    assert_array_equal(svm.support_, np.flatnonzero(multipliers))
    assert_array_equal(svm.support_vectors_, np.array(X)[svm.support_])


def test_slack_and_zones_worked_by_hand():
    X = [[-3], [-1], [1], [0.5], [-0.5]]
    svm = LinearSVM(10).fit(X, ["no", "no", "yes", "yes", "yes"], [1, 1, 1, 1e-3, 1e-3])
    assert_allclose(svm.slack_, [0, 0, 0, 0.5, 1.5], atol=1e-9)
    assert list(svm.zones_) == ["outside", "on", "on", "inside", "misclassified"]
    assert svm.objective_ == pytest.approx(0.5 + 0.01 * 2)


@pytest.mark.parametrize("C", np.logspace(-3, 3, 7))
@pytest.mark.parametrize("shape", [(40, 2), (60, 10), (30, 100), (400, 250)])
def test_random_problems_agree_with_libsvm(shape, C):
    assert_as_good_as_libsvm(*clouds(*shape), C)


@pytest.mark.parametrize("C", [1e-3, 1, 100])
def test_breast_cancer_agrees_with_libsvm(C):
    X, y = load_breast_cancer(return_X_y=True)
    assert_as_good_as_libsvm(scale(X), 2 * y - 1, C)
    assert_optimal(LinearSVM(C).fit(X, y), X, 2 * y - 1, C)


@pytest.mark.parametrize("C", [1e-3, 0.1])
def test_digits_agree_with_libsvm(C):
    X, digit = load_digits(return_X_y=True)
    assert_as_good_as_libsvm(X, np.where(digit == 8, 1, -1), C)


AWKWARD = {
    "plain": lambda X, y: (X, y),
    "integers": lambda X, y: (X.round().astype(int), y),
    "float32": lambda X, y: (X.astype(np.float32), y),
    "column order": lambda X, y: (np.asfortranarray(X), y),
    "duplicates": lambda X, y: (np.r_[X, X], np.r_[y, y]),
    "contradictions": lambda X, y: (np.r_[X, X[::2]], np.r_[y, -y[::2]]),
    "all the same": lambda X, y: (np.ones_like(X), y),
    "large": lambda X, y: (X * 1e4, y),
    "small": lambda X, y: (X * 1e-4, y),
    "mixed scales": lambda X, y: (X * np.logspace(-4, 4, X.shape[1]), y),
    "far from the origin": lambda X, y: (X + 1000, y),
}


@pytest.mark.parametrize("kind", AWKWARD)
@given(
    samples=st.sampled_from([2, 3, 20, 100, 400]),
    features=st.sampled_from([1, 2, 10, 50]),
    distance=st.sampled_from([0, 2, 10]),
    positives=st.sampled_from([0.5, 0.01]),
    C=st.sampled_from([1e-3, 0.1, 1]),
)
def test_awkward_data_is_solved(kind, samples, features, distance, positives, C):
    X, y = AWKWARD[kind](*clouds(samples, features, distance, positives=positives))
    assert_optimal(LinearSVM(C).fit(X, y), X, y, C)


@pytest.mark.parametrize("shape", [(20_000, 10), (3000, 600)])
@pytest.mark.parametrize("tol", [1e-3, 1e-8])
def test_large_problems_reach_the_tolerance(shape, tol):
    X, y = clouds(*shape)
    assert_optimal(LinearSVM(0.05, tol).fit(X, y), X, y, 0.05)


def test_more_free_multipliers_than_one_working_set_holds(monkeypatch):
    monkeypatch.setattr(solver, "capacity", lambda features: 100)
    X, y = clouds(1000, 400)
    svm = LinearSVM(0.05).fit(X, y)
    assert np.sum(svm.zones_ == "on") > 200
    assert_optimal(svm, X, y, 0.05)


@given(
    samples=st.sampled_from([3, 10, 40, 400]),
    features=st.sampled_from([1, 2, 20]),
    distance=st.sampled_from([0, 4, 8]),
    factor=st.sampled_from([1e-4, 1, 1e4]),
    C=st.sampled_from([math.inf, 1e30]),
)
def test_hard_margin_exists_when_a_linear_program_says_so(samples, features, distance, factor, C):
    X, y = clouds(samples, features, distance)
    constraints = -y[:, None] * np.c_[X, np.ones(samples)]
    if linprog(np.zeros(features + 1), constraints, -np.ones(samples), bounds=(None, None)).success:
        svm = LinearSVM(C).fit(X * factor, y)
        assert (y * svm.decision_function(X * factor)).min() == pytest.approx(1)
        assert svm.multipliers_.sum() == pytest.approx(np.sum(svm.coef_**2), rel=1e-3)
    else:
        with pytest.raises(DetectorError, match="cannot be separated"):
            LinearSVM(C).fit(X * factor, y)


def test_hard_margin_finds_a_very_narrow_gap():
    svm = LinearSVM(math.inf).fit([[-1], [0], [1e-5], [1]], [0, 0, 1, 1])
    assert svm.margin_width_ == pytest.approx(1e-5)


def test_hard_margin_ignores_samples_without_weight():
    svm = LinearSVM(math.inf).fit([[0], [2], [3]], [0, 1, 0], sample_weight=[1, 1, 0])
    assert svm.margin_width_ == pytest.approx(2)


@pytest.mark.parametrize("class_weight", [{-1: 0.2, 1: 3}, "balanced"])
def test_weights_agree_with_libsvm(class_weight):
    X, y = clouds(200, 5, positives=0.2)
    weights = np.random.default_rng(1).uniform(0.1, 2, len(y))
    ours = LinearSVM(class_weight=class_weight).fit(X, y, weights)
    theirs = SVC(kernel="linear", class_weight=class_weight, tol=1e-8).fit(X, y, weights)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-4)


@pytest.mark.parametrize("samples", [100, 1000])
@pytest.mark.parametrize(
    "damage",
    [
        lambda multipliers, y: multipliers,
        lambda multipliers, y: multipliers * (y > 0),
        lambda multipliers, y: multipliers[::-1] * 100 - 1,
    ],
)
def test_any_warm_start_reaches_the_optimum(samples, damage):
    X, y = clouds(samples, 30)
    start = damage(LinearSVM(0.1).fit(X, y).multipliers_, y)
    start.flags.writeable = False
    assert_optimal(LinearSVM(0.1).fit(X, y, initial_multipliers=start), X, y, 0.1)


def test_a_warm_start_leaves_cvxopt_less_to_do(monkeypatch):
    sizes, optimise = [], solver.optimise

    def counting(problem, start, chosen, accuracy):
        sizes.append(len(chosen))
        return optimise(problem, start, chosen, accuracy)

    monkeypatch.setattr(solver, "optimise", counting)
    X, y = clouds(10_000, 10)
    LinearSVM(10).fit(X, y, initial_multipliers=LinearSVM(10).fit(X, y).multipliers_)
    assert sizes[-1] < sizes[0] / 5


@pytest.mark.parametrize("C", [0.01, 1])
def test_a_prior_agrees_with_a_general_solver(C):
    X, y = clouds(30, 3)
    prior = np.array([1.0, -2.0, 0.5])
    theirs = minimize(  # over w, b and the slacks
        lambda v: np.sum((v[:3] - prior) ** 2) / 2 + C * v[4:].sum(),
        np.zeros(34),
        method="SLSQP",
        bounds=[(None, None)] * 4 + [(0, None)] * 30,
        constraints={"type": "ineq", "fun": lambda v: y * (X @ v[:3] + v[3]) + v[4:] - 1},
        tol=1e-10,
    )
    ours = LinearSVM(C).fit(X, y, prior=prior)
    assert_allclose(ours.coef_[0], theirs.x[:3], atol=1e-4)
    assert ours.objective_ == pytest.approx(theirs.fun)


def test_a_large_problem_improves_on_its_prior():
    X, y = clouds(2000, 300)
    first = LinearSVM(0.01).fit(X, y)
    second = LinearSVM(0.01).fit(X, y, prior=first.coef_[0])
    assert_allclose(second.coef_[0] - first.coef_[0], (second.multipliers_ * y) @ X, atol=1e-9)
    assert second.objective_ <= 0.01 * first.slack_.sum()


def test_a_prior_that_leaves_no_slack_is_kept():
    svm = LinearSVM().fit([[-1], [1]], [0, 1], initial_multipliers=[1, 1], prior=[3])
    assert (svm.coef_[0, 0], svm.objective_, svm.duality_gap_) == (3, 0, 0)


def test_the_number_of_threads_changes_no_bit():
    X, y = clouds(1500, 500)
    results = []
    for threads in (1, 4):
        with threadpool_limits(threads):
            results.append(LinearSVM(0.05).fit(X, y).decision_function(X))
    assert_array_equal(*results)


def test_float32_data_is_not_copied(monkeypatch):
    monkeypatch.setattr(machine, "MAX_COPIED_BYTES", 1000)
    X, y = clouds(10_000, 1000, distance=8)
    X = X.astype(np.float32)
    LinearSVM(0.01).fit(X[:400], y[:400])  # compiles the kernels
    tracemalloc.start()
    svm = LinearSVM(0.01).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
    with pytest.raises(AttributeError, match=r"use X\[support_\]"):
        _ = svm.support_vectors_


def test_overflow_inside_cvxopt_gets_our_message():
    with pytest.raises(DetectorError, match="bring C nearer to 1"):
        LinearSVM(1e-300).fit(*clouds(50, 4))


def test_an_unconverged_fit_says_so():
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        svm = LinearSVM(1e6, tol=1e-16).fit(*clouds(100, 5))
    assert svm.duality_gap_ > svm.tol


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({"C": 0}, {}, "C must be"),
        ({"C": -1}, {}, "C must be"),
        ({"C": math.nan}, {}, "C must be"),
        ({"C": "auto"}, {}, "C must be"),
        ({"tol": 0}, {}, "tol must be"),
        ({"class_weight": "even"}, {}, "class_weight"),
        ({"class_weight": {0: -1, 1: 1}}, {}, "negative"),
        ({}, {"sample_weight": [1, -1]}, "negative"),
        ({}, {"sample_weight": [1, 0]}, "whole class"),
        ({}, {"sample_weight": [1, math.nan]}, "NaN"),
        ({}, {"sample_weight": [1]}, r"calls for \(2,\)"),
        ({}, {"initial_multipliers": [1, 2, 3]}, r"calls for \(2,\)"),
        ({}, {"initial_multipliers": [math.inf, 0]}, "infinity"),
        ({}, {"prior": [1, 2]}, r"calls for \(1,\)"),
        ({"C": math.inf}, {"prior": [1]}, "finite C"),
    ],
)
def test_bad_settings_are_named(settings, arguments, message):
    with pytest.raises(DetectorError, match=message):
        LinearSVM(**settings).fit([[0], [1]], [0, 1], **arguments)
