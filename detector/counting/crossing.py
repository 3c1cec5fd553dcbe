"""When a person has crossed a line."""

import math
from typing import Literal, NamedTuple

import shapely

Direction = Literal["in", "out"]

_ACROSS, _DOWN = 0.2, 0.1
"""How far from a line is clear of it, in a person's heights: about half a body's width. The
ground is foreshortened, so the same step is shorter down the picture."""


class Place(NamedTuple):
    """Where someone's feet are, and how tall they are, in pixels."""

    x: float
    y: float
    height: float


def inward(line: shapely.LineString) -> tuple[float, float]:
    """The unit step in the direction `in`, which is to the right of a line drawn downwards."""
    (x0, y0), (x1, y1) = line.coords
    return (y1 - y0) / line.length, (x0 - x1) / line.length


class Gate:
    def __init__(self, line: shapely.LineString) -> None:
        self.line, self._start, self._inward = line, line.coords[0], inward(line)
        self._clear = math.hypot(_ACROSS * self._inward[0], _DOWN * self._inward[1])

    def offset(self, place: Place) -> float:
        """Positive on the `in` side, and 1 or more in size when clear of the line."""
        (x, y), (right, down) = self._start, self._inward
        return ((place.x - x) * right + (place.y - y) * down) / (self._clear * place.height)


class Passage:
    """One person at one line. Steps over it cancel out until they are clear on either side."""

    def __init__(self, gate: Gate, place: Place) -> None:
        self._gate, self._place = gate, place
        self._offset = self._origin = gate.offset(place)
        self._steps = 0
        """Those in, less those out. Walking round an end of the line is neither."""

    def move(self, place: Place) -> Direction | None:
        offset = self._gate.offset(place)
        if (offset > 0) != (self._offset > 0):
            step = shapely.linestrings([self._place[:2], place[:2]])
            # A path that only touches the line may round to a miss.
            if self._gate.line.distance(step) < 1e-6:
                self._steps += 1 if offset > 0 else -1
        self._place, self._offset = place, offset
        return self._settle() if abs(offset) >= 1 else None

    def end(self) -> Direction | None:
        """A line by a door or the picture's edge loses people before they are clear of it."""
        return self._settle() if abs(self._offset - self._origin) >= 1 else None

    def _settle(self) -> Direction | None:
        steps, changed = self._steps, (self._offset > 0) != (self._origin > 0)
        self._steps, self._origin = 0, self._offset
        if not changed or steps * self._offset <= 0:
            return None
        return "in" if steps > 0 else "out"
