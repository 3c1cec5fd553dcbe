"""Telling people apart by the colours of their hair, chest, belly and legs.

Each part has a histogram of brightness and two of tint. Their square roots make a vector of unit
length, so the distance between two people is Hellinger's: 0 if alike, and 1 if they share nothing.
"""

import math

import numpy as np

from detector.core.arrays import Floats, Pixels
from detector.core.jit import tight_kernel

_PARTS = ((0.03, 0.16), (0.17, 0.34), (0.34, 0.52), (0.53, 0.87))
"""From the crown at 0 to the feet at 1."""
_MIDDLE = 0.4
"""The share of a box's width that is nearly always the person."""
_SAMPLES, _BINS = 8, 8
CLOTHES = len(_PARTS) * 3 * _BINS


def clothes_of(image: Pixels, boxes: Floats) -> Floats:
    counts = np.zeros((len(boxes), len(_PARTS), 3, _BINS))
    pixels = np.atleast_3d(image).view()
    pixels.flags.writeable = False  # numba would compile once more for writable ones
    _count(pixels, boxes, counts)
    return np.sqrt(counts.reshape(-1, CLOTHES) / (len(_PARTS) * 3 * _SAMPLES**2))


def likeness(first: Floats, second: Floats, even: float) -> Floats:
    """For each pair of rows, how much nearer than `even` they are. Unknown clothes give 0."""
    shared = first @ second.T
    return (even - np.sqrt(np.abs(1 - shared))) * (shared > 0)


@tight_kernel
def _count(image: Pixels, boxes: Floats, counts: Floats) -> None:
    height, width, colours = image.shape
    for n in range(len(boxes)):
        x0, y0, x1, y1 = boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3]
        for part, (top, bottom) in enumerate(_PARTS):
            for row in range(_SAMPLES):
                y = y0 + (y1 - y0) * (top + (bottom - top) * (row + 0.5) / _SAMPLES)
                line = image[min(max(int(y), 0), height - 1)]
                for column in range(_SAMPLES):
                    x = x0 + (x1 - x0) * (0.5 + _MIDDLE * ((column + 0.5) / _SAMPLES - 0.5))
                    pixel = line[min(max(int(x), 0), width - 1)]
                    red, green, blue = 1.0 * pixel[0], 1.0 * pixel[colours // 2], 1.0 * pixel[-1]
                    light = (red + 2 * green + blue) / 4
                    _vote(counts[n, part, 0], math.sqrt(light / 255))
                    _vote(counts[n, part, 1], _tint(red - blue, light))
                    _vote(counts[n, part, 2], _tint(red + blue - 2 * green, light))


@tight_kernel
def _tint(difference: float, light: float) -> float:
    """From 0 to 1, much the same in sun and shade, and finest near grey, as most clothes are."""
    return 0.5 + 0.5 * difference / (abs(difference) + 0.25 * light + 15)


@tight_kernel
def _vote(bins: Floats, value: float) -> None:
    place = value * (_BINS - 1)
    lower = min(int(place), _BINS - 2)
    bins[lower] += lower + 1 - place
    bins[lower + 1] += place - lower
