"""Cutting tiles down to the windows that hold wanted cells."""

import numpy as np

from detector.core.arrays import Array, Indices
from detector.core.jit import kernel, tight_kernel
from detector.search.pyramid import Tile
from detector.search.window import Window

Pair = tuple[float, float]
Rectangle = tuple[int, int, int, int]
"""Top, left, bottom and right, in windows."""

BLOCK = 3
"""Windows are chosen in squares of this side."""
_CALL = 200
"""What scanning any tile costs, in grid points."""


class WantedCells:
    """`pitch` is a cell's width and height in pixels.

    A window is wanted if the cells under its probe have a mean of `least`. The probe is its person,
    or else has this width and height, `drop` below the centre, all in grid steps.
    """

    def __init__(
        self,
        cells: Array,
        pitch: Pair,
        window: Window,
        least: float,
        probe: Pair | None = None,
        drop: float = 0,
    ) -> None:
        self._totals, self._pitch, self._least, self._drop = _totals(cells), pitch, least, drop
        self._probe = probe or (window.person * window.aspect, window.person)
        self._border = window.rows + 2 * window.margin - 1, window.columns + 2 * window.margin - 1

    def patches(self, tiles: list[Tile], band: Pair = (-np.inf, np.inf)) -> list[Tile]:
        """Only windows whose probe's y is within `band` are wanted."""
        return [
            Tile(x + left * step, y + top * step, step, bottom - top, right - left)
            for x, y, step, rows, columns in tiles
            for top, left, bottom, right in _cover(
                (x, y + self._drop * step, step),
                (rows, columns),
                band,
                self._totals,
                self._least,
                self._pitch,
                self._probe,
                self._border,
            ).tolist()
        ]


@kernel
def _totals(cells: Array) -> Indices:
    """The sum of the cells above and left of each corner."""
    totals = np.zeros((len(cells) + 1, cells.shape[1] + 1), np.int32)
    for y in range(len(cells)):
        run = 0
        for x in range(cells.shape[1]):
            run += cells[y, x]
            totals[y + 1, x + 1] = totals[y, x + 1] + run
    return totals


@kernel
def _cover(
    grid: tuple[float, float, float],
    shape: tuple[int, int],
    band: Pair,
    totals: Indices,
    least: float,
    pitch: Pair,
    probe: Pair,
    border: tuple[int, int],
) -> Indices:
    (x, y, step), (rows, columns) = grid, shape
    found, count = np.empty(((rows // BLOCK + 1) * (columns // BLOCK + 1), 4), np.int64), 0
    for top in range(0, rows, BLOCK):
        bottom = min(top + BLOCK, rows)
        if y + (bottom - 1) * step < band[0] or y + top * step > band[1]:
            continue
        middle = y + (top + bottom - 1) / 2 * step
        above, below = _span(middle, probe[1] * step, pitch[1], len(totals))
        upper, lower = totals[above], totals[below]
        for left in range(0, columns if lower[-1] > upper[-1] else 0, BLOCK):
            right = min(left + BLOCK, columns)
            middle = x + (left + right - 1) / 2 * step
            near, far = _span(middle, probe[0] * step, pitch[0], len(upper))
            total = lower[far] - lower[near] - upper[far] + upper[near]
            if total >= least * (below - above) * (far - near):
                count = _add(found, count, (top, left, bottom, right), border)
    return found[:count]


@tight_kernel
def _span(centre: float, length: float, pitch: float, corners: int) -> tuple[int, int]:
    first = min(max(int((centre - length / 2) / pitch + 0.5), 0), corners - 2)
    return first, min(max(int((centre + length / 2) / pitch + 0.5), first + 1), corners - 1)


@tight_kernel
def _add(found: Indices, count: int, new: Rectangle, border: tuple[int, int]) -> int:
    """Merge a rectangle with each that it is cheaper to scan together with, and give the count."""
    n = count - 1
    while n >= 0:
        old = found[n, 0], found[n, 1], found[n, 2], found[n, 3]
        both = min(old[0], new[0]), min(old[1], new[1]), max(old[2], new[2]), max(old[3], new[3])
        if _cost(both, border) <= _cost(old, border) + _cost(new, border):
            count -= 1
            for side in range(4):
                found[n, side] = found[count, side]
            new, n = both, count
        n -= 1
    for side in range(4):
        found[count, side] = new[side]
    return count + 1


@tight_kernel
def _cost(rectangle: Rectangle, border: tuple[int, int]) -> int:
    top, left, bottom, right = rectangle
    return (bottom - top + border[0]) * (right - left + border[1]) + _CALL
