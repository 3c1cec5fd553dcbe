import numpy as np
import pytest
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import SVC

from detector.core.errors import DetectorError
from detector.svm.selection import choose_C, cross_validate


def test_scores_agree_with_libsvm_on_copied_folds():
    generator = np.random.default_rng(0)
    y, groups = np.arange(120) % 2, np.arange(120) // 4
    X = generator.normal(size=(120, 5)) + 0.7 * y[:, None]
    expected = []
    for train, test in StratifiedGroupKFold(3).split(X, y, groups):
        svc = SVC(kernel="linear", C=0.1 * len(y) / len(train), tol=1e-8).fit(X[train], y[train])
        expected.append(average_precision_score(y[test], svc.decision_function(X[test])))
    assert cross_validate(X, y, groups, [0.1]) == {0.1: pytest.approx(np.mean(expected))}


def test_copies_of_a_sample_do_not_vouch_for_each_other():
    X = np.repeat(np.random.default_rng(0).normal(size=(60, 100)), 4, axis=0)
    sources = np.arange(240) // 4
    y = sources % 2
    assert cross_validate(X, y, np.arange(240) % 3 + 3 * y, [1])[1] > 0.99
    assert cross_validate(X, y, sources, [1])[1] < 0.7


def test_picks_the_smallest_C_that_ranks_best():
    # The classes lie along parallel diagonals, which a small C is too stiff to follow.
    along, y = np.random.default_rng(0).normal(0, 10, 90), np.arange(90) % 2
    X = np.c_[along + y, along]
    assert choose_C(X, y, np.arange(90), [1000, 1e-5, 100]) == 100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"groups": [0, 1, 0, 2, 0, 3]}, "too few groups"),
        ({"groups": [0, 1]}, "groups has shape"),
        ({"candidates": []}, "no candidates"),
        ({"candidates": [0]}, "C must be"),
        ({"folds": 1}, "at least 2"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(DetectorError, match=message):
        choose_C(np.eye(6), [0, 1] * 3, **{"groups": range(6), **arguments})
