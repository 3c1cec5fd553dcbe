"""More examples from the same people."""

import math

import numpy as np
from numpy.random import Generator
from PIL import Image

from detector.core.arrays import Floats, Pixels
from detector.core.boxes import PERSON_ASPECT, around, centres, heights
from detector.core.settings import SMALLEST_PERSON, TrainingSettings

_DISTANT_HEIGHTS, _NEAR_HEIGHTS = (50, 90), (120, 240)


def jitter(boxes: Floats, limits: tuple[float, float, float], random: Generator) -> Floats:
    """Move boxes by up to (right, down) of their height, and by a log of growth."""
    moves, height = random.uniform(-1, 1, (len(boxes), 3)) * limits, heights(boxes)
    grown = height * np.exp(moves[:, 2])
    return around(centres(boxes) + moves[:, :2] * height[:, None], PERSON_ASPECT * grown, grown)


def another_view(
    pixels: Pixels, people: Floats, settings: TrainingSettings, random: Generator
) -> tuple[Pixels, Floats]:
    """The image and its people from further away, by a camera that is not quite level."""
    wanted = _DISTANT_HEIGHTS if random.random() < settings.distant else _NEAR_HEIGHTS
    scale = min(1.0, random.uniform(*wanted) / float(np.median(heights(people))))
    image = Image.fromarray(pixels)
    size = math.ceil(image.width * scale), math.ceil(image.height * scale)
    people = people * np.tile(np.divide(size, image.size), 2)
    people = people[heights(people) >= SMALLEST_PERSON]
    small = np.asarray(image.resize(size, Image.Resampling.BOX))

    # Repeat the edges first, as detection does, so that turning brings in no black corners.
    degrees, pad = random.uniform(-settings.tilt, settings.tilt), max(size) // 4
    padded = np.pad(small, [(pad, pad), (pad, pad), (0, 0)][: small.ndim], mode="edge")
    turned = Image.fromarray(padded).rotate(degrees, Image.Resampling.BILINEAR)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    middle = np.divide(size, 2)
    moved = (centres(people) - middle) @ np.array([[cos, -sin], [sin, cos]]) + middle + pad
    return np.asarray(turned), around(moved, PERSON_ASPECT * heights(people), heights(people))
