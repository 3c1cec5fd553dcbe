"""Histograms of oriented gradients, normalised per cell as by Felzenszwalb et al.

Bin k of 2·`bins` is centred on k / (2·`bins`) turns. A pixel votes with the square root of its
gradient's magnitude, shared between the two nearest bins.
"""

import math

import numpy as np
from numpy import float32

from detector.core.arrays import Floats, Pixels
from detector.core.jit import part, tight_kernel
from detector.features.gradients import gradients
from detector.features.histograms import FULL_VOTE, histograms

_VOTES_PER_UNIT = 16
_CLIP = float32(0.2)
_NOISE = float32((0.2 * _VOTES_PER_UNIT) ** 2)
"""Added to a block's energy, so that the grain of flat areas is not amplified."""
_HALF_STRENGTH = float32(2.5 * _VOTES_PER_UNIT)


@part
def hog_channels(bins: int) -> int:
    """Unsigned bins, signed bins, and the cell's edge strength before normalising."""
    return 3 * bins + 1


@part
def hog(patches: Floats, cell: int, bins: int, out: Floats, first: int, channels: int) -> None:
    """Write the first `channels` HOG channels of bordered patches to `out[:, first:]`."""
    magnitudes, angles = gradients(patches)
    count, size = len(patches), angles.size
    lower_bins, votes = np.empty(angles.shape, np.uint8), np.empty((2, size), np.uint8)
    magnitude, angle = magnitudes.reshape(size), angles.reshape(size)
    _vote(magnitude, angle, 2 * bins, FULL_VOTE, lower_bins.reshape(size), votes)
    cells = histograms(lower_bins, votes, 2 * bins, cell)
    flat = out.reshape(count, out.shape[1], -1)
    scratch = np.empty((7, flat.shape[2] + out.shape[3] + 2), float32)
    _normalise(cells.reshape(count, 2 * bins, -1), out.shape[3], scratch, flat, first, channels)


@tight_kernel
def _vote(
    magnitudes: Floats, angles: Floats, bins: int, full: int, lower_bins: Pixels, votes: Pixels
) -> None:
    lower_votes, upper_votes = votes[0], votes[1]
    for i in range(len(magnitudes)):
        position = angles[i] * float32(bins)
        lower = min(np.int32(position), np.int32(bins - 1))
        vote = min(math.sqrt(magnitudes[i]) * float32(_VOTES_PER_UNIT), float32(full - 1))
        upper = vote * (position - float32(lower))
        lower_bins[i] = lower
        lower_votes[i] = np.int32(vote - upper + float32(0.5))
        upper_votes[i] = np.int32(upper + float32(0.5))


@tight_kernel
def _normalise(
    cells: Floats, columns: int, scratch: Floats, out: Floats, first: int, channels: int
) -> None:
    """Divide by the norm of each of the four 2x2 blocks around a cell, clip, and average."""
    bins, size = cells.shape[1] // 2, cells.shape[2]
    energy, strength, corners, gains = scratch[0, :size], scratch[1], scratch[2], scratch[3:]
    for n in range(len(cells)):
        for i in range(size):
            energy[i] = strength[i] = 0
        for index in range(bins):
            one, opposite = cells[n, index], cells[n, index + bins]
            unsigned = out[n, first + index]
            for i in range(size):
                unsigned[i] = both = one[i] + opposite[i]
                energy[i] += both * both
                strength[i] += both
        _block_gains(energy, columns, corners, gains)
        for index in range(channels):
            target = out[n, first + index]
            if index < 3 * bins:
                source = target if index < bins else cells[n, index - bins]
                for i in range(size):
                    total = float32(0)
                    for block in range(4):
                        total += min(source[i] * gains[block, i], _CLIP)
                    target[i] = float32(0.5) * total
            else:
                for i in range(size):
                    target[i] = float32(2) * strength[i] / (strength[i] + _HALF_STRENGTH)


@tight_kernel
def _block_gains(energy: Floats, columns: int, corners: Floats, gains: Floats) -> None:
    """One over the norm of each cell's four blocks. Beyond the patch, edge cells repeat."""
    rows = len(energy) // columns
    for y in range(rows + 1):
        above, below = max(y - 1, 0) * columns, min(y, rows - 1) * columns
        upper, lower = energy[above:], energy[below:]
        for x in range(columns - 1):
            corners[x + 1] = upper[x] + lower[x] + upper[x + 1] + lower[x + 1]
        corners[0] = 2 * (upper[0] + lower[0])
        corners[columns] = 2 * (upper[columns - 1] + lower[columns - 1])
        for x in range(columns + 1):
            corners[x] = float32(1) / math.sqrt(corners[x] + _NOISE)
        for side in range(2):
            if 0 <= y - side < rows:
                start = (y - side) * columns
                left, right = gains[2 * side, start:], gains[2 * side + 1, start:]
                for x in range(columns):
                    left[x], right[x] = corners[x], corners[x + 1]
