"""Choosing C by cross-validation, with related samples kept on one side of each split."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedGroupKFold

from detector.core.arrays import Array, Floats, Indices
from detector.core.errors import DetectorError
from detector.svm.machine import LinearSVM

CANDIDATES = (0.001, 0.003, 0.01, 0.03, 0.1)
"""A range that suits HOG windows."""


def choose_C(
    X: Floats,
    y: ArrayLike,
    groups: ArrayLike,
    candidates: Iterable[float] = CANDIDATES,
    folds: int = 3,
) -> float:
    """The candidate that ranks held-out samples best; of several that tie, the smallest."""
    scores = cross_validate(X, y, groups, candidates, folds)
    return max(scores, key=scores.__getitem__)


def cross_validate(
    X: Floats,
    y: ArrayLike,
    groups: ArrayLike,
    candidates: Iterable[float] = CANDIDATES,
    folds: int = 3,
) -> dict[float, float]:
    """The mean average precision on held-out groups for each C, from the smallest C up.

    `groups` names each sample's source, such as its image. The greater label is the positive one.
    """
    labels = np.asarray(y)
    scores = dict.fromkeys(sorted(map(float, candidates)), 0.0)
    if not scores:
        raise DetectorError("there are no candidates for C")
    for held_out in _held_out(labels, np.asarray(groups), folds):
        # A weight of zero holds a sample out without copying the others. The rest count for more,
        # so that C strikes the same balance here as it will on all the data.
        weights = np.full(len(labels), len(labels) / (len(labels) - len(held_out)))
        weights[held_out] = 0
        for C in scores:
            svm = LinearSVM(C).fit(X, labels, sample_weight=weights)
            positive = labels[held_out] == svm.classes_[1]
            ranking = svm.decision_function(X)[held_out]
            scores[C] += float(average_precision_score(positive, ranking)) / folds
    return scores


def _held_out(labels: Array, groups: Array, folds: int) -> list[Indices]:
    """The samples that each fold holds out: whole groups, and some of each class."""
    if groups.shape != labels.shape:
        raise DetectorError(f"groups has shape {groups.shape}, but y has shape {labels.shape}")
    if folds < 2:
        raise DetectorError(f"folds must be at least 2, not {folds}")
    if all(len(np.unique(groups[labels == label])) >= folds for label in np.unique(labels)):
        splits = StratifiedGroupKFold(folds).split(labels, labels, groups)
        parts = [part for _, part in splits]
        if all(len(np.unique(labels[part])) > 1 for part in parts):
            return parts
    raise DetectorError(
        f"too few groups (source images) to give each of {folds} folds both classes: "
        "set C to a number"
    )
