"""Measuring a model in training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from detector.core.boxes import heights
from detector.core.detections import Detections
from detector.datasets.dataset import Dataset, Sample
from detector.evaluation import Evaluation, score
from detector.metrics.curve import log_average
from detector.model import Detector
from detector.training.album import Skipped, readable
from detector.training.labels import is_labelled
from detector.training.photo import read_pixels

_GLANCE = 150
"""Images enough to follow progress by."""
_FEWEST_IMAGES, _FEWEST_PEOPLE = 20, 50
"""For a miss rate to mean anything. A few frames show the same few people."""


@dataclass(frozen=True)
class HeldOut:
    samples: Sequence[Sample]
    skipped: Skipped
    workers: int | None = None

    def measure(
        self, model: Detector, most: float = math.inf, min_height: float | None = None
    ) -> Evaluation | None:
        """On at most `most` images, spread evenly. None if they hold nobody.

        This is like `evaluate`, but fair to training data. Detections that the labels say nothing
        about are dropped, person-free images count, and people too small to see do not.
        """
        samples = self.samples[:: max(math.ceil(len(self.samples) / most), 1)]
        samples = [_without_small(sample, model.card.subject.smallest) for sample in samples]
        detect = partial(_labelled_detections, model, min_height)
        found = dict(readable(detect, samples, "Validating", self.skipped, self.workers))
        samples = tuple(replace(samples[index], counted=True) for index in found)
        if not any(len(sample.people) for sample in samples):
            return None
        return score(list(found.values()), Dataset("validation", samples), model.threshold)

    def with_people(self) -> "HeldOut":
        return replace(self, samples=[sample for sample in self.samples if len(sample.people)])

    def glance(self, model: Detector) -> str:
        return in_words(self.measure(model, _GLANCE))


def validate(
    model: Detector, dataset: Dataset, workers: int | None = None, min_height: float | None = None
) -> Evaluation:
    """Measure a model on a whole dataset as training would."""
    held_out = HeldOut(dataset.samples, Skipped(len(dataset)), workers)
    evaluation = held_out.measure(model, min_height=min_height)
    assert evaluation is not None, "the dataset has no people"
    return evaluation


def _without_small(sample: Sample, smallest: int) -> Sample:
    small = heights(sample.people) < smallest
    ignored = np.vstack([sample.ignored, sample.people[small]])
    return replace(sample, people=sample.people[~small], ignored=ignored)


def _labelled_detections(model: Detector, min_height: float | None, sample: Sample) -> Detections:
    found = model.detect(read_pixels(sample), -math.inf, min_height, threads=1)
    return found[is_labelled(found.xyxy, sample, model.aspect)]


def miss_rate(evaluation: Evaluation) -> float:
    """The log-average miss rate, where missing nobody counts as missing half a person.

    By the benchmark's own rule, one rate of zero would make the whole figure next to nothing.
    """
    return float(log_average(np.maximum(evaluation.curve.miss_rates(), 0.5 / evaluation.people)))


def is_telling(evaluation: Evaluation) -> bool:
    return evaluation.images >= _FEWEST_IMAGES and evaluation.people >= _FEWEST_PEOPLE


def in_words(evaluation: Evaluation | None) -> str:
    if evaluation is None:
        return "nobody to validate on"
    people, images = evaluation.people, evaluation.images
    if is_telling(evaluation):
        rate = miss_rate(evaluation)
        return f"validation miss rate {rate:.1%}, on {people:,} labels in {images:,} images"
    false = round(evaluation.false_positives_per_image * images)
    return (
        f"finds {round(evaluation.recall * people)} of {people} held-out labels, with {false} "
        f"false alarms in {images} images, which are too few for a miss rate"
    )
