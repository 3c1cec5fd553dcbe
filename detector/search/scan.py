"""Sliding a template over a grid of features.

Grids are treated as flat, rows running on into each other. A weight's place in the template is
then one offset, and scoring every window is a sum of shifted copies of the grid.
"""

from typing import Any

import numpy as np
from numpy import float32

from detector.core.arrays import Array, Floats, Indices
from detector.core.jit import kernel, tight_kernel

_TERMS = 8
"""Shifted copies added in one pass."""
_STRETCH = 2048
"""Sums worked on at once, so that they stay in the CPU's first cache."""


class Template:
    """The weights (channels, rows, columns) and bias of a linear classifier, ready to slide."""

    def __init__(self, weights: Floats, bias: float) -> None:
        channels, rows, columns = weights.shape
        self.bias = float32(bias)
        mixtures, strengths, patterns = np.linalg.svd(weights.reshape(channels, -1), False)
        rank = max(1, int((strengths > 1e-4 * strengths[0]).sum()))
        # A template of low rank is cheaper to apply to a few mixtures of the channels.
        self.mixtures: Floats | None = None
        if rank * (channels + rows * columns) < weights.size:
            self.mixtures = np.ascontiguousarray((mixtures * strengths).T[:rank], float32)
            weights = patterns[:rank].reshape(rank, rows, columns)
        self.weights = np.array(weights, float32)

    def scores(self, grid: Floats, margin: int = 0) -> Floats:
        """w·x + b for each window that lies `margin` inside the (channels, rows, columns) grid."""
        if self.mixtures is not None:
            grid = _mix(grid, self.mixtures)
        return _slide(grid, self.weights, self.bias, margin)


@kernel
def peaks(scores: Floats, floor: float) -> Indices:
    """The (row, column) of each score that reaches `floor` and beats its four neighbours."""
    rows, columns = scores.shape
    found, count = np.empty(((scores.size + 1) // 2, 2), np.int64), 0
    for y in range(rows):
        for x in range(columns):
            score = scores[y, x]
            if (
                score >= floor
                and (x == 0 or score > scores[y, x - 1])
                and (y == 0 or score > scores[y - 1, x])
                and (x == columns - 1 or score >= scores[y, x + 1])
                and (y == rows - 1 or score >= scores[y + 1, x])
            ):
                found[count, 0], found[count, 1] = y, x
                count += 1
    return found[:count]


@tight_kernel
def cut_out(grid: Floats, corners: Indices, out: Floats) -> None:
    """Copy the window at each top left (row, column) into (n, channels, rows, columns)."""
    count, channels, rows, columns = out.shape
    for n in range(count):
        top, left = np.uint64(corners[n, 0]), np.uint64(corners[n, 1])
        for channel in range(channels):
            for y in range(rows):
                for x in range(columns):
                    out[n, channel, y, x] = grid[channel, top + np.uint64(y), left + np.uint64(x)]


@kernel
def _mix(grid: Floats, mixtures: Floats) -> Floats:
    channels, rows, columns = grid.shape
    size = rows * columns
    offsets = np.empty(channels, np.uint64)
    for channel in range(channels):
        offsets[channel] = channel * size
    mixed = np.zeros((len(mixtures), size), float32)
    _add_shifted(grid.reshape(grid.size), offsets, mixtures, mixed, size)
    return mixed.reshape(len(mixtures), rows, columns)


@kernel
def _slide(grid: Floats, weights: Floats, bias: float32, margin: int) -> Floats:
    _, height, width = grid.shape
    channels, rows, columns = weights.shape
    offsets = np.empty(weights.size, np.uint64)
    for channel in range(channels):
        for y in range(rows):
            for x in range(columns):
                offsets[(channel * rows + y) * columns + x] = (
                    (channel * height + y + margin) * width + x + margin
                )
    scores = np.empty((height - 2 * margin - rows + 1, width - 2 * margin - columns + 1), float32)
    sums = np.zeros((1, len(scores) * width), float32)
    count = sums.size - (width - scores.shape[1])
    _add_shifted(grid.reshape(grid.size), offsets, weights.reshape(1, weights.size), sums, count)
    for y in range(len(scores)):
        for x in range(scores.shape[1]):
            scores[y, x] = sums[0, y * width + x] + bias
    return scores


@tight_kernel
def _add_shifted(
    values: Floats, offsets: Indices, weights: Floats, sums: Floats, count: int
) -> None:
    """sums[j, i] += weights[j, k] · values[offsets[k] + i], over all k, for i below `count`."""
    whole = len(offsets) - len(offsets) % _TERMS
    for start in range(0, count, _STRETCH):
        near, length = values[start:], min(_STRETCH, count - start)
        for j in range(len(sums)):
            out = sums[j, start:]
            for k in range(0, whole, _TERMS):
                a, b, c, d, e, f, g, h = _eight(offsets, k)
                wa, wb, wc, wd, we, wf, wg, wh = _eight(weights[j], k)
                for i in range(np.uint64(length)):
                    out[i] += (
                        wa * near[a + i] + wb * near[b + i] + wc * near[c + i] + wd * near[d + i]
                    ) + (we * near[e + i] + wf * near[f + i] + wg * near[g + i] + wh * near[h + i])
            for k in range(whole, len(offsets)):
                weight, shifted = weights[j, k], near[offsets[k] :]
                for i in range(np.uint64(length)):
                    out[i] += weight * shifted[i]


@tight_kernel
def _eight(values: Array, k: int) -> tuple[Any, ...]:
    v = values[k:]
    return v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
