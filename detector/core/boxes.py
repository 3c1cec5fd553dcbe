"""Box geometry.

Boxes are (n, 4) floats x0, y0, x1, y1 in pixels: origin top left, far edges exclusive.
"""

import numpy as np
from numpy.typing import ArrayLike

from detector.core.arrays import Floats

PERSON_ASPECT = 0.41
"""A standing person's width over height, as in Dollár's benchmark."""

_STANDING_ASPECTS = (0.2, 0.55)
_STANDING_SHARE = 0.25
"""In photographs of people in every pose, about 0.4 of the boxes are a standing person's."""


def as_boxes(values: ArrayLike = ()) -> Floats:
    return np.asarray(values, dtype=np.float64).reshape(-1, 4)


def widths(boxes: Floats) -> Floats:
    return boxes[:, 2] - boxes[:, 0]


def heights(boxes: Floats) -> Floats:
    return boxes[:, 3] - boxes[:, 1]


def areas(boxes: Floats) -> Floats:
    return widths(boxes) * heights(boxes)


def centres(boxes: Floats) -> Floats:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def around(centre: Floats, width: Floats, height: Floats) -> Floats:
    """Boxes of the given sizes about (n, 2) centres."""
    half = np.column_stack([width, height]) / 2
    return np.hstack([centre - half, centre + half])


def with_aspect(boxes: Floats, aspect: float = PERSON_ASPECT) -> Floats:
    """The same centres and heights, with every width set to `aspect` of the height."""
    middle, half = (boxes[:, 0] + boxes[:, 2]) / 2, aspect / 2 * heights(boxes)
    standard = boxes.astype(np.float64)
    standard[:, 0], standard[:, 2] = middle - half, middle + half
    return standard


def are_standing(boxes: Floats) -> bool:
    """Whether a dataset's labels are of whole people, of whom enough stand to set the shape."""
    narrowest, widest = np.outer(_STANDING_ASPECTS, heights(boxes))
    standing = (narrowest <= widths(boxes)) & (widths(boxes) <= widest)
    return bool(standing.sum() >= _STANDING_SHARE * len(boxes))


def intersections(first: Floats, second: Floats) -> Floats:
    """The area that each of `first` (rows) shares with each of `second` (columns)."""
    near = np.maximum(first[:, None, :2], second[None, :, :2])
    far = np.minimum(first[:, None, 2:], second[None, :, 2:])
    return np.maximum(far - near, 0).prod(axis=2)


def iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union for each pair."""
    shared = intersections(first, second)
    union = areas(first)[:, None] + areas(second) - shared
    return np.divide(shared, union, out=np.zeros_like(shared), where=union > 0)
