"""Hits against false positives as the threshold falls."""

import math
from dataclasses import dataclass

import numpy as np

from detector.core.arrays import Array, Floats, Indices, Mask

REFERENCE_RATES = 10 ** np.linspace(-2, 0, 9)
"""The false positives per image at which Dollár's benchmark reads the miss rate."""


def allowed_false_positives(images: int) -> Indices:
    """The most false positives in `images` images that stay within each reference rate."""
    return np.floor(REFERENCE_RATES * images + 1e-9).astype(np.int64)


def log_average(miss_rates: Floats) -> Floats:
    """The geometric mean over the last axis, with the benchmark's floor under a rate of zero."""
    return np.exp(np.log(np.maximum(miss_rates, 1e-10)).mean(axis=-1))


def envelope(precision: Floats) -> Floats:
    """At each point, the best precision at that recall or a higher one."""
    return np.maximum.accumulate(precision[::-1])[::-1]


@dataclass(frozen=True, eq=False)
class Curve:
    """One point per distinct score, after a first point at which nothing is detected.

    No threshold separates equal scores, so their order never changes a figure.
    """

    thresholds: Floats
    hits: Array
    false_positives: Array
    people: int
    images: int

    @classmethod
    def trace(cls, scores: Floats, is_hit: Mask, people: int, images: int) -> "Curve":
        """From detections in order of falling score."""
        last_of_score = np.flatnonzero(np.diff(scores, append=-math.inf))
        hits = np.cumsum(is_hit)[last_of_score]
        return cls(
            np.r_[math.inf, scores[last_of_score]],
            np.r_[0, hits],
            np.r_[0, last_of_score + 1 - hits],
            people,
            images,
        )

    @property
    def recall(self) -> Floats:
        return self.hits / self.people

    @property
    def precision(self) -> Floats:
        return self.hits / np.maximum(self.hits + self.false_positives, 1)

    @property
    def f1(self) -> Floats:
        return 2 * self.hits / (self.hits + self.false_positives + self.people)

    @property
    def false_positives_per_image(self) -> Floats:
        return self.false_positives / self.images

    def point_at(self, threshold: float) -> int:
        """The point that keeps the scores at or above `threshold`."""
        return int(np.count_nonzero(self.thresholds[1:] >= threshold))

    def best_threshold(self) -> float | None:
        """A threshold with the highest F1, midway between two scores. None if nothing is a hit."""
        best = int(self.f1.argmax())
        return float(self.thresholds[best : best + 2].mean()) if best else None

    def average_precision(self) -> float:
        """The area under the precision envelope, as in Pascal VOC since 2010."""
        return float(np.sum(np.diff(self.recall) * envelope(self.precision)[1:]))

    def miss_rates(self) -> Floats:
        """At each reference rate, the miss rate of the last point at or below it."""
        allowed = allowed_false_positives(self.images)
        points = np.searchsorted(self.false_positives, allowed, side="right") - 1
        return 1 - self.recall[points]

    def log_average_miss_rate(self) -> float:
        return float(log_average(self.miss_rates()))
