"""An image at every power-of-two size, and patches sampled from it at any scale.

Coordinates are continuous: pixel (0, 0) covers the unit square, with its centre at (0.5, 0.5).
Outside the image, the nearest edge pixel repeats.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy import float32

from detector.core.arrays import Array, Floats, Indices
from detector.core.jit import kernel, part, tight_kernel

UNIT = 16
"""Planes hold 16-bit integers in sixteenths of a grey level, so that averaging loses little."""

_SUBPIXELS = 64
"""Samples snap to this fraction of a pixel. Their values are then exact in float32, so a window
has the same pixels whether it is cut out alone or lies within a pyramid level."""


class Octaves(NamedTuple):
    """Planes of one image, halved again and again, in a single buffer."""

    values: Array
    layout: Indices
    """Each octave's offset in `values`, height and width."""
    planes: int
    pitch: int
    """Image pixels per sample of the first octave."""
    finer: int = 1
    """Sample from this many octaves above the smallest that would do. Interpolating then hardly
    blurs; otherwise texture is as much a trace of the scale as of the image."""

    @classmethod
    def empty(cls, planes: int, height: int, width: int, pitch: int = 1) -> "Octaves":
        """Room for the octaves. Fill `octave(0)`, then call `halve`."""
        layout, size = _layout(planes, height, width)
        return cls(np.empty(size, np.int16), layout, planes, pitch)

    def octave(self, index: int) -> Array:
        start, height, width = self.layout[index].tolist()
        return self.values[start : start + self.planes * height * width].reshape(-1, height, width)

    def halve(self) -> None:
        _halve_all(self.values, self.layout, self.planes)


@lru_cache
def _layout(planes: int, height: int, width: int) -> tuple[Indices, int]:
    layout, size = [], 0
    while min(height, width) >= 1:
        layout.append((size, height, width))
        size += planes * height * width
        height, width = height // 2, width // 2
    return np.array(layout), size


@part
def sample(octaves: Octaves, regions: Floats, height: int, width: int, border: int) -> Floats:
    """Resample boxes to (n, planes, height, width) grey levels, plus a border of samples.

    A region whose x1 is left of its x0 comes out mirrored.
    """
    values, layout, planes, pitch, finer = octaves
    height, width = height + 2 * border, width + 2 * border
    patches = np.empty((len(regions), planes, height, width), float32)
    lefts, shares = np.empty(width, np.uint32), np.empty(width, float32)
    blend = np.zeros(layout[0, 2] + 1, float32)
    _sample(values, layout, pitch, finer, regions, border, lefts, shares, blend, patches)
    return patches


@kernel
def _halve_all(values: Array, layout: Indices, planes: int) -> None:
    source = values[:0].reshape(0, 0, 0)
    for start, height, width in layout:
        target = values[start : start + planes * height * width].reshape(planes, height, width)
        if source.size:
            _halve(source, target)
        source = target


@tight_kernel
def _halve(source: Array, target: Array) -> None:
    planes, height, width = target.shape
    for plane in range(planes):
        for y in range(height):
            upper, lower, row = source[plane, 2 * y], source[plane, 2 * y + 1], target[plane, y]
            for x in range(width):
                total = np.int16(upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1])
                # Rounding towards zero treats a plane and its negative alike.
                row[x] = np.int16(total + (3 if total < 0 else 0)) >> 2


@tight_kernel
def _sample(
    values: Array,
    layout: Indices,
    pitch: int,
    finer: int,
    regions: Floats,
    border: int,
    lefts: Indices,
    shares: Floats,
    blend: Floats,
    patches: Floats,
) -> None:
    """Bilinear: blend two rows of the source, then pick from the blend."""
    count, planes, height, width = patches.shape
    for n in range(count):
        step_x = (regions[n, 2] - regions[n, 0]) / (width - 2 * border) / pitch
        step_y = (regions[n, 3] - regions[n, 1]) / (height - 2 * border) / pitch
        # The nudge keeps rounding from deciding.
        octave = min(max(int(math.log2(step_y) + 1e-6) - finer, 0), len(layout) - 1)
        start, source_height, source_width = layout[octave, 0], layout[octave, 1], layout[octave, 2]
        shrink = 1 / (1 << octave)
        x0 = (regions[n, 0] / pitch + (0.5 - border) * step_x) * shrink
        y0 = (regions[n, 1] / pitch + (0.5 - border) * step_y) * shrink

        for x in range(width):
            at = _snap(x0 + x * step_x * shrink, source_width)
            lefts[x], shares[x] = np.int32(at), at - np.int32(at)
        first = np.int64(min(lefts[0], lefts[width - 1]))
        # Whole vectors are quicker than a ragged end.
        needed = np.int64(max(lefts[0], lefts[width - 1])) + 2 - first
        span, rights = blend[first : min(first + (needed + 15) // 16 * 16, source_width)], blend[1:]

        for y in range(height):
            at = _snap(y0 + y * step_y * shrink, source_height)
            top = int(at)
            below = source_width if top < source_height - 1 else 0
            lower_share = float32((at - top) / UNIT)
            upper_share = float32(1 / UNIT) - lower_share
            for plane in range(planes):
                upper = values[start + (plane * source_height + top) * source_width + first :]
                lower = upper[below:]
                for x in range(len(span)):
                    span[x] = upper_share * float32(upper[x]) + lower_share * float32(lower[x])
                row = patches[n, plane, y]
                for x in range(width):
                    left = lefts[x]
                    row[x] = blend[left] + shares[x] * (rights[left] - blend[left])


@tight_kernel
def _snap(coordinate: float, size: int) -> float:
    """A coordinate as a fractional index that lies within the image."""
    index = min(max(coordinate - 0.5, 0.0), size - 1.0)
    return np.int32(index * _SUBPIXELS + 0.500001) / _SUBPIXELS
