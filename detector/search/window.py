"""The window around a person: the grid of features that one template sees."""

import numpy as np

from detector.core.arrays import Floats
from detector.core.boxes import PERSON_ASPECT
from detector.core.settings import StageSettings
from detector.features import Picture, features_for

BATCH = 8
"""Windows described at once: few enough that their pixels stay in the CPU's cache."""


class Window:
    def __init__(
        self, settings: StageSettings, slides: bool, aspect: float = PERSON_ASPECT
    ) -> None:
        self.aspect = aspect
        """The usual width over height of what is looked for."""
        self.features = features_for(settings.features)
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
        heights = boxes[:, 3:] - boxes[:, 1:2]
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2 + heights * (0, self._drop)
        half = heights / (2 * self.person) * (-columns if mirrored else columns, rows)
        regions = np.concatenate([centres - half, centres + half], axis=1)
        grids = self.features.extract(picture, regions, rows, columns)
        return grids[:, :, margin : rows - margin, margin : columns - margin].reshape(-1, self.size)
