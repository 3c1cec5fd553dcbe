"""The window around a person: the grid of features that one template sees."""

import numpy as np

from detector.core.arrays import Floats
from detector.core.boxes import PERSON_ASPECT
from detector.core.jit import kernel
from detector.core.settings import StageSettings
from detector.features import Picture, features_for

BATCH = 16
"""Windows described at once: few enough that their features stay in the CPU's cache."""


class Window:
    def __init__(
        self, settings: StageSettings, slides: bool, aspect: float = PERSON_ASPECT
    ) -> None:
        self.aspect = aspect
        """The usual width over height of what is looked for."""
        self.features = features_for(settings.features)
        self.sees_edges = settings.sees_edges
        self.rank = min(settings.rank or self.features.channels, self.features.channels)
        self.full_rank = self.rank == self.features.channels
        """Only such a template can be its own mirror image."""
        self.rows, self.columns = self.features.grid(*settings.window)
        self.shape = (self.features.channels, self.rows, self.columns)
        self.size = self.features.channels * self.rows * self.columns
        self.person = settings.person / self.features.stride
        """The person's height in grid steps."""
        self._drop = settings.focus - 0.5
        # A sliding window sees its surroundings in the scan, so it must when cut out too.
        self.margin = self.features.margin if slides else 0

    def describe(self, picture: Picture, boxes: Floats, mirrored: bool = False) -> Floats:
        """One row of features for each person box. Only its centre and height matter."""
        if not 0 < len(boxes) <= BATCH:
            out = np.empty((len(boxes), self.size), np.float32)
            for start in range(0, len(boxes), BATCH):
                batch = slice(start, start + BATCH)
                out[batch] = self.describe(picture, boxes[batch], mirrored)
            return out
        margin = self.margin
        rows, columns = self.rows + 2 * margin, self.columns + 2 * margin
        across, down = (-columns if mirrored else columns) / self.person, rows / self.person
        regions = _regions(np.ascontiguousarray(boxes, float), across, down, self._drop)
        grids = self.features.extract(picture, regions, rows, columns)
        return grids[:, :, margin : rows - margin, margin : columns - margin].reshape(-1, self.size)

    def both_ways(self, picture: Picture, boxes: Floats) -> Floats:
        """(2, n, size): the features of the boxes, and of their mirror images."""
        return np.stack([self.describe(picture, boxes, mirrored) for mirrored in (False, True)])


@kernel
def _regions(boxes: Floats, across: float, down: float, drop: float) -> Floats:
    """Regions of this size and this far below each box's centre, all in its heights."""
    regions = np.empty((len(boxes), 4))
    for n in range(len(boxes)):
        height = boxes[n, 3] - boxes[n, 1]
        x, y = (boxes[n, 0] + boxes[n, 2]) / 2, (boxes[n, 1] + boxes[n, 3]) / 2 + drop * height
        regions[n, 0], regions[n, 2] = x - across / 2 * height, x + across / 2 * height
        regions[n, 1], regions[n, 3] = y - down / 2 * height, y + down / 2 * height
    return regions
