"""The pixels that OpenCV's HOG sees, since its scores are sensitive to a single grey level.

A level is the image as `cv2.resize` makes it with INTER_LINEAR_EXACT, mirrored at its edges as by
BORDER_REFLECT_101. One kernel does both and splits the colours, in less time than `cv2.resize`.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy import float32, int32, uint16, uint64

from detector.core.arrays import Floats, Indices, Pixels
from detector.core.jit import kernel
from detector.features.blocks import Blocks, Size

_WHOLE = 256
"""Interpolation works in this many parts of a pixel."""
_BAND_PIXELS = 65_536
"""Pixels described at once, so that they stay in the CPU's cache."""
_LEAST_BAND = 8
"""In rows of blocks. Bands overlap, so thinner ones would repeat too much work."""


@dataclass(frozen=True)
class Level:
    quads: Pixels
    """The image at its own size, (height, width, 4)."""
    planes: int
    gamma: bool
    size: Size

    @classmethod
    def of(cls, pixels: Pixels, gamma: bool) -> "Level":
        grey = pixels.ndim == 2
        quads = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGRA if grey else cv2.COLOR_BGR2BGRA)
        return cls(np.asarray(quads), 1 if grey else 3, gamma, (pixels.shape[1], pixels.shape[0]))

    def patch(self, x: int, y: int, width: int, height: int) -> Floats:
        """A region and a border of one pixel, as (1, planes, height + 2, width + 2)."""
        out = np.empty((1, self.planes, height + 2, width + 2), float32)
        _resample(self.quads, self.size, x - 1, y - 1, self.gamma, out[0])
        return out

    def describe(self, blocks: Blocks, x: int, y: int, width: int, height: int) -> Floats:
        """The blocks that fit a region, as (channels, rows, columns)."""
        rows, stride = blocks.grid(width, height)[0], blocks.stride[1]
        band = max(_BAND_PIXELS // (width * stride), _LEAST_BAND * blocks.size[1] // stride)
        grids = []
        for first in range(0, rows, band):
            band_height = (min(band, rows - first) - 1) * stride + blocks.size[1]
            grids.append(blocks.describe(self.patch(x, y + first * stride, width, band_height))[0])
        return np.concatenate(grids, axis=1)


@kernel
def _resample(quads: Pixels, size: Size, left: int, top: int, gamma: bool, out: Floats) -> None:
    planes, height, width = out.shape
    tops, downs = _taps(top, height, size[1], quads.shape[0])
    lefts, rights = _taps(left, width, size[0], quads.shape[1])
    first, last = lefts.min(), min(lefts.max() + 1, quads.shape[1] - 1)
    lefts -= first
    rows, count = quads.reshape(len(quads), -1), 4 * (last - first + 1)
    # A pixel's colours lie in one word, so that one move fetches them all.
    blend = np.zeros(count + 4, uint16)
    words, near, far = blend.view(uint64), np.empty(width, uint64), np.empty(width, uint64)

    for y in range(height):
        upper, lower = (
            rows[tops[y], 4 * first :],
            rows[min(tops[y] + 1, len(rows) - 1), 4 * first :],
        )
        upper_share, lower_share = uint16(_WHOLE - downs[y]), uint16(downs[y])
        for i in range(count):
            blend[i] = upper_share * upper[i] + lower_share * lower[i]
        for x in range(width):
            near[x], far[x] = words[uint64(lefts[x])], words[uint64(lefts[x] + 1)]
        for plane in range(planes):
            shift = uint64(16 * plane)
            for x in range(width):
                a, b = int32(uint16(near[x] >> shift)), int32(uint16(far[x] >> shift))
                total = int32(a * _WHOLE + (b - a) * rights[x] + _WHOLE**2 // 2)
                value = float32(int32(total >> 16))
                out[plane, y, x] = np.sqrt(value) if gamma else value


@kernel
def _taps(start: int, count: int, size: int, source_size: int) -> tuple[Indices, Indices]:
    """For each of a level's columns or rows: the source's before it, and the next one's share."""
    befores, shares = np.empty(count, int32), np.empty(count, int32)
    period, step = max(2 * size - 2, 1), source_size / size
    for i in range(count):
        at = start + i
        if not 0 <= at < size:
            at = min(at % period, -at % period)
        position = min(max((at + 0.5) * step - 0.5, 0.0), source_size - 1.0)
        befores[i] = int32(position)
        shares[i] = np.rint((position - befores[i]) * _WHOLE)
    return befores, shares
