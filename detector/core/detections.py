"""What a detector finds in one image."""

from dataclasses import dataclass

import numpy as np

from detector.core.arrays import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Detections:
    """Columns of equal length, best first. Index with a mask, slice, number or list."""

    xyxy: Floats
    """(n, 4) boxes that fit the person."""
    scores: Floats
    """SVM margins."""
    probabilities: Floats | None = None
    """The calibrated chance that each box is a person. A model always gives these."""
    ids: Indices | None = None
    """Track numbers, once a tracker has seen the boxes."""
    hidden: Mask | None = None
    """Which tracked people were not seen, and were placed between their sightings."""

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: int | slice | list[int] | Indices | Mask) -> "Detections":
        rows = np.atleast_1d(np.arange(len(self))[index])
        return Detections(
            self.xyxy[rows],
            self.scores[rows],
            None if self.probabilities is None else self.probabilities[rows],
            None if self.ids is None else self.ids[rows],
            None if self.hidden is None else self.hidden[rows],
        )
