"""An image at every power-of-two size, and patches sampled from it at any scale.

Coordinates are continuous: pixel (0, 0) covers the unit square, with its centre at (0.5, 0.5).
Outside the image, the nearest edge pixel repeats.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy import float32

from detector.core.arrays import Array, Floats, Indices
from detector.core.jit import kernel

UNIT = 16
"""Planes hold 16-bit integers in sixteenths of a grey level, so that averaging loses little."""

_SUBPIXELS = 64
"""Samples snap to this fraction of a pixel. Their values are then exact in float32, so a window
has the same pixels whether it is cut out alone or lies within a pyramid level."""


@dataclass(frozen=True)
class Octaves:
    """Planes of one image, halved again and again, in a single buffer."""

    values: Array
    layout: Indices
    """Each octave's offset in `values`, height and width."""
    planes: int
    pitch: int
    """Image pixels per sample of the first octave."""

    @classmethod
    def empty(cls, planes: int, height: int, width: int, pitch: int = 1) -> "Octaves":
        """Room for the octaves. Fill `octave(0)`, then call `halve`."""
        layout, size = [], 0
        while min(height, width) >= 1:
            layout.append((size, height, width))
            size += planes * height * width
            height, width = height // 2, width // 2
        return cls(np.empty(size, np.int16), np.array(layout), planes, pitch)

    def octave(self, index: int) -> Array:
        start, height, width = self.layout[index].tolist()
        return self.values[start : start + self.planes * height * width].reshape(-1, height, width)

    def halve(self) -> None:
        _halve(self.values, self.layout, self.planes)

    def sample(self, regions: Floats, height: int, width: int, border: int = 0) -> Floats:
        """Resample boxes to (n, planes, height, width) grey levels, plus a border of samples.

        A region whose x1 is left of its x0 comes out mirrored.
        """
        shape = (len(regions), self.planes, height + 2 * border, width + 2 * border)
        patches = np.empty(shape, float32)
        _sample(self.values, self.layout, self.pitch, regions, border, patches)
        return patches


@kernel
def _halve(values: Array, layout: Indices, planes: int) -> None:
    for octave in range(1, len(layout)):
        source, source_height, source_width = layout[octave - 1]
        target, height, width = layout[octave]
        for plane in range(planes):
            for y in range(height):
                upper = values[source + (plane * source_height + 2 * y) * source_width :]
                lower = upper[source_width:]
                row = values[target + (plane * height + y) * width :]
                for x in range(width):
                    total = upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]
                    # Rounding towards zero treats a plane and its negative alike.
                    row[x] = np.int32(float32(np.int32(total)) * float32(0.25))


@kernel
def _sample(
    values: Array, layout: Indices, pitch: int, regions: Floats, border: int, patches: Floats
) -> None:
    count, planes, height, width = patches.shape
    lefts = np.empty(width, np.uint32)
    shares = np.empty(width, float32)
    blend = np.zeros(layout[0, 2] + 1, float32)
    for n in range(count):
        step_x = (regions[n, 2] - regions[n, 0]) / (width - 2 * border) / pitch
        step_y = (regions[n, 3] - regions[n, 1]) / (height - 2 * border) / pitch
        # The smallest octave that needs no enlarging; the nudge keeps rounding from deciding.
        octave = min(max(int(math.log2(step_y) + 1e-6), 0), len(layout) - 1)
        start, source_height, source_width = layout[octave]
        shrink = 1 / (1 << octave)

        for x in range(width):
            at = _snap((regions[n, 0] / pitch + (x - border + 0.5) * step_x) * shrink, source_width)
            lefts[x] = np.int32(at)
            shares[x] = at - np.int32(at)
        first = np.int64(min(lefts[0], lefts[width - 1]))
        stop = min(np.int64(max(lefts[0], lefts[width - 1])) + 2, source_width)

        for y in range(height):
            at = _snap(
                (regions[n, 1] / pitch + (y - border + 0.5) * step_y) * shrink, source_height
            )
            top = int(at)
            below = source_width if top < source_height - 1 else 0
            lower_share = float32((at - top) / UNIT)
            upper_share = float32(1 / UNIT) - lower_share
            for plane in range(planes):
                upper = values[start + (plane * source_height + top) * source_width + first :]
                lower = upper[below:]
                span = blend[first:stop]
                for x in range(len(span)):
                    span[x] = upper_share * float32(upper[x]) + lower_share * float32(lower[x])
                row = patches[n, plane, y]
                for x in range(width):
                    left = blend[lefts[x]]
                    row[x] = left + shares[x] * (blend[lefts[x] + np.uint32(1)] - left)


@kernel
def _snap(coordinate: float, size: int) -> float:
    """A coordinate as a fractional index that lies within the image."""
    index = min(max(coordinate - 0.5, 0.0), size - 1.0)
    return np.int32(index * _SUBPIXELS + 0.500001) / _SUBPIXELS
