"""The lines that follow tracked people."""

from collections import deque

import numpy as np

from detector.core.arrays import Floats, Indices
from detector.core.detections import Detections

_SECONDS = 2.0


class Trails:
    def __init__(self) -> None:
        self._steps: deque[tuple[float, Indices, Floats]] = deque()

    def add(self, found: Detections, time: float) -> None:
        if found.ids is None:
            return
        x0, _, x1, y1 = found.xyxy.T
        self._steps.append((time, found.ids, np.column_stack([(x0 + x1) / 2, y1])))
        while self._steps[0][0] < time - _SECONDS:
            self._steps.popleft()

    def points(self) -> dict[int, Floats]:
        """Where the feet of the people now in view have lately been, as (n, 2) points by id."""
        if not self._steps:
            return {}
        _, ids, feet = zip(*self._steps, strict=True)
        all_ids, all_feet = np.concatenate(ids), np.concatenate(feet)
        return {track: all_feet[all_ids == track] for track in ids[-1].tolist()}
