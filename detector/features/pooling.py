"""Orientation votes, summed into the cells of overlapping blocks.

A pixel's weight in a cell is a factor for its column times one for its row, so votes are summed
across and then down. The image is cut into tiles, one block stride in size, and pixels are taken
by their place in the tile. Each sum is then a long, flat loop over tiles, which vectorises.

Bin k is centred k + 0.5 bins from +x. A pixel's vote is shared between the two nearest bins.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from detector.core.arrays import Floats
from detector.core.jit import kernel

_BAND = 256
"""Tiles worked on at once, so that they stay in the CPU's first cache."""
_LANES = 32
"""Loops run on to a multiple of this, since a remainder would be done one value at a time."""
_TERMS = 4
"""Pixels added in one pass."""


class Pooling(NamedTuple):
    """Along one axis."""

    shares: Floats
    """(cells, pixels) of a block."""
    stride: int


def pool(
    magnitudes: Floats,
    angles: Floats,
    x: int,
    y: int,
    across: Pooling,
    down: Pooling,
    bins: int,
    bins_per_turn: int,
    out: Floats,
) -> None:
    """Fill `out`, (cell columns · cell rows · bins, rows, columns), with blocks from (x, y) on."""
    _pool(magnitudes, angles, x, y, *across, *down, bins, bins_per_turn, out)


@kernel
def _pool(
    magnitudes: Floats,
    angles: Floats,
    left: int,
    top: int,
    across: Floats,
    tile_width: int,
    down: Floats,
    tile_height: int,
    bins: int,
    bins_per_turn: int,
    out: Floats,
) -> None:
    channels, rows, columns = out.shape
    block_width, block_height = across.shape[1], down.shape[1]
    extra_rows = (block_height - 1) // tile_height
    span = columns + (block_width - 1) // tile_width
    band = min(max(_BAND // span, 1), rows + extra_rows)
    length = -(-band * span // _LANES) * _LANES
    width = (columns - 1) * tile_width + block_width
    height = (rows - 1) * tile_height + block_height

    strengths, positions = np.zeros((2, tile_width * length), float32)
    votes, line = np.zeros(tile_width * length + span, float32), np.empty(length, float32)
    sums = np.zeros((channels, (rows + 2 * extra_rows) * span + length), float32)
    offsets, weights, counts = _terms(across, tile_width, length)
    places = np.empty(width, np.uint32)
    for x in range(width):
        places[x] = x % tile_width * length + x // tile_width

    for first in range(0, rows + extra_rows, band):
        for phase in range(min(tile_height, block_height)):
            for row in range(band):
                y = top + min((first + row) * tile_height + phase, height - 1)
                magnitude, angle = magnitudes[y, left:], angles[y, left:]
                strength, position = strengths[row * span :], positions[row * span :]
                for x in range(width):
                    strength[places[x]], position[places[x]] = magnitude[x], angle[x]
            _to_bins(positions, bins, bins_per_turn)
            for index in range(bins):
                _vote(strengths, positions, index, bins, votes)
                for cell_x in range(len(across)):
                    _add_across(votes, offsets[cell_x], weights[cell_x], counts[cell_x], line)
                    for i in range(band * span, length):
                        line[i] = 0
                    for y in range(phase, block_height, tile_height):
                        start = (first + extra_rows - y // tile_height) * span
                        for cell_y in range(len(down)):
                            share = down[cell_y, y]
                            if share:
                                total = sums[(cell_x * len(down) + cell_y) * bins + index, start:]
                                for i in range(length):
                                    total[i] += share * line[i]

    for channel in range(channels):
        for row in range(rows):
            start = uint64((row + extra_rows) * span)
            for x in range(columns):
                out[channel, row, x] = sums[channel, start + uint64(x)]


@kernel
def _terms(across: Floats, tile_width: int, length: int):
    cells, width = across.shape
    offsets = np.zeros((cells, width + _TERMS), uint64)
    weights, counts = np.zeros((cells, width + _TERMS), float32), np.zeros(cells, np.int64)
    for cell in range(cells):
        for x in range(width):
            if across[cell, x]:
                offsets[cell, counts[cell]] = x % tile_width * length + x // tile_width
                weights[cell, counts[cell]] = across[cell, x]
                counts[cell] += 1
    return offsets, weights, counts


@kernel
def _to_bins(angles: Floats, bins: int, bins_per_turn: int) -> None:
    for i in range(len(angles)):
        position = angles[i] * float32(bins_per_turn)
        angles[i] = position - float32(bins) if position >= float32(bins) else position


@kernel
def _vote(strengths: Floats, positions: Floats, index: int, bins: int, votes: Floats) -> None:
    centre = float32(index + 0.5)
    for i in range(len(strengths)):
        apart = abs(positions[i] - centre)
        other = float32(bins) - apart
        apart = apart if apart < other else other
        vote = strengths[i] - strengths[i] * apart
        votes[i] = vote if vote > 0 else float32(0)


@kernel
def _add_across(votes: Floats, offsets, weights: Floats, count: int, line: Floats) -> None:
    for i in range(len(line)):
        line[i] = 0
    for k in range(0, count, _TERMS):
        a, b, c, d = offsets[k], offsets[k + 1], offsets[k + 2], offsets[k + 3]
        wa, wb, wc, wd = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for i in range(uint64(len(line))):
            line[i] += wa * votes[a + i] + wb * votes[b + i] + wc * votes[c + i] + wd * votes[d + i]
