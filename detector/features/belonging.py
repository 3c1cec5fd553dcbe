"""Three ways to guess which pixels of a window belong to whatever stands in its middle.

Each reads `colours`, (3, height, width): brightness and the two tints, in grey levels. Each writes
a map from 0 for the background to 1 for the figure, and is blind to the sign of the first tint.
"""

import math

import numpy as np
from numpy import float32, int32

from detector.core.arrays import Array, Floats
from detector.core.jit import kernel, tight_kernel

_LIGHTS, _TINTS = 12, 7
"""The bins of a palette, along brightness and along each tint."""
_WARM_STEP, _PURPLE_STEP = float32(24), float32(12)
"""The tints that are half way to the last bin. Most things are nearly grey."""
_RARE = float32(1e-4)
"""A colour with less than this share of both palettes says nothing."""
_GRAIN = float32(4)
"""A smaller step between neighbours is no edge."""
_SWEEPS = 2
"""Enough for a path around an arm or between the legs."""
_HALF_ALIKE = float32(16)


@kernel
def by_palette(colours: Floats, figure: Array, ground: Array, out: Floats) -> None:
    """How much commoner each pixel's colour is under the weights `figure` than under `ground`."""
    side, size = _TINTS + 2, out.size  # an empty bin at each end takes what smoothing spills
    bins = np.empty(size, np.uint32)
    _bin(colours.reshape(3, size), side, bins)
    palettes = np.zeros((2, (_LIGHTS + 2) * side * side), int32)
    _count(bins, figure.reshape(size), ground.reshape(size), palettes)
    spare = np.zeros_like(palettes)
    _smooth(palettes.reshape(palettes.size), 1, spare.reshape(spare.size))
    _smooth(spare.reshape(spare.size), side, palettes.reshape(palettes.size))
    _smooth(palettes.reshape(palettes.size), side * side, spare.reshape(spare.size))
    _look_up(bins, spare[0], spare[1], out.reshape(size))


