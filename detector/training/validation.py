"""Measuring a model in training, and choosing its threshold and probabilities."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression

from detector.core.detections import Detections
from detector.core.parallel import each
from detector.datasets.dataset import Dataset, Sample
from detector.evaluation import Evaluation, score
from detector.model import Detector
from detector.model.card import Calibration
from detector.training.labels import is_labelled


def validate(
    model: Detector, dataset: Dataset, workers: int | None = None, min_height: float | None = None
) -> Evaluation:
    """Like `evaluate`, but fair to training data that leaves people unlabelled.

    Detections that the labels say nothing about are dropped, and person-free images count.
    """
    samples = tuple(replace(sample, counted=True) for sample in dataset.samples)
    found = each(partial(_labelled_detections, model, min_height), samples, "Validating", workers)
    return score(list(found), replace(dataset, samples=samples), model.threshold)


def _labelled_detections(model: Detector, min_height: float | None, sample: Sample) -> Detections:
    found = model.detect(sample.path, -math.inf, min_height, threads=1)
    return found[is_labelled(found.xyxy, sample)]


def calibrate(evaluation: Evaluation) -> Calibration:
    """Platt's method. Its softened targets keep the slope finite when no detection is wrong."""
    scores, hits = evaluation.scores, evaluation.is_hit
    if not hits.any():
        return Calibration()
    if hits.all():
        return Calibration(midpoint=min(0.0, scores.min()))
    targets = np.where(hits, (hits.sum() + 1) / (hits.sum() + 2), 1 / ((~hits).sum() + 2))
    logistic = LogisticRegression(C=1e4).fit(
        np.tile(scores, 2)[:, None],
        np.repeat([1, 0], len(scores)),
        sample_weight=np.concatenate([targets, 1 - targets]),
    )
    slope, intercept = logistic.coef_.item(), logistic.intercept_.item()
    return Calibration(slope=slope, midpoint=-intercept / slope) if slope > 0 else Calibration()
