"""Orientation votes, summed into the cells of overlapping blocks.

A pixel's share in a cell is a factor for its column times one for its row, so votes are summed
across and then down. The image is cut into tiles, one block stride in size, and pixels are taken
by their place in the tile. Each sum is then a long, flat loop over tiles, which vectorises.

Bin k is centred k + 0.5 bins from +x. A pixel's vote is shared between the two nearest bins.
"""

import numpy as np
from numpy import float32, uint64

from detector.core.arrays import Floats, Indices
from detector.core.jit import kernel, tight_kernel

_BAND = 512
"""About how many tiles are worked on at once, so that they stay in the CPU's cache."""
_LINE = 16
"""Values in a cache line. Buffers are whole lines, so that no vector straddles two."""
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
    tile_width, tile_height = stride
    # The last blocks reach into more tiles.
    span, extra = columns + (across.shape[1] - 1) // tile_width, (down.shape[1] - 1) // tile_height
    band = _parts(rows + extra, _parts((rows + extra) * span, _BAND))
    length = _parts(band * span, _LINE) * _LINE

    places = np.empty((columns - 1) * tile_width + across.shape[1], np.uint32)
    for x in range(len(places)):
        places[x] = x % tile_width * length + x // tile_width
    terms = _terms(across, places)
    strengths, positions = _zeros(tile_width * length), _zeros(tile_width * length)
    votes, line = _zeros(tile_width * length + span), _zeros(length)
    sums = np.zeros((len(across), bins, len(down), (rows + 2 * extra) * span + length), float32)

    for first in range(0, rows + extra, band):
        for phase in range(min(tile_height, down.shape[1])):
            for row in range(band):
                y = min(1 + (first + row) * tile_height + phase, len(angles) - 1)
                start = uint64(row * span)
                for x in range(len(places)):
                    strengths[start + places[x]] = magnitudes[y, x + 1]
                    positions[start + places[x]] = angles[y, x + 1]
            _turns_to_bins(positions, bins, signed)
            shares, origin = down[:, phase::tile_height], (first + extra) * span
            for index in range(bins):
                _vote(strengths, positions, index, bins, votes)
                for cell in range(len(across)):
                    _sum_across(votes, terms, cell, band * span, line)
                    _add_down(line, shares, origin, span, sums[cell, index])
    _trim(sums, extra, span, out)


@tight_kernel
def _parts(total: int, size: int) -> int:
    return -(-total // size)


@kernel
def _zeros(count: int) -> Floats:
    """Starting on a cache line."""
    values = np.zeros(count + _LINE, float32)
    start = -np.int64(values.ctypes.data // values.itemsize) % _LINE
    return values[start : start + count]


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


@tight_kernel
def _turns_to_bins(angles: Floats, bins: int, signed: bool) -> None:
    per_turn = float32(bins if signed else 2 * bins)
    for i in range(len(angles)):
        position = angles[i] * per_turn
        angles[i] = position - float32(bins) if position >= float32(bins) else position


@tight_kernel
def _vote(strengths: Floats, positions: Floats, index: int, bins: int, votes: Floats) -> None:
    centre = float32(index + 0.5)
    for i in range(len(strengths)):
        one_way = abs(positions[i] - centre)
        other_way = float32(bins) - one_way
        vote = strengths[i] - strengths[i] * (one_way if one_way < other_way else other_way)
        votes[i] = vote if vote > 0 else float32(0)


@tight_kernel
def _sum_across(
    votes: Floats, terms: tuple[Indices, Floats, Indices], cell: int, tiles: int, line: Floats
) -> None:
    """What one row of pixels gives to one column of cells, for the block at each tile."""
    offsets, weights, count = terms[0][cell], terms[1][cell], terms[2][cell]
    for i in range(len(line)):
        line[i] = 0
    for k in range(0, count, _TERMS):
        a, b, c, d = offsets[k], offsets[k + 1], offsets[k + 2], offsets[k + 3]
        wa, wb, wc, wd = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for i in range(uint64(len(line))):
            line[i] += wa * votes[a + i] + wb * votes[b + i] + wc * votes[c + i] + wd * votes[d + i]
    for i in range(uint64(tiles), uint64(len(line))):
        line[i] = 0


@tight_kernel
def _add_down(line: Floats, shares: Floats, origin: int, span: int, sums: Floats) -> None:
    """Give the line to each row of cells, in the blocks that start at its tiles or above."""
    for cell in range(len(shares)):
        for above in range(shares.shape[1]):
            share, total = shares[cell, above], sums[cell, origin - above * span :]
            if share:
                for i in range(len(line)):
                    total[i] += share * line[i]


@tight_kernel
def _trim(sums: Floats, top: int, span: int, out: Floats) -> None:
    """Put the channels in order, and leave out the blocks that reach beyond the image."""
    _, bins, cell_rows, _ = sums.shape
    for channel in range(len(out)):
        cell, index = divmod(channel, bins)
        blocks = sums[cell // cell_rows, index, cell % cell_rows]
        for row in range(out.shape[1]):
            source, target = blocks[(top + row) * span :], out[channel, row]
            for x in range(len(target)):
                target[x] = source[x]