@tight_kernel
def _bin(colours: Floats, side: int, bins: Array) -> None:
    for i in range(len(bins)):
        light = int32(math.sqrt(colours[0, i] / float32(256)) * float32(_LIGHTS))
        warm, purple = _tint_bin(colours[1, i], _WARM_STEP), _tint_bin(colours[2, i], _PURPLE_STEP)
        bins[i] = ((light + 1) * side + warm + side // 2) * side + purple + side // 2


@tight_kernel
def _tint_bin(tint: float32, step: float32) -> int32:
    """Counted from grey, either way."""
    steps = int32(abs(tint) / (abs(tint) + step) * float32(_TINTS / 2) + float32(0.5))
    return -steps if tint < 0 else steps


@tight_kernel
def _count(bins: Array, figure: Array, ground: Array, palettes: Array) -> None:
    for i in range(len(bins)):
        palettes[0, bins[i]] += figure[i]
        palettes[1, bins[i]] += ground[i]


@tight_kernel
def _smooth(counts: Array, step: int, out: Array) -> None:
    """By [1, 2, 1], along the axis whose bins are `step` apart."""
    later_counts, later_out = counts[step:], out[step:]
    for i in range(len(counts)):
        out[i] = 2 * counts[i]
    for i in range(len(later_counts)):
        out[i] += later_counts[i]
    for i in range(len(later_out)):
        later_out[i] += counts[i]


@tight_kernel
def _look_up(bins: Array, figure: Array, ground: Array, out: Floats) -> None:
    in_figure = in_ground = 0
    for i in range(len(figure)):  # numba's own `sum` could slow every start, as its `min` does
        in_figure, in_ground = in_figure + figure[i], in_ground + ground[i]
    per_figure, per_ground = float32(1 / max(in_figure, 1)), float32(1 / max(in_ground, 1))
    for i in range(len(bins)):
        own = float32(figure[bins[i]]) * per_figure + _RARE
        out[i] = own / (own + float32(ground[bins[i]]) * per_ground + _RARE)


@kernel
def by_paths(colours: Floats, starts: Floats, out: Floats) -> None:
    """How much less edge lies between each pixel and the figure than between it and the ground.

    `starts` is 0 on the figure in its first plane, 0 on the ground in its second, and else large.
    """
    _, height, width = colours.shape
    size = height * width
    flat, steps = colours.reshape(3, size), np.empty((2, size), float32)
    _steps(flat, 1, steps[0])
    _steps(flat, width, steps[1])
    distances = starts.copy().reshape(2, size)
    for _ in range(_SWEEPS):
        _sweep_across(distances, steps[0], width)
        _sweep_down(distances[0], steps[1], width)
        _sweep_down(distances[1], steps[1], width)
    _share(distances[0], distances[1], out.reshape(size))


@tight_kernel
def _steps(colours: Floats, apart: int, steps: Floats) -> None:
    """The edge between each pixel and a later one."""
    light, warm, purple = colours[0, apart:], colours[1, apart:], colours[2, apart:]
    for i in range(len(light)):
        tint = abs(warm[i] - colours[1, i]) + abs(purple[i] - colours[2, i])
        steps[i] = max(abs(light[i] - colours[0, i]) + tint - _GRAIN, float32(0))


@tight_kernel
def _sweep_across(distances: Floats, steps: Floats, width: int) -> None:
    for x in range(width - 1):
        _step_across(distances, steps[x:], x, x + 1, width)
    for x in range(width - 2, -1, -1):
        _step_across(distances, steps[x:], x + 1, x, width)


@tight_kernel
def _step_across(distances: Floats, steps: Floats, source: int, target: int, width: int) -> None:
    """All rows advance together, so that no step waits for the one before."""
    one, other = distances[0], distances[1]
    for row in range(0, len(one), width):
        step, at, to = steps[np.uint64(row)], np.uint64(row + source), np.uint64(row + target)
        one[to], other[to] = min(one[to], one[at] + step), min(other[to], other[at] + step)


@tight_kernel
def _sweep_down(distances: Floats, steps: Floats, width: int) -> None:
    for row in range(0, len(distances) - width, width):
        _step_down(distances[row:], steps[row:], distances[row + width :], width)
    for row in range(len(distances) - 2 * width, -1, -width):
        _step_down(distances[row + width :], steps[row:], distances[row:], width)


@tight_kernel
def _step_down(source: Floats, steps: Floats, target: Floats, width: int) -> None:
    for x in range(width):
        target[x] = min(target[x], source[x] + steps[x])


@tight_kernel
def _share(to_figure: Floats, to_ground: Floats, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = (to_ground[i] + _GRAIN / 2) / (to_ground[i] + to_figure[i] + _GRAIN)


@kernel
def by_likeness(colours: Floats, across: Floats, down: Floats, out: Floats) -> None:
    """How like each pixel is to the middle of its row, and then to each of some spots.

    The middle is a mean under the weights `across`, and a spot is a mean of those under a row of
    `down`. `out` has a map for each.
    """
    height = colours.shape[1]
    middles, spot = np.empty((3, height), float32), np.empty((3, height), float32)
    for plane in range(3):
        for y in range(height):
            middles[plane, y] = _mean(colours[plane, y], across)
    _likeness(colours, middles, out[0])
    for index in range(len(down)):
        for plane in range(3):
            spot[plane] = _mean(middles[plane], down[index])
        _likeness(colours, spot, out[1 + index])


@tight_kernel
def _mean(values: Floats, weights: Floats) -> float32:
    total = weight = float32(0)
    for i in range(len(values)):
        total += values[i] * weights[i]
        weight += weights[i]
    return total / weight


@tight_kernel
def _likeness(colours: Floats, others: Floats, out: Floats) -> None:
    """To another colour for each row."""
    for y in range(len(out)):
        light, warm, purple, row = colours[0, y], colours[1, y], colours[2, y], out[y]
        other = others[0, y], others[1, y], others[2, y]
        for x in range(len(row)):
            tint = abs(warm[x] - other[1]) + abs(purple[x] - other[2])
            row[x] = _HALF_ALIKE / (_HALF_ALIKE + abs(light[x] - other[0]) + float32(2) * tint)
