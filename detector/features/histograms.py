"""Per-cell histograms, each pixel's vote shared bilinearly among the four nearest cells.

All pixels between the same four cell centres vote into one 64-bit word per bin, which holds a
16-bit counter for each of those cells. One multiply and one add thus cast four votes.
"""

import numpy as np
from numpy import float32, uint64

from detector.core.arrays import Array, Floats, Pixels
from detector.core.jit import part, tight_kernel

FULL_VOTE = 255
_COUNTER = 0xFFFF
_LARGEST_CELL = 16


def _shares(cell: int) -> Array:
    """Packed shares for each position between cell centres, padded to the largest cell."""
    far = (np.arange(cell) + (1 if cell % 2 else 0.5)) / cell
    exact = np.array(
        [np.outer(down, across) for down in (1 - far, far) for across in (1 - far, far)]
    )
    # As fine as they can be without a counter overflowing when every vote is full.
    roundings = np.rint(np.multiply.outer(np.arange(256, 0, -1), exact))
    safe = roundings.sum(axis=(2, 3)).max(axis=1) * FULL_VOTE <= _COUNTER
    shares = roundings[safe.argmax()].astype(uint64)
    packed = shares[0] | shares[1] << 16 | shares[2] << 32 | shares[3] << 48
    return np.pad(packed, (0, _LARGEST_CELL - cell))


_SHARES = np.array([_shares(cell) for cell in range(1, _LARGEST_CELL + 1)])
_TOTALS = _SHARES.view(np.uint16).sum(axis=(1, 2))


@part
def histograms(bins: Pixels, votes: Pixels, count: int, cell: int) -> Floats:
    """The mean vote per pixel for each of `count` bins, as (n, count, rows, columns).

    `bins` is (n, height, width), with a border of one pixel that is skipped. `votes` is
    (2, bins.size): each pixel's votes for its bin and for the next, which wraps around. If it is
    empty, each pixel casts one vote for its bin.
    """
    patches, height, width = bins.shape
    rows, columns = (height - 2) // cell, (width - 2) // cell
    out = np.empty((patches, count, rows, columns), float32)
    words = np.zeros((count + 1) * (rows + 1) * (columns + 1), uint64)
    shares, scale = _SHARES[cell - 1, :cell], float32(1 / _TOTALS[cell - 1])
    _tally(bins, votes.reshape(len(votes), patches, height, width), shares, words, scale, out)
    return out


@tight_kernel
def _tally(
    bins: Pixels, votes: Pixels, shares: Array, words: Array, scale: float32, out: Floats
) -> None:
    patches, _, rows, columns = out.shape
    cell, span = len(shares), columns + 1
    plane = uint64((rows + 1) * span)
    for n in range(patches):
        for y in range(rows * cell):
            word_row, down = divmod(y + cell // 2, cell)
            # One pixel of each cell in turn, so that no add waits for the one before.
            for phase in range(cell):
                shifted = phase >= cell - cell // 2
                share = shares[down, phase + cell // 2 - cell * shifted]
                own, row = words[word_row * span + shifted :], bins[n, y + 1, phase + 1 :]
                if len(votes):
                    first, second = votes[0, n, y + 1, phase + 1 :], votes[1, n, y + 1, phase + 1 :]
                    following = own[plane:]
                    for column in range(uint64(columns)):
                        x = column * uint64(cell)
                        slot, lower, upper = row[x] * plane + column, first[x], second[x]
                        own[slot] += share * lower
                        following[slot] += share * upper
                else:
                    for column in range(uint64(columns)):
                        own[row[column * uint64(cell)] * plane + column] += share
        _unpack(words, scale, out[n])


@tight_kernel
def _unpack(words: Array, scale: float32, out: Floats) -> None:
    """Add each cell's four counters, and clear the words."""
    count, rows, columns = out.shape
    span = columns + 1
    plane = (rows + 1) * span
    wrapped = words[count * plane :]
    for i in range(plane):
        words[i] += wrapped[i]
    for index in range(count):
        for y in range(rows):
            upper = words[index * plane + y * span :]
            lower, row = upper[span:], out[index, y]
            for x in range(columns):
                total = (upper[x] >> 48) + (upper[x + 1] >> 32 & _COUNTER)
                total += (lower[x] >> 16 & _COUNTER) + (lower[x + 1] & _COUNTER)
                row[x] = scale * float32(np.int32(total))
    for i in range(len(words)):
        words[i] = 0
