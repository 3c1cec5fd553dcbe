"""Counting only some of the people, as the Caltech and CityPersons benchmarks do."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from detector.core.arrays import Floats, Mask
from detector.core.boxes import heights
from detector.core.errors import DetectorError
from detector.datasets.dataset import Sample
from detector.datasets.labels import MIN_VISIBLE

_HEIGHT_SLACK = 1.25
"""A detection may be this much shorter than the shortest person and still count, as in Caltech."""
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Subset:
    """The people who count. All others become ignore regions."""

    min_height: float = 0
    min_visibility: float = MIN_VISIBLE

    def __post_init__(self) -> None:
        if not 0 <= self.min_height < math.inf:
            raise DetectorError(f"the labels' height must be 0 px or more, not {self.min_height:g}")
        if not MIN_VISIBLE <= self.min_visibility <= 1:
            raise DetectorError(
                f"the visibility must be from {MIN_VISIBLE} to 1, not {self.min_visibility:g}; "
                "people who are mostly hidden never count"
            )

    def of(self, samples: Sequence[Sample]) -> tuple[Sample, ...]:
        if self == EVERYONE:
            return tuple(samples)
        if self.min_visibility > MIN_VISIBLE and all(s.visibility is None for s in samples):
            logging.getLogger("detector").warning(
                "The labels call nobody partly hidden, so the visibility leaves nobody out."
            )
        return tuple(map(self._narrowed, samples))

    def admits(self, found: Floats) -> Mask:
        """Which detections are tall enough to count."""
        return heights(found) >= self.min_height / _HEIGHT_SLACK

    def _narrowed(self, sample: Sample) -> Sample:
        visibility = np.ones(len(sample.people)) if sample.visibility is None else sample.visibility
        kept = heights(sample.people) >= self.min_height - _ROUNDING
        kept &= visibility >= self.min_visibility - _ROUNDING
        return replace(
            sample,
            people=sample.people[kept],
            ignored=np.vstack([sample.ignored, sample.people[~kept]]),
            visibility=visibility[kept],
            ids=None,
            ignored_ids=None,
        )

    def __str__(self) -> str:
        return f"from {self.min_height:g} px tall and {self.min_visibility:.0%} visible"


EVERYONE = Subset()
