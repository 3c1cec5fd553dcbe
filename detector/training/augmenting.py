"""More examples from the same people."""

import math

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from detector.core.arrays import Floats, Pixels
from detector.core.boxes import around, centres, heights, widths
from detector.model.card import Card

_DISTANT_HEIGHTS, _NEAR_HEIGHTS = (1.25, 2.25), (3, 6)
"""As multiples of the smallest height: 50 to 90 px, and 120 to 240 px, for people."""
_BLUR = (0.7, 2.0)
"""Standard deviations, in pixels."""
_MISFIT = (0.45, 0.7)
"""Logs of the factor in size, at which the IoU is 0.4 to 0.25."""
_CUT_SIDES = (0.17, 0.06, 0.17, 0.6)
"""How often the left, top, right and bottom are cut off."""
_LEAST_CUT, _MOST_CUT = 0.1, np.array([0.55, 0.22, 0.55, 0.48])
"""How much of the width or height is."""


def jitter(boxes: Floats, limits: tuple[float, float, float], random: Generator) -> Floats:
    """Move boxes by up to (right, down) of their height, and by a log of growth."""
    moves, height = random.uniform(-1, 1, (len(boxes), 3)) * limits, heights(boxes)
    growth, shift = np.exp(moves[:, 2]), moves[:, :2] * height[:, None]
    return around(centres(boxes) + shift, widths(boxes) * growth, height * growth)


def blurred(pixels: Pixels, strength: float) -> Pixels:
    """As soft as a frame of video, for strengths from 0 to 1."""
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), float(np.interp(strength, (0, 1), _BLUR))))


def misframed(people: Floats, random: Generator) -> Floats:
    """Boxes that are far too large or too small for these people."""
    growth = np.exp(random.choice([-1, 1], len(people)) * random.uniform(*_MISFIT, len(people)))
    slack = np.abs(growth - 1) * heights(people)
    shift = random.uniform(-1, 1, (len(people), 2)) * (0.05, 0.5) * slack[:, None]
    return around(centres(people) + shift, widths(people) * growth, heights(people) * growth)


def cutting_edges(people: Floats, random: Generator) -> Floats:
    """For each person, a picture's bounds that take off their legs, their head or one side."""
    bounds = np.tile([-math.inf, -math.inf, math.inf, math.inf], (len(people), 1))
    side, rows = random.choice(4, len(people), p=_CUT_SIDES), np.arange(len(people))
    lost = random.uniform(_LEAST_CUT, _MOST_CUT[side])
    bounds[rows, side] = people[rows, side] + lost * (people[rows, side ^ 2] - people[rows, side])
    return bounds


def another_view(
    pixels: Pixels, people: Floats, card: Card, random: Generator
) -> tuple[Pixels, Floats]:
    """The image and its people from further away, by a camera that is not quite level."""
    settings, smallest = card.config.training, card.subject.smallest
    wanted = _DISTANT_HEIGHTS if random.random() < settings.distant else _NEAR_HEIGHTS
    scale = min(1.0, smallest * random.uniform(*wanted) / float(np.median(heights(people))))
    image = Image.fromarray(pixels)
    size = math.ceil(image.width * scale), math.ceil(image.height * scale)
    people = people * np.tile(np.divide(size, image.size), 2)
    small = np.asarray(image.resize(size, Image.Resampling.BOX))

    degrees = random.uniform(-settings.tilt, settings.tilt)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    # Repeat the edges first, as detection does, so that turning brings in no black corners.
    room = math.ceil(max(size) * abs(sin) / 2)
    pad = 2 * room + math.ceil(2 * room * abs(sin)) + 2
    padded = np.pad(small, [(pad, pad), (pad, pad), (0, 0)][: small.ndim], mode="edge")
    turned = np.asarray(Image.fromarray(padded).rotate(degrees, Image.Resampling.BILINEAR))
    middle, inner = np.divide(size, 2), slice(pad - room, room - pad)
    moved = (centres(people) - middle) @ np.array([[cos, -sin], [sin, cos]]) + middle + room
    return turned[inner, inner].copy(), around(moved, widths(people), heights(people))
