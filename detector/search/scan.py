"""Sliding a template over a grid of features.

Grids are treated as flat, rows running on into each other. A weight's place in a column of the
template is then one offset, and that column's part of every score is a sum of shifted copies of the
grid. All columns have the same offsets, so each value that is loaded serves several.
"""

from typing import Any

import numpy as np
from numpy import float32

from detector.core.arrays import Array, Floats, Indices
from detector.core.jit import kernel, tight_kernel

_SUMS, _TERMS = 3, 4
"""One pass adds this many shifted copies to this many sums, with its weights in registers."""
_STRETCH = 1024
"""Sums worked on at once, so that they stay in the CPU's first cache."""


class Template:
    """The weights (channels, rows, columns) and bias of a linear classifier, ready to slide."""

    def __init__(self, weights: Floats, bias: float) -> None:
        channels, rows, columns = weights.shape
        self.bias = float32(bias)
        mixtures, strengths, patterns = np.linalg.svd(weights.reshape(channels, -1), False)
        rank = max(1, int((strengths > 1e-4 * strengths[0]).sum()))
        # A template of low rank is cheaper to apply to a few mixtures of the channels.
        self._mixtures: Floats | None = None
        if rank * (channels + rows * columns) < weights.size:
            self._mixtures = _padded((mixtures * strengths).T[:rank])
            weights = patterns[:rank].reshape(rank, rows, columns)
        self._shape, self._columns = weights.shape, _padded(weights.reshape(-1, columns).T)

    def scores(self, grid: Floats, margin: int = 0) -> Floats:
        """w·x + b for each window that lies `margin` inside the (channels, rows, columns) grid."""
        if self._mixtures is not None:
            grid = _mix(grid, self._mixtures)
        return _slide(grid, self._columns, self._shape, self.bias, margin)


def _padded(weights: Floats) -> Floats:
    """With zeros, to whole passes."""
    sums, terms = weights.shape
    padded = np.pad(weights, [(0, -sums % _SUMS), (0, -terms % _TERMS)])
    return np.ascontiguousarray(padded, float32)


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
    offsets = np.zeros(mixtures.shape[1], np.uint64)
    for channel in range(channels):
        offsets[channel] = channel * rows * columns
    mixed = np.zeros((len(mixtures), rows * columns), float32)
    _add_shifted(grid.reshape(grid.size), offsets, mixtures, mixed)
    return mixed.reshape(len(mixtures), rows, columns)


@kernel
def _slide(
    grid: Floats, weights: Floats, shape: tuple[int, int, int], bias: float32, margin: int
) -> Floats:
    (_, height, width), (channels, rows, columns) = grid.shape, shape
    offsets = np.zeros(weights.shape[1], np.uint64)
    for channel in range(channels):
        for y in range(rows):
            offsets[channel * rows + y] = (channel * height + y + margin) * width
    scores = np.empty((height - 2 * margin - rows + 1, width - 2 * margin - columns + 1), float32)
    sums = np.zeros((len(weights), len(scores) * width), float32)
    _add_shifted(grid.reshape(grid.size), offsets, weights, sums)
    _add_columns(sums, columns, margin, width, bias, scores)
    return scores


@tight_kernel
def _add_columns(
    sums: Floats, columns: int, margin: int, width: int, bias: float32, scores: Floats
) -> None:
    total = sums[0, margin:]
    for x in range(1, columns):
        part = sums[x, margin + x :]
        for i in range(len(part)):
            total[i] += part[i]
    for y in range(len(scores)):
        row, found = scores[y], total[y * width :]
        for x in range(len(row)):
            row[x] = found[x] + bias


@tight_kernel
def _add_shifted(values: Floats, offsets: Indices, weights: Floats, sums: Floats) -> None:
    """sums[j, i] += weights[j, k] · values[offsets[k] + i], over all k."""
    for start in range(0, sums.shape[1], _STRETCH):
        near, length = values[start:], np.uint64(min(_STRETCH, sums.shape[1] - start))
        for j in range(0, len(sums), _SUMS):
            first, second, third = sums[j, start:], sums[j + 1, start:], sums[j + 2, start:]
            for k in range(0, len(offsets), _TERMS):
                a, b, c, d = _four(offsets, k)
                u, v, w = _four(weights[j], k), _four(weights[j + 1], k), _four(weights[j + 2], k)
                for i in range(length):
                    terms = near[a + i], near[b + i], near[c + i], near[d + i]
                    first[i] += _dot(u, terms)
                    second[i] += _dot(v, terms)
                    third[i] += _dot(w, terms)


@tight_kernel
def _four(values: Array, k: int) -> tuple[Any, ...]:
    return values[k], values[k + 1], values[k + 2], values[k + 3]


@tight_kernel
def _dot(u: tuple[float32, ...], v: tuple[float32, ...]) -> float32:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2] + u[3] * v[3]
