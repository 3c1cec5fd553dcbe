"""Cells outside the picture. They are left blank, and a channel of their own marks them.

A template thus scores a person who is cut off by what is in view, and learns what to allow for
each cell that is not.
"""

import math

import numpy as np

from detector.core.arrays import Floats
from detector.core.jit import kernel, tight_kernel
from detector.features.picture import View

Span = tuple[int, int]
"""The first cell, and the one after the last."""

_NUDGE = 1e-6
"""Keeps rounding from deciding about a centre that lies on the edge."""


@kernel
def part_in_view(region: Floats, view: View, grid: Floats) -> tuple[Floats, int, int, int, int]:
    """Of a region's grid, the cells in view: their (1, 4) region, top, left, rows and columns."""
    (x0, y0, x1, y1), (_, rows, columns) = region, grid.shape
    left, right = in_view(x0, x1, columns, view[0], view[2])
    top, bottom = in_view(y0, y1, rows, view[1], view[3])
    across, down = (x1 - x0) / columns, (y1 - y0) / rows
    inner = x0 + left * across, y0 + top * down, x0 + right * across, y0 + bottom * down
    return np.array(inner).reshape(1, 4), top, left, bottom - top, right - left


@tight_kernel
def in_view(start: float, end: float, cells: int, low: float, high: float) -> Span:
    """Of equal cells from `start` to `end`, either way, those whose centres are within bounds."""
    step = (end - start) / cells
    one, other = (low - start) / step - 0.5, (high - start) / step - 0.5
    first = min(max(math.ceil(min(one, other) - _NUDGE), 0), cells)
    return first, min(max(math.floor(max(one, other) + _NUDGE) + 1, first), cells)


@kernel
def frame(seen: Floats, top: int, left: int, out: Floats) -> None:
    """Place a grid in a larger one that has one more channel, for the marks."""
    channels, rows, columns = seen.shape
    flat = out.reshape(len(out), -1)
    for channel in range(channels + 1):
        blank, plane = channel == channels, flat[channel]
        for i in range(len(plane)):
            plane[i] = blank
        for y in range(rows):
            row = out[channel, top + y, left:]
            if channel < channels:
                source = seen[channel, y]
                for x in range(columns):
                    row[x] = source[x]
            else:
                for x in range(columns):
                    row[x] = 0
