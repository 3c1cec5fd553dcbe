"""Fitting one stage's classifier to the pool."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from detector.core.arrays import Floats
from detector.core.settings import TrainingSettings
from detector.search.stage import Stage
from detector.svm import LinearSVM, Perceptron
from detector.svm.selection import choose_C
from detector.training.adapting import COST
from detector.training.low_rank import leading_patterns, leading_rows
from detector.training.pool import Pool

_PERCEPTRON_PASSES = 50
_NEAREST = 0.3
_UNSETTLED_C = 0.01


class Fit(NamedTuple):
    weights: Floats
    bias: float
    margins: Floats
    multipliers: Floats
    summary: str


def settle_C(pool: Pool, settings: TrainingSettings) -> TrainingSettings:
    """The settings with a number in place of C = "auto"."""
    if settings.C != "auto" or settings.classifier != "svm":
        return settings
    return settings.model_copy(update={"C": choose_C(pool.features, pool.labels, pool.images)})


def fit(pool: Pool, settings: TrainingSettings, stage: Stage, prior: Floats) -> tuple[Stage, str]:
    """The stage with its classifier fitted, and a summary of the fit. The pool is told of it.

    The SVM's penalty is on the distance from the template `prior`, which is zero unless a model is
    adapted.
    """
    # BLAS rounds its sums differently for each number of threads.
    with threadpool_limits(1):
        result = _classify(pool.features, pool, settings, prior.ravel(), pool.multipliers)
        if not stage.window.full_rank:
            by_channel = prior.reshape(len(prior), -1)
            result = _of_low_rank(result, stage.window.rank, pool, settings, by_channel)
    pool.rank(result.margins, result.multipliers)
    if prior.any() and not result.multipliers.any():  # the classifier was flawless already
        return stage, result.summary
    return with_classifier(stage, result.weights, result.bias), result.summary


def with_classifier(stage: Stage, weights: Floats, bias: float) -> Stage:
    return stage.refitted(np.vstack([weights, stage.weights[1:]]), np.r_[bias, stage.biases[1:]])


def _of_low_rank(
    whole: Fit, rank: int, pool: Pool, settings: TrainingSettings, prior: Floats
) -> Fit:
    """Fit mixtures to the whole template's leading patterns, then new patterns to those."""
    X = pool.features.reshape(len(pool), *prior.shape)

    def refit(last: Fit, features: Floats, centre: Floats) -> Fit:
        flat = features.reshape(len(pool), -1)
        return _classify(flat, pool, settings, centre.ravel(), last.multipliers)

    if prior.any():
        # With the prior's own mixtures, any blend of the two templates has that rank too.
        last, mixtures = whole, leading_rows(prior.T, rank)
    else:
        patterns = leading_patterns(whole.weights.reshape(prior.shape), X, rank)
        last = refit(whole, X @ patterns.T, prior @ patterns.T)
        mixtures = leading_rows(last.weights.reshape(len(prior), -1).T, rank)
    last = refit(last, mixtures @ X, mixtures @ prior)
    return last._replace(weights=(mixtures.T @ last.weights.reshape(len(mixtures), -1)).ravel())


def _classify(
    X: Floats, pool: Pool, settings: TrainingSettings, prior: Floats, start: Floats
) -> Fit:
    if settings.classifier == "perceptron":
        return _perceptron(X, pool, settings.seed)
    C = _UNSETTLED_C if settings.C == "auto" else settings.C
    C *= COST if prior.any() else 1
    svm = LinearSVM(C).fit(
        X, pool.labels, initial_multipliers=start, prior=prior if prior.any() else None
    )
    summary = (
        f"C {C:g}, {len(svm.support_):,} support vectors, "
        f"objective {svm.objective_:.4g} (gap {svm.duality_gap_:.0e})"
    )
    return Fit(svm.coef_[0], svm.intercept_[0], svm.decision_function(X), svm.multipliers_, summary)


def _perceptron(X: Floats, pool: Pool, seed: int) -> Fit:
    # Features are mostly positive. Uncentred, each update would swing every score at once.
    centre = X.mean(axis=0)
    X -= centre
    # The summary reports the mistakes that are left.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = Perceptron(max_passes=_PERCEPTRON_PASSES, random_state=seed).fit(X, pool.labels)
    scores = model.decision_function(X)
    X += centre
    # Its scale is arbitrary. Floors and mining expect an SVM's, with the nearest samples near ±1.
    scale = 1 / (np.quantile(np.abs(scores), _NEAREST) or 1)
    weights = scale * model.coef_[0]
    bias = scale * model.intercept_[0] - weights @ centre
    summary = f"{model.mistakes_[-1]:,} mistakes in pass {len(model.mistakes_)}"
    # Those samples stand in for support vectors, which the pool must not forget.
    return Fit(weights, bias, scale * scores, 1.0 * (scale * np.abs(scores) <= 1), summary)
