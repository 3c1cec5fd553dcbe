"""Where a person was seen: a row for each sighting, in order of time.

The columns are the time, the centre's x and y, the logs of the height and of width over height,
and the score's margin above the threshold. Positions are the scene's, so a pan leaves them alone.
"""

import math

import numpy as np

from detector.core.arrays import Floats
from detector.core.jit import kernel, tight_kernel

TIME, X, Y, SIZE, SHAPE, MARGIN = range(6)
COLUMNS = 6

_REACHES = (0.0, 0.5, 1.0, 1.0, 1.0, 0.0)
"""The seconds, each way, over which each column is smoothed."""


@kernel
def as_rows(boxes: Floats, margins: Floats, time: float, offset: tuple[float, float]) -> Floats:
    rows = np.empty((len(boxes), COLUMNS))
    for n in range(len(boxes)):
        x0, y0, x1, y1 = boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3]
        width, height = max(x1 - x0, 1e-3), max(y1 - y0, 1e-3)
        rows[n, TIME], rows[n, MARGIN] = time, margins[n]
        rows[n, X], rows[n, Y] = (x0 + x1) / 2 - offset[0], (y0 + y1) / 2 - offset[1]
        rows[n, SIZE], rows[n, SHAPE] = math.log(height), math.log(width / height)
    return rows


@kernel
def boxes_of(rows: Floats, offset: tuple[float, float]) -> Floats:
    boxes = np.empty((len(rows), 4))
    for n in range(len(rows)):
        x, y = rows[n, X] + offset[0], rows[n, Y] + offset[1]
        across, down = math.exp(rows[n, SIZE] + rows[n, SHAPE]) / 2, math.exp(rows[n, SIZE]) / 2
        boxes[n, 0], boxes[n, 1] = x - across, y - down
        boxes[n, 2], boxes[n, 3] = x + across, y + down
    return boxes


@tight_kernel
def smoothed(path: Floats, time: float, out: Floats) -> float:
    """Write the row for `time` to `out`, and give the seconds between the sightings around it.

    Gaps are crossed in a straight line.
    """
    room = min(time - path[0, TIME], path[-1, TIME] - time)
    for column in range(COLUMNS):
        # A position's reach must be the same both ways, or the box would lag.
        reach = min(_REACHES[column], room) if column <= Y else _REACHES[column]
        out[column] = 0
        for step in range(-4, 5):
            out[column] += (5 - abs(step)) / 25 * _between(path, time + reach * step / 4, column)
    before, after = _around(path, time)
    return path[after, TIME] - path[before, TIME]


@tight_kernel
def _between(path: Floats, time: float, column: int) -> float:
    before, after = _around(path, time)
    if before == after:
        return path[after, column]
    share = (time - path[before, TIME]) / (path[after, TIME] - path[before, TIME])
    return path[before, column] + share * (path[after, column] - path[before, column])


@tight_kernel
def _around(path: Floats, time: float) -> tuple[int, int]:
    """The rows on each side of `time`, or one row twice if it is on a sighting or off the path."""
    low, high = 0, len(path) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if path[middle, TIME] < time else (low, middle)
    return low - 1 if low and path[low, TIME] > time else low, low
