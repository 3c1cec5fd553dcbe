"""Where to look: a level for each height of person, cut into tiles of bounded size."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from detector.core.arrays import Floats, Mask
from detector.core.settings import SearchSettings
from detector.search.cut_off import MOST_CUT, SMALLEST_CUT
from detector.search.window import Window

_OVERHANG = 0.12
"""How far a person may reach beyond the top or bottom of the image, as a part of their height."""
_SIDE_OVERHANG = 0.35
"""The same at the sides, as a part of their width."""
_SLIMMEST = 0.5
"""A tight crop of someone seen from the side is only this share of the usual width."""
_HEIGHT_TOLERANCE = 1.2
"""A box's height is an estimate, so it may pass the bounds of the search by this factor."""
_TILE = 640
"""The longest side of a tile, in its level's pixels, before the overlap with its neighbours."""


class Tile(NamedTuple):
    """A grid of window positions."""

    x: float
    y: float
    """The centre of the first window, in image pixels."""
    step: float
    """Image pixels from one window to the next."""
    rows: int
    columns: int


@lru_cache(16)
def levels(
    size: tuple[int, int], heights: tuple[float, float], settings: SearchSettings, window: Window
) -> dict[float, list[Tile]]:
    """The tiles that search a picture for people of these heights, by their level's height.

    Callers share the result, so none may change it.
    """
    cut, tallest = _OVERHANG, size[1] * (1 + _OVERHANG)
    if window.sees_edges or settings.cut_off:
        cut, tallest = MOST_CUT, size[1] / (1 - MOST_CUT)
    tallest = min(tallest, heights[1], size[0] / (window.aspect * _SLIMMEST))
    return {
        height: list(tiles(*size, height, window, cut if height >= SMALLEST_CUT else _OVERHANG))
        for height in _all_heights(heights[0], tallest, settings)
    }


def in_range(boxes: Floats, low: float, high: float) -> Mask:
    height = boxes[:, 3] - boxes[:, 1]
    return (height >= low / _HEIGHT_TOLERANCE) & (height <= high * _HEIGHT_TOLERANCE)


def _all_heights(low: float, high: float, settings: SearchSettings) -> list[float]:
    per_octave, change = settings.levels_per_octave, settings.denser_from or math.inf
    if change >= high:
        return level_heights(low, high, per_octave)
    sparse = level_heights(low, change, per_octave) if low < change else []
    return sparse + level_heights(max(low, change), high, per_octave + 1)


def level_heights(low: float, high: float, per_octave: int) -> list[float]:
    """Person heights, each in the middle of the band that its level is to find."""
    if high < low:
        return []
    band = 2 ** (1 / per_octave)
    count = max(1, math.ceil(math.log(high / low, band) - 1e-9))
    heights = [low * band ** (level + 0.5) for level in range(count)]
    # The last band may be cut short.
    return [*heights[:-1], math.sqrt(low * band ** (count - 1) * high)]


def tiles(
    width: int, height: int, person_height: float, window: Window, cut: float = _OVERHANG
) -> Iterator[Tile]:
    """Cover one level. Its grid is centred on the image, so no side is favoured.

    More rows follow below, until a share `cut` of the person is under the image. A window that
    tells where the picture ends then also goes a step further on the other three sides.
    """
    step = person_height / window.person
    reach_x = width - person_height * window.aspect * (1 - 2 * _SIDE_OVERHANG)
    reach_y = height - person_height * (1 - 2 * _OVERHANG)
    columns, rows = int(reach_x / step) + 1, max(int(reach_y / step), 0) + 1
    x, y = (width - (columns - 1) * step) / 2, (height - (rows - 1) * step) / 2
    rows += int((cut - _OVERHANG) * window.person)
    if window.sees_edges and cut > _OVERHANG:
        x, y, rows, columns = x - step, y - step, rows + 1, columns + 2
    longest = _TILE // window.features.stride
    for top, tile_rows in _parts(rows, longest):
        for left, tile_columns in _parts(columns, longest):
            yield Tile(x + left * step, y + top * step, step, tile_rows, tile_columns)


def _parts(total: int, longest: int) -> list[tuple[int, int]]:
    """The starts and lengths of nearly equal parts."""
    length = math.ceil(total / math.ceil(total / longest))
    return [(start, min(length, total - start)) for start in range(0, total, length)]
