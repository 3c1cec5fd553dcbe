"""A row of a YOLO file: the class number, then a box or an outline in fractions of the image.

A box is centre, width and height, and a pose's keypoints may follow it. A detector adds its score,
and a tracker an id. Nothing in the row says which of these it holds.
"""

from typing import NamedTuple

from detector.datasets.labels import Box, enclosing, from_centre

_MAX_FRACTION = 2
"""A box may overhang the image, but a larger value is surely in pixels."""
_KEYPOINT_SLACK = 0.1
"""How far outside its box a keypoint may lie, as a share of the box."""
_FLAGS_BEYOND_CHANCE = 8
"""An outline along the border may have a few 0s and 1s just where a pose has its flags."""


class Shape(NamedTuple):
    box: Box
    score: float | None = None
    outline: bool = False
    may_be_pose: bool = False


def shape_of(values: list[float], keypoints: bool) -> Shape:
    """The values after the class. `keypoints` says that the dataset is known to hold poses."""
    if len(values) < 4:
        raise ValueError("expected a class, then the centre's x and y, the width and the height")
    if len(values) == 4 or keypoints or _has_visibility_flags(values):
        return Shape(from_centre(*_fractions(values[:4])))
    if values[-1] >= 2 and values[-1].is_integer():  # a track id
        values = values[:-1]
    elif len(values) == 6 and values[-1] in (0, 1):
        raise ValueError("could be a triangle, or a box with a score and a track id")
    score = values[-1] if len(values) % 2 else None
    points = _fractions(values[: len(values) // 2 * 2])
    if len(points) == 4:
        return Shape(from_centre(*points), score)
    box = min(points[::2]), min(points[1::2]), max(points[::2]), max(points[1::2])
    return Shape(box, score, outline=True, may_be_pose=_fits_a_pose(values))


def _fractions(values: list[float]) -> list[float]:
    if max(map(abs, values)) > _MAX_FRACTION:
        raise ValueError("expected fractions of the image's size, from 0 to 1")
    return values


def _has_visibility_flags(values: list[float]) -> bool:
    flags = values[6::3]
    telling = 2 in flags or len(flags) >= _FLAGS_BEYOND_CHANCE
    return len(values) % 3 == 1 and telling and set(flags) <= {0, 1, 2}


def _fits_a_pose(values: list[float]) -> bool:
    """Whether the first four values, as a box, hold all the rest as keypoints."""
    x, y, width, height = values[:4]
    reach = 0.5 + _KEYPOINT_SLACK

    def inside(across: float, down: float) -> bool:
        return abs(across - x) <= reach * width and abs(down - y) <= reach * height

    for step in 2, 3:
        points = [p for p in zip(values[4::step], values[5::step], strict=False) if any(p)]
        if all(inside(*point) for point in points):
            # An outline fits too if it is small, but then it holds its own second corner and
            # leaves most of the supposed box empty.
            _, top, _, bottom = enclosing(points)
            tall = len(points) > 2 and top < y < bottom and bottom - top > height / 2
            if tall or not inside(width, height):
                return True
    return False
