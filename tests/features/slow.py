"""Slow, obvious twins of the feature kernels. Patches have a border of one pixel."""

import itertools
import math

import numpy as np


def shares(y, x, cell, rows, columns):
    """Each cell that a pixel votes in, with its bilinear share."""
    for row, column in itertools.product(range(rows), range(columns)):
        down = 1 - abs((y + 0.5) / cell - (row + 0.5))
        across = 1 - abs((x + 0.5) / cell - (column + 0.5))
        if down > 0 and across > 0:
            yield row, column, down * across / cell**2


def pooled(votes_at, shape, cell, count):
    rows, columns = (shape[0] - 2) // cell, (shape[1] - 2) // cell
    cells = np.zeros((count, rows, columns))
    for y, x in itertools.product(range(rows * cell), range(columns * cell)):
        for index, vote in votes_at(y + 1, x + 1):
            for row, column, share in shares(y, x, cell, rows, columns):
                cells[index, row, column] += vote * share
    return cells


def hog(patch, cell, bins):
    def votes_at(y, x):
        dx, dy = patch[y, x + 1] - patch[y, x - 1], patch[y + 1, x] - patch[y - 1, x]
        position = math.atan2(dy, dx) / math.pi * bins
        lower, vote = math.floor(position), math.hypot(dx, dy) ** 0.5
        yield lower % (2 * bins), vote * (lower + 1 - position)
        yield (lower + 1) % (2 * bins), vote * (position - lower)

    signed = pooled(votes_at, patch.shape, cell, 2 * bins)
    unsigned = signed[:bins] + signed[bins:]
    energy = np.pad((unsigned**2).sum(axis=0), 1, mode="edge")
    both = np.concatenate([unsigned, signed])
    out = np.zeros_like(both)
    for row, column, up, left in itertools.product(*map(range, both.shape[1:]), (0, 1), (0, 1)):
        block = energy[row + up : row + up + 2, column + left : column + left + 2]
        out[:, row, column] += (
            np.minimum(both[:, row, column] / (block.sum() + 0.04) ** 0.5, 0.2) / 2
        )
    strength = unsigned.sum(axis=0)
    return np.concatenate([out, [2 * strength / (strength + 2.5)]])


def texture(patch, cell, fine):
    ring = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
    count = 59 if fine else 10

    def votes_at(y, x):
        bright = [patch[y + dy, x + dx] > patch[y, x] + 1.5 for dy, dx in ring]
        starts = [k for k in range(8) if bright[k] and not bright[k - 1]]
        if len(starts) > 1:
            yield count - 1, 1
        elif not starts:
            yield (count - 2 if all(bright) else 0), 1
        else:
            yield (1 + 8 * (sum(bright) - 1) + starts[0] if fine else sum(bright)), 1

    return np.sqrt(pooled(votes_at, patch.shape, cell, count))


def colour(light, warm, purple):
    rows, columns = light.shape[0] - 2, light.shape[1] - 2
    out = np.zeros((11, rows, columns))
    for y, x in itertools.product(range(1, rows + 1), range(1, columns + 1)):
        values = [light[y, x] / 255, abs(warm[y, x]) / (abs(warm[y, x]) + 24)]
        values.append(purple[y, x] / (abs(purple[y, x]) + 8))
        here = (y, x)
        pairs = (
            (here, (y, x + 1)),
            (here, (y + 1, x)),
            ((y, x - 1), (y, x + 1)),
            ((y - 1, x), (y + 1, x)),
        )
        for a, b in pairs:
            values.append(16 / (16 + abs(light[a] - light[b])))
            values.append(1 - 8 / (8 + abs(warm[a] - warm[b]) + abs(purple[a] - purple[b])))
        out[:, y - 1, x - 1] = values
    return out
