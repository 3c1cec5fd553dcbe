"""What one look at a video gives the tracker."""

from typing import NamedTuple

import numpy as np

from detector.core.arrays import Floats, Indices, Mask, Pixels
from detector.output.tracking.clothes import CLOTHES, clothes_of


class Sightings(NamedTuple):
    boxes: Floats
    scores: Floats
    clothes: Floats
    """A row for each box, which is all zeros if there was no picture."""
    stirring: Mask
    """Whether what is in each box showed a sign of life. Unless told, everything does."""

    @classmethod
    def of(cls, boxes: Floats, scores: Floats, image: Pixels | None = None) -> "Sightings":
        clothes = np.zeros((len(boxes), CLOTHES)) if image is None else clothes_of(image, boxes)
        return cls(boxes, scores, clothes, np.ones(len(boxes), bool))

    def join(self, other: "Sightings") -> "Sightings":
        return Sightings._make(np.concatenate(pair) for pair in zip(self, other, strict=True))

    def take(self, rows: Indices | Mask) -> "Sightings":
        return Sightings._make(column[rows] for column in self)


NO_SIGHTINGS = Sightings.of(np.empty((0, 4)), np.empty(0))


class View(NamedTuple):
    """What the camera was pointed at."""

    size: tuple[int, int] | None = None
    offset: tuple[float, float] = (0.0, 0.0)
    """How far the scene has slid across the picture, in pixels."""
    cut: bool = False
    """The scene is not that of the look before."""
