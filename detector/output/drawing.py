"""Boxes, labels and trails, sized to the picture so that they read alike at any resolution."""

from collections.abc import Mapping

import cv2
import numpy as np

from detector.core.arrays import Floats, Pixels
from detector.core.detections import Detections
from detector.media.images import ImageLike, read_image

Colour = tuple[int, int, int]

# All are light, so that black text reads on each.
_COLOURS: list[Colour] = [
    (60, 230, 110),
    (255, 200, 40),
    (70, 200, 255),
    (255, 130, 200),
    (255, 140, 70),
    (190, 160, 255),
    (200, 240, 60),
    (60, 235, 220),
]
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw(image: ImageLike, found: Detections, trails: Mapping[int, Floats] | None = None) -> Pixels:
    """An RGB copy of `image` with the people marked. `trails` holds (n, 2) points for each id."""
    canvas = rgb_copy(image)
    unit = unit_of(canvas)
    line = round(2 * unit)
    for track, points in (trails or {}).items():
        path = np.rint(points).astype(np.int32)
        cv2.polylines(canvas, [path], False, _colour(track), line, cv2.LINE_AA)
    for row in reversed(range(len(found))):  # the best end up on top
        x0, y0, x1, y1 = np.rint(found.xyxy[row]).astype(int).tolist()
        colour = _colour(0 if found.ids is None else int(found.ids[row]))
        hidden = found.hidden is not None and found.hidden[row]
        cv2.rectangle(canvas, (x0, y0), (x1 - 1, y1 - 1), colour, 1 if hidden else line)
        label(canvas, _caption(found, row), (x0 - line // 2, y0), colour, unit)
    return canvas


def rgb_copy(image: ImageLike) -> Pixels:
    pixels = read_image(image)
    return np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels.copy()


def unit_of(canvas: Pixels) -> float:
    """How many pixels stand for one of a small picture."""
    return max(1.0, float(np.sqrt(canvas.shape[0] * canvas.shape[1])) / 640)


def _colour(track: int) -> Colour:
    return _COLOURS[track % len(_COLOURS)]


def _caption(found: Detections, row: int) -> str:
    if found.ids is not None:
        return f"#{found.ids[row]}"
    if found.probabilities is not None:
        return f"{found.probabilities[row]:.0%}"
    return f"{found.scores[row]:.2f}"


def label(canvas: Pixels, text: str, corner: tuple[int, int], colour: Colour, unit: float) -> None:
    """A tab that stands on `corner`, moved inside the picture where it would not fit."""
    scale, weight, margin = 0.5 * unit, round(unit), round(3 * unit)
    (width, height), _ = cv2.getTextSize(text, _FONT, scale, weight)
    width, height = width + 2 * margin, height + 2 * margin
    left = max(0, min(corner[0], canvas.shape[1] - width))
    top = max(0, corner[1] - height)
    cv2.rectangle(canvas, (left, top), (left + width, top + height), colour, cv2.FILLED)
    start = (left + margin, top + height - margin)
    cv2.putText(canvas, text, start, _FONT, scale, (0, 0, 0), weight, cv2.LINE_AA)
