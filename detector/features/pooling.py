"""Orientation votes, summed into the cells of overlapping blocks.

A pixel's share in a cell is a factor for its column times one for its row, so votes are summed
across and then down. The image is cut into tiles, one block stride in size, and pixels are taken
by their place in the tile. Each sum is then a long, flat loop over tiles, which vectorises.

Bin k is centred k + 0.5 bins from +x. A pixel's vote is shared between the two nearest bins.
"""

import numpy as np
from numpy import float32, uint64

from detector.core.arrays import Floats, Indices
from detector.core.jit import kernel

_BAND = 256
"""Tiles worked on at once, so that they stay in the CPU's first cache."""
_LANES = 64
"""Loops run on to a multiple of this, since a remainder would be done one value at a time."""
_TERMS = 4
"""Pixels added in one pass."""


@kernel
def pool(
    magnitudes: Floats,
    angles: Floats,
    across: Floats,
    down: Floats,
    stride: tuple[int, int],
    signed: bool,
    out: Floats,
) -> None:
    """Fill `out`, (cell columns · cell rows · bins, rows, columns), from bordered gradients.

    `across` and `down` are the two factors of the shares, each (cells, pixels) of a block.
    """
    channels, rows, columns = out.shape
    bins = channels // (len(across) * len(down))
    (tile_width, tile_height), block_height = stride, down.shape[1]
    # The last blocks reach into more tiles.
    span, extra = columns + (across.shape[1] - 1) // tile_width, (block_height - 1) // tile_height
    band = min(max(_BAND // span, 1), rows + extra)
    length = -(-band * span // _LANES) * _LANES

    places = np.empty((columns - 1) * tile_width + across.shape[1], np.uint32)
    for x in range(len(places)):
        places[x] = x % tile_width * length + x // tile_width
    offsets, weights, counts = _terms(across, places)
    strengths = np.zeros(tile_width * length, float32)
    positions = np.zeros(len(strengths), float32)
    votes, line = np.zeros(len(strengths) + span, float32), np.empty(length, float32)
    sums = np.zeros((channels, (rows + 2 * extra) * span + length), float32)

    for first in range(0, rows + extra, band):
        for phase in range(min(tile_height, block_height)):
            for row in range(band):
                y = min(1 + (first + row) * tile_height + phase, len(angles) - 1)
                start = uint64(row * span)
                for x in range(len(places)):
                    strengths[start + places[x]] = magnitudes[y, x + 1]
                    positions[start + places[x]] = angles[y, x + 1]
            _turns_to_bins(positions, bins, signed)
            for index in range(bins):
                _vote(strengths, positions, index, bins, votes)
                for cell_x in range(len(across)):
                    _sum_across(votes, offsets[cell_x], weights[cell_x], counts[cell_x], line)
                    for i in range(uint64(band * span), uint64(length)):
                        line[i] = 0
                    for cell_y in range(len(down)):
                        channel = (cell_x * len(down) + cell_y) * bins + index
                        for y in range(phase, block_height, tile_height):
                            start = (first + extra - y // tile_height) * span
                            _add(down[cell_y, y], line, sums[channel, start:])
    _trim(sums, extra, span, out)


@kernel
def _terms(across: Floats, places: Indices) -> tuple[Indices, Floats, Indices]:
    """For each cell, the places and shares of the pixels that vote in it, and how many they are."""
    cells, width = across.shape
    offsets = np.zeros((cells, width + _TERMS), uint64)
    weights, counts = np.zeros((cells, width + _TERMS), float32), np.zeros(cells, np.int64)
    for cell in range(cells):
        for x in range(width):
            if across[cell, x]:
                offsets[cell, counts[cell]] = places[x]
                weights[cell, counts[cell]] = across[cell, x]
                counts[cell] += 1
    return offsets, weights, counts


@kernel
def _turns_to_bins(angles: Floats, bins: int, signed: bool) -> None:
    per_turn = float32(bins if signed else 2 * bins)
    for i in range(len(angles)):
        position = angles[i] * per_turn
        angles[i] = position - float32(bins) if position >= float32(bins) else position


@kernel
def _vote(strengths: Floats, positions: Floats, index: int, bins: int, votes: Floats) -> None:
    centre = float32(index + 0.5)
    for i in range(len(strengths)):
        one_way = abs(positions[i] - centre)
        other_way = float32(bins) - one_way
        vote = strengths[i] - strengths[i] * (one_way if one_way < other_way else other_way)
        votes[i] = vote if vote > 0 else float32(0)


@kernel
def _sum_across(votes: Floats, offsets: Indices, weights: Floats, count: int, line: Floats) -> None:
    for i in range(len(line)):
        line[i] = 0
    for k in range(0, count, _TERMS):
        a, b, c, d = offsets[k], offsets[k + 1], offsets[k + 2], offsets[k + 3]
        wa, wb, wc, wd = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for i in range(uint64(len(line))):
            line[i] += wa * votes[a + i] + wb * votes[b + i] + wc * votes[c + i] + wd * votes[d + i]


@kernel
def _add(share: float32, line: Floats, sums: Floats) -> None:
    if share:
        for i in range(len(line)):
            sums[i] += share * line[i]


@kernel
def _trim(sums: Floats, top: int, span: int, out: Floats) -> None:
    """Leave out the blocks that reach beyond the image."""
    channels, rows, columns = out.shape
    for channel in range(channels):
        for row in range(rows):
            start = uint64((top + row) * span)
            for x in range(columns):
                out[channel, row, x] = sums[channel, start + uint64(x)]
