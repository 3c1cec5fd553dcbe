"""Where in the picture people of each height are, learnt from those who were seen.

On flat ground, the y of a person's centre is a straight line in their height h. Its errors grow
with h, so the fit is of y / h against 1 / h.
"""

import math
from collections import deque

import numpy as np

from detector.core.arrays import Floats

ANYWHERE = (-math.inf, math.inf)

_REMEMBERED = 300
_SIGHTINGS_EACH = 10
"""About this many sightings are of one person, and so tell no more than one."""
_DEVIATIONS, _LEAST_DEVIATION = 2.5, 0.03
_LEVEL_REACH = 0.1
"""About how far from a level's height the people that it finds may be."""


class Perspective:
    def __init__(self) -> None:
        self._seen: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED)
        self._fit: list[float] = []

    def learn(self, boxes: Floats) -> None:
        for _, top, _, bottom in boxes.tolist():
            self._seen.append((1 / (bottom - top), (top + bottom) / 2 / (bottom - top)))
        if len(boxes) and len(self._seen) >= _SIGHTINGS_EACH:
            points = np.array(self._seen)
            middle = points.mean(axis=0)
            points -= middle
            (spread, shared), (_, scatter) = (points.T @ points / len(points)).tolist()
            spread += 1e-12
            deviation = math.sqrt(max(scatter - shared**2 / spread, 0)) + _LEAST_DEVIATION
            self._fit = [*middle.tolist(), shared / spread, spread, deviation]

    def band(self, height: float) -> tuple[float, float]:
        """The usual least and greatest y of the centre of someone this tall."""
        if not self._fit:
            return ANYWHERE
        nearness, place, slope, spread, deviation = self._fit
        away, people = 1 / height - nearness, len(self._seen) / _SIGHTINGS_EACH
        # As any regression's forecast does, the band widens far from the heights that were seen.
        doubt = deviation * math.sqrt(1 + (1 + away**2 / spread) / people)
        rise = place - slope * nearness
        reach = height * (_DEVIATIONS * doubt + _LEVEL_REACH * abs(rise))
        centre = height * rise + slope
        return centre - reach, centre + reach
