"""Histograms of oriented gradients, normalised per cell as by Felzenszwalb et al.

Bin k of 2·`bins` is centred on k / (2·`bins`) turns. A pixel votes with the square root of its
gradient's magnitude, shared between the two nearest bins.
"""

import math

import numpy as np
from numpy import float32

from detector.core.arrays import Floats, Pixels
from detector.core.jit import kernel
from detector.features.gradients import gradients
from detector.features.histograms import FULL_VOTE, histograms

_VOTES_PER_UNIT = 16
_CLIP = float32(0.2)
_NOISE = float32((0.2 * _VOTES_PER_UNIT) ** 2)
"""Added to a block's energy, so that the grain of flat areas is not amplified."""
_HALF_STRENGTH = float32(2.5 * _VOTES_PER_UNIT)


def hog_channels(bins: int) -> int:
    """Unsigned bins, signed bins, and the cell's edge strength before normalising."""
    return 3 * bins + 1


def hog(patches: Floats, cell: int, bins: int, out: Floats, first: int, channels: int) -> None:
    """Write the first `channels` HOG channels of bordered patches to `out[:, first:]`."""
    magnitudes, angles = gradients(patches)
    count, height, width = magnitudes.shape
    lower_bins = np.empty((count, height, width), np.uint8)
    votes = np.empty((count, 2, height, width), np.uint8)
    _vote(
        magnitudes.reshape(count, -1),
        angles.reshape(count, -1),
        2 * bins,
        lower_bins.reshape(count, -1),
        votes.reshape(count, 2, -1),
    )
    cells = histograms(lower_bins, votes, 2 * bins, cell)
    flat = out.reshape(count, out.shape[1], -1)
    _normalise(cells.reshape(count, 2 * bins, -1), out.shape[3], flat, first, channels)


@kernel
def _vote(magnitudes: Floats, angles: Floats, bins: int, lower_bins: Pixels, votes: Pixels) -> None:
    for n in range(len(magnitudes)):
        magnitude, angle = magnitudes[n], angles[n]
        lower_bin, lower_vote, upper_vote = lower_bins[n], votes[n, 0], votes[n, 1]
        for i in range(len(magnitude)):
            position = angle[i] * float32(bins)
            lower = min(np.int32(position), np.int32(bins - 1))
            vote = min(math.sqrt(magnitude[i]) * float32(_VOTES_PER_UNIT), float32(FULL_VOTE - 1))
            upper = vote * (position - float32(lower))
            lower_bin[i] = lower
            lower_vote[i] = np.int32(vote - upper + float32(0.5))
            upper_vote[i] = np.int32(upper + float32(0.5))


@kernel
def _normalise(cells: Floats, columns: int, out: Floats, first: int, channels: int) -> None:
    """Divide by the norm of each of the four 2x2 blocks around a cell, clip, and average."""
    bins, size = cells.shape[1] // 2, cells.shape[2]
    energy, strength = np.empty(size, float32), np.empty(size, float32)
    gains = np.empty((4, size), float32)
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
        _block_gains(energy, columns, gains)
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


@kernel
def _block_gains(energy: Floats, columns: int, gains: Floats) -> None:
    """One over the norm of each cell's four blocks. Beyond the patch, edge cells repeat."""
    rows = len(energy) // columns
    pairs, corners = np.empty(columns + 2, float32), np.empty(columns + 1, float32)
    for y in range(rows + 1):
        above, below = max(y - 1, 0) * columns, min(y, rows - 1) * columns
        upper, lower = energy[above:], energy[below:]
        for x in range(columns):
            pairs[x + 1] = upper[x] + lower[x]
        pairs[0], pairs[columns + 1] = pairs[1], pairs[columns]
        for x in range(columns + 1):
            corners[x] = float32(1) / math.sqrt(pairs[x] + pairs[x + 1] + _NOISE)
        for side in range(2):
            if 0 <= y - side < rows:
                start = (y - side) * columns
                left, right = gains[2 * side, start:], gains[2 * side + 1, start:]
                for x in range(columns):
                    left[x], right[x] = corners[x], corners[x + 1]
