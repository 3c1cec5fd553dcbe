"""Local binary patterns: which of a pixel's eight neighbours are brighter than it.

Bits run clockwise from the top left neighbour. A pattern is uniform if its bright neighbours form
one arc. Coarse texture tells uniform patterns apart by the arc's length, and fine texture by its
direction too. All other patterns share the last bin.
"""

import math

import numpy as np
from numpy import float32

from detector.core.arrays import Floats, Pixels
from detector.core.jit import part, tight_kernel
from detector.features.histograms import histograms

_FINE = 59
TEXTURE_CHANNELS = {"none": 0, "coarse": 10, "fine": _FINE}

_BRIGHTER_BY = float32(1.5)
"""In grey levels. Anything less is noise."""


@part
def texture(patches: Floats, cell: int, channels: int, out: Floats, first: int) -> None:
    """Write the square root of each pattern's share of each cell to `out[:, first:]`."""
    count, _, height, width = patches.shape
    kinds = np.empty((count, height, width), np.uint8)
    fine = channels == _FINE
    _classify(patches.reshape(count, -1), width, fine, kinds.reshape(count, -1))
    shares = histograms(kinds, np.empty((0, 0), np.uint8), channels, cell)
    _roots(shares.reshape(count, -1), out.reshape(count, -1), first * out.shape[2] * out.shape[3])


@tight_kernel
def _roots(shares: Floats, out: Floats, start: int) -> None:
    for n in range(len(shares)):
        target = out[n, start:]
        for i in range(shares.shape[1]):
            target[i] = math.sqrt(shares[n, i])


@tight_kernel
def _classify(patches: Floats, width: int, fine: bool, kinds: Pixels) -> None:
    for n in range(len(patches)):
        above, level, below = patches[n], patches[n, width:], patches[n, 2 * width :]
        out = kinds[n, width + 1 :]
        count = len(below) - 2
        for i in range(count):
            limit = level[i + 1] + _BRIGHTER_BY
            out[i] = (
                (above[i] > limit)
                | (above[i + 1] > limit) << 1
                | (above[i + 2] > limit) << 2
                | (level[i + 2] > limit) << 3
                | (below[i + 2] > limit) << 4
                | (below[i + 1] > limit) << 5
                | (below[i] > limit) << 6
                | (level[i] > limit) << 7
            )
        # Arithmetic on bytes vectorises, where a table of 256 patterns would not.
        for i in range(count):
            pattern = out[i]
            starts = np.uint8(pattern & ~(pattern << 1 | pattern >> 7))
            before_start = np.uint8(starts - 1)
            length = _ones(pattern)
            arc = np.uint8(8 * length - 7 + _ones(before_start)) if fine else length
            kind = np.uint8(0) if length == 0 else arc
            kind = np.uint8(57 if fine else 8) if length == 8 else kind
            out[i] = np.uint8(58 if fine else 9) if starts & before_start else kind


@tight_kernel
def _ones(byte: np.uint8) -> np.uint8:
    pairs = np.uint8(byte - (byte >> 1 & 0x55))
    fours = np.uint8((pairs & 0x33) + (pairs >> 2 & 0x33))
    return np.uint8(np.uint8(fours + (fours >> 4)) & 0x0F)
