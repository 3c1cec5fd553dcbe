"""From scores to probabilities."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from detector.evaluation import Evaluation
from detector.model.card import Calibration


def calibrate(evaluation: Evaluation) -> Calibration:
    """Platt's method. Its softened targets keep the slope finite when no detection is wrong."""
    scores, hits = evaluation.scores, evaluation.is_hit
    if not hits.any():
        return Calibration()
    if hits.all():
        return Calibration(midpoint=min(0.0, scores.min()))
    targets = np.where(hits, (hits.sum() + 1) / (hits.sum() + 2), 1 / ((~hits).sum() + 2))
    # Heavy weights leave next to no regularisation, whose option scikit-learn is renaming.
    logistic = LogisticRegression().fit(
        np.tile(scores, 2)[:, None],
        np.repeat([1, 0], len(scores)),
        sample_weight=1e4 * np.concatenate([targets, 1 - targets]),
    )
    slope, intercept = logistic.coef_.item(), logistic.intercept_.item()
    return Calibration(slope=slope, midpoint=-intercept / slope) if slope > 0 else Calibration()
