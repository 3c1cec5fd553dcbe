"""Per-cell histograms, each pixel's vote shared bilinearly among the four nearest cells.

All pixels between the same four cell centres vote into one 64-bit word per bin, which holds a
16-bit counter for each of those cells. One multiply and one add thus cast four votes.
"""

from functools import cache

import numpy as np
from numpy import float32, uint32, uint64

from detector.core.arrays import Array, Floats, Pixels
from detector.core.jit import kernel

FULL_VOTE = 255
_COUNTER = 0xFFFF


def histograms(bins: Pixels, votes: Pixels | None, count: int, cell: int) -> Floats:
    """The mean vote per pixel for each of `count` bins, as (n, count, rows, columns).

    `bins` is (n, height, width), with a border of one pixel that is skipped. `votes` is
    (n, 2, height, width): each pixel's votes for its bin and for the next, which wraps around.
    Without it, each pixel casts one vote for its bin.
    """
    patches, height, width = bins.shape
    out = np.empty((patches, count, (height - 2) // cell, (width - 2) // cell), float32)
    shares, total = _shares(cell)
    _tally(bins, _NO_VOTES if votes is None else votes, shares, float32(1 / total), out)
    return out


_NO_VOTES = np.empty((0, 0, 0, 0), np.uint8)


@cache
def _shares(cell: int) -> tuple[Array, int]:
    """Packed shares for each position between cell centres, and the total that a cell receives."""
    far = (np.arange(cell) + 0.5) / cell
    exact = np.array(
        [np.outer(down, across) for down in (1 - far, far) for across in (1 - far, far)]
    )
    # As fine as they can be without a counter overflowing when every vote is full.
    roundings = (np.rint(exact * scale).astype(uint64) for scale in range(256, 0, -1))
    shares = next(each for each in roundings if each[0].sum() * FULL_VOTE <= _COUNTER)
    packed = shares[0] | shares[1] << 16 | shares[2] << 32 | shares[3] << 48
    return packed, int(shares.sum())


@kernel
def _tally(bins: Pixels, votes: Pixels, shares: Array, scale: float32, out: Floats) -> None:
    patches, count, rows, columns = out.shape
    cell, width, span = len(shares), bins.shape[2] - 2, columns + 1
    plane = (rows + 1) * span
    words = np.zeros((count + 1) * plane, uint64)
    word_columns, row_shares = np.empty(width, uint32), np.empty((cell, width), uint64)
    for x in range(width):
        word_columns[x] = (x + cell // 2) // cell
        for y in range(cell):
            row_shares[y, x] = shares[y, (x + cell // 2) % cell]
    slots = np.empty(width, uint32)
    sums = np.empty(count * plane, float32)

    for n in range(patches):
        for y in range(rows * cell):
            own = words[(y + cell // 2) // cell * span :]
            share, row = row_shares[(y + cell // 2) % cell], bins[n, y + 1, 1:]
            for x in range(width):
                slots[x] = uint32(row[x]) * uint32(plane) + word_columns[x]
            if len(votes):
                following, first, second = (
                    own[plane:],
                    votes[n, 0, y + 1, 1:],
                    votes[n, 1, y + 1, 1:],
                )
                for x in range(width):
                    slot, packed = slots[x], share[x]
                    own[slot] += packed * first[x]
                    following[slot] += packed * second[x]
            else:
                for x in range(width):
                    own[slots[x]] += share[x]
        _unpack(words, sums, scale, out[n])


@kernel
def _unpack(words: Array, sums: Floats, scale: float32, out: Floats) -> None:
    """Add each cell's four counters, and clear the words."""
    count, rows, columns = out.shape
    span = columns + 1
    plane = (rows + 1) * span
    wrapped = words[count * plane :]
    for i in range(plane):
        words[i] += wrapped[i]
    right, below, diagonal = words[1:], words[span:], words[span + 1 :]
    for i in range(count * plane - span - 1):
        total = (words[i] >> 48) + (right[i] >> 32 & _COUNTER) + (below[i] >> 16 & _COUNTER)
        sums[i] = scale * float32(np.int32(total + (diagonal[i] & _COUNTER)))
    for i in range(len(words)):
        words[i] = 0
    for index in range(count):
        for y in range(rows):
            start = uint64(index * plane + y * span)
            for x in range(columns):
                out[index, y, x] = sums[start + uint64(x)]
