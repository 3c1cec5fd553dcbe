"""Lines and polygons that users draw on a picture, and where people stand among them."""

import re
from collections.abc import Sequence

import numpy as np
import shapely

from detector.core.arrays import Floats
from detector.core.errors import DetectorError

Points = str | Sequence[float] | Sequence[Sequence[float]] | Floats
"""Pixels, as x, y, x, y, or in pairs, or as text."""

_OVERSHOOT = 0.1
"""A point further past the edge, as a part of the picture, was meant for another size."""


def feet(boxes: Floats, size: tuple[int, int]) -> Floats:
    """(n, 2) points, kept off the very edge, so that a shape drawn to the last pixel holds them."""
    points = boxes[:, 2:].astype(np.float64)
    points[:, 0] = (points[:, 0] + boxes[:, 0]) / 2
    return np.minimum(np.maximum(points, 1), (size[0] - 1, size[1] - 1))


def line(name: str, given: Points) -> shapely.LineString:
    points = _points(name, given)
    if len(points) != 2 or (points[0] == points[1]).all():
        raise DetectorError(f"{name}: needs two different points, as X0,Y0,X1,Y1")
    return shapely.LineString(points)


def polygon(name: str, given: Points) -> shapely.Polygon:
    points = _points(name, given)
    if len(points) < 3:
        raise DetectorError(f"{name}: needs 3 or more points, as X,Y,X,Y,X,Y; it has {len(points)}")
    shape = shapely.Polygon(points)
    if not shape.convex_hull.area:
        raise DetectorError(f"{name}: its points are in a row, so it has no inside")
    if not shape.is_valid:
        raise DetectorError(f"{name}: its edges cross; give the corners in order around it")
    return shape


def check_fits(name: str, shape: shapely.Geometry, size: tuple[int, int]) -> None:
    points = shapely.get_coordinates(shape)
    beyond = np.abs(points / size - 0.5).max(axis=1) - 0.5
    if beyond.max() > _OVERSHOOT or not shape.intersects(shapely.box(0, 0, *size)):
        x, y = points[beyond.argmax()]
        raise DetectorError(
            f"{name}: the point {x:g},{y:g} is outside the picture, which is {size[0]}x{size[1]}"
        )


def _points(name: str, given: Points) -> Floats:
    values = re.findall(r"[^\s,;()\[\]]+", given) if isinstance(given, str) else given
    try:
        numbers = np.array(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        numbers = np.array(np.nan)
    if not np.isfinite(numbers).all() or numbers.shape[1:] not in ((), (2,)):
        raise DetectorError(f"{name}: expected numbers, as X,Y,X,Y, and found {given!r:.60}")
    if numbers.size % 2:
        raise DetectorError(f"{name}: each point needs an X and a Y, and one number is left over")
    if numbers.any() and np.abs(numbers).max() <= 1:
        raise DetectorError(f"{name}: points are in pixels, not in fractions of the picture")
    return numbers.reshape(-1, 2)
