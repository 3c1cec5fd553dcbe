"""The figures of one detector on one dataset."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from detector.core.arrays import Floats, Indices, Mask
from detector.datasets.dataset import Sample
from detector.metrics.curve import Curve
from detector.metrics.matching import IGNORED, ImageBoxes, match


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Each figure is worked out on first use. Rates are fractions."""

    name: str
    samples: tuple[Sample, ...]
    """The images that count."""
    found: ImageBoxes
    """Every detection, best first within its image."""
    found_scores: Floats
    threshold: float

    @property
    def images(self) -> int:
        return len(self.samples)

    @property
    def people(self) -> int:
        return len(self.labelled)

    @cached_property
    def labelled(self) -> ImageBoxes:
        return ImageBoxes.join([sample.people for sample in self.samples])

    @cached_property
    def ignored(self) -> ImageBoxes:
        return ImageBoxes.join([sample.ignored for sample in self.samples])

    @cached_property
    def matches(self) -> Indices:
        """For each row of `found`, its row of `labelled`, or FALSE, or IGNORED."""
        found, people = self.found.with_person_aspect(), self.labelled.with_person_aspect()
        return match(found, people, self.ignored)

    @cached_property
    def ranking(self) -> Indices:
        """The rows of `found` that count as a hit or a false positive, best first."""
        rows = np.flatnonzero(self.matches != IGNORED)
        return rows[np.argsort(-self.found_scores[rows], kind="stable")]

    @cached_property
    def scores(self) -> Floats:
        """The scores of the detections that count, best first."""
        return self.found_scores[self.ranking]

    @cached_property
    def is_hit(self) -> Mask:
        """Whether each of `scores` found a person."""
        return self.matches[self.ranking] >= 0

    @cached_property
    def curve(self) -> Curve:
        return Curve.trace(self.scores, self.is_hit, self.people, self.images)

    @property
    def log_average_miss_rate(self) -> float:
        return self.curve.log_average_miss_rate()

    @property
    def average_precision(self) -> float:
        return self.curve.average_precision()

    @property
    def precision(self) -> float:
        return self._at_threshold(self.curve.precision)

    @property
    def recall(self) -> float:
        return self._at_threshold(self.curve.recall)

    @property
    def f1(self) -> float:
        return self._at_threshold(self.curve.f1)

    @property
    def false_positives_per_image(self) -> float:
        return self._at_threshold(self.curve.false_positives_per_image)

    @property
    def best_threshold(self) -> float:
        """The threshold with the highest F1, or the present one if no detection is a hit."""
        best = self.curve.best_threshold()
        return self.threshold if best is None else best

    @property
    def best_f1(self) -> float:
        return float(self.curve.f1.max())

    def _at_threshold(self, values: Floats) -> float:
        return float(values[self.curve.point_at(self.threshold)])
