"""The figures of one detector on one dataset."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from detector.core.arrays import Floats, Indices, Mask
from detector.core.boxes import are_standing, heights
from detector.core.folders import natural_order
from detector.datasets.dataset import Sample
from detector.evaluation.subset import EVERYONE, Subset
from detector.evaluation.tracks import TrackFigures
from detector.metrics import coco
from detector.metrics.bootstrap import miss_rate_interval
from detector.metrics.curve import Curve
from detector.metrics.matching import IGNORED, ImageBoxes, match

HEIGHT_EDGES = (0, 48, 96, 192, 384, math.inf)


@dataclass(frozen=True)
class HeightBand:
    """The people from `low` to just under `high` pixels tall, against all false positives."""

    low: float
    high: float
    people: int
    recall: float
    log_average_miss_rate: float
    miss_rate_interval: tuple[float, float]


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
    tracks: TrackFigures | None = None
    """Given where both the results and the labels have track ids."""
    subset: Subset = EVERYONE
    """Who counts, in every figure but those of the tracks."""

    def __repr__(self) -> str:
        return f"Evaluation({self.name!r}, log_average_miss_rate={self.log_average_miss_rate:.3f})"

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
        found, people = self.found, self.labelled
        if are_standing(people.xyxy):
            found, people = found.with_person_aspect(), people.with_person_aspect()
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

    @cached_property
    def miss_rate_interval(self) -> tuple[float, float]:
        """The 95% bootstrap interval of the log-average miss rate."""
        images = self.found.images[self.ranking]
        return miss_rate_interval(
            self.scores, self.is_hit, images, self.labelled.images, self.images
        )

    @cached_property
    def by_height(self) -> list[HeightBand]:
        """The bands that hold anyone, smallest people first."""
        tall = heights(self.labelled.xyxy)
        bands = {(low, high): (low <= tall) & (tall < high) for low, high in pairwise(HEIGHT_EDGES)}
        return [self._band(*edges, within) for edges, within in bands.items() if within.any()]

    @property
    def coco_average_precision(self) -> float:
        """COCO's main figure, the mean over IoU 0.5 to 0.95."""
        return float(self._coco_precisions.mean())

    @property
    def coco_average_precision_50(self) -> float:
        return float(self._coco_precisions[0])

    def false_positives(self) -> Indices:
        """The rows of `found` that are no person, whatever the threshold, best first."""
        return self.ranking[~self.is_hit]

    def person_scores(self) -> Floats:
        """The score with which each row of `labelled` was found, or −∞ if it never was."""
        scores = np.full(self.people, -math.inf)
        scores[self.matches[self.ranking[self.is_hit]]] = self.scores[self.is_hit]
        return scores

    @cached_property
    def _coco_precisions(self) -> Floats:
        # pycocotools ranks equal scores by image id.
        ids = [natural_order(str(sample.image_id)) for sample in self.samples]
        places = np.argsort(np.argsort(ids, kind="stable"))
        return coco.average_precisions(
            self.found, self.found_scores, self.labelled, self.ignored, places
        )

    def _band(self, low: float, high: float, within: Mask) -> HeightBand:
        kept = ~self.is_hit
        kept[self.is_hit] = within[self.matches[self.ranking[self.is_hit]]]
        scores, is_hit = self.scores[kept], self.is_hit[kept]
        images, people = self.found.images[self.ranking[kept]], self.labelled.images[within]
        curve = Curve.trace(scores, is_hit, len(people), self.images)
        return HeightBand(
            low,
            high,
            len(people),
            float(curve.recall[curve.point_at(self.threshold)]),
            curve.log_average_miss_rate(),
            miss_rate_interval(scores, is_hit, images, people, self.images),
        )

    def _at_threshold(self, values: Floats) -> float:
        return float(values[self.curve.point_at(self.threshold)])
