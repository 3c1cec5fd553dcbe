"""Places where whoever stands is not wanted, and need not be searched for."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import shapely

from detector.core.arrays import Array, Floats, Mask
from detector.core.shapes import Points, check_fits, feet, polygon
from detector.search.patches import BLOCK, WantedCells
from detector.search.pyramid import Tile
from detector.search.window import Window

_CELL = 8
_SLACK = 0.15
"""How far the later stages may move a window's feet, in its heights."""
_NAME = "an ignored area"


class Ignored:
    def __init__(self, polygons: Iterable[Points]) -> None:
        self.polygons = [polygon(_NAME, points) for points in polygons]
        self._area = shapely.union_all(self.polygons)

    def __len__(self) -> int:
        return len(self.polygons)

    def check_fits(self, size: tuple[int, int]) -> None:
        for shape in self.polygons:
            check_fits(_NAME, shape, size)

    def holds(self, boxes: Floats, size: tuple[int, int]) -> Mask:
        # The quicker intersects_xy builds an index inside the area, which threads cannot share.
        return shapely.intersects(self._area, shapely.points(feet(boxes, size)))

    def cut(
        self, pyramid: dict[float, list[Tile]], size: tuple[int, int], window: Window
    ) -> dict[float, list[Tile]]:
        """The tiles without the windows whose people would stand here."""
        self.check_fits(size)
        side = BLOCK + 2 * _SLACK * window.person
        cells = WantedCells(
            _free_cells(self._area, size),
            (_CELL, _CELL),
            window,
            least=1e-9,
            probe=(side, side),
            drop=window.person / 2,
        )
        return {height: cells.patches(tiles) for height, tiles in pyramid.items()}


@lru_cache(16)
def _free_cells(area: shapely.Geometry, size: tuple[int, int]) -> Array:
    free = shapely.box(1, 1, size[0] - 1, size[1] - 1).difference(area).buffer(_CELL)
    x, y = (np.arange(0, length, _CELL) + _CELL / 2 for length in size)
    return shapely.intersects_xy(free, x, y[:, None]).astype(np.uint8)
