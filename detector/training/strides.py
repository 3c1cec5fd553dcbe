"""People in mid-stride, made from people who stand.

Photographs are mostly of people who face the camera, and footage mostly of people who walk past
it. So each leg is swung outwards, with background filling the gap, and the body is made slimmer.
All lengths are in heights of the person, from their centre.
"""

import cv2
import numpy as np
from numpy.random import Generator

from detector.core.arrays import Floats, Mask, Pixels
from detector.core.boxes import centres, heights, widths

_SLIM = 0.38
"""The widest box in which both legs are near the middle."""
_HEIGHTS = (70, 220)
"""In pixels, of the people made."""
_SURROUNDINGS = np.array([-0.7, -0.9, 0.7, 0.9])
_SWING, _UNEVEN = (0.04, 0.2), (0.6, 1.4)
"""How far the feet move on average, and each by itself as a multiple of that."""
_HIPS, _SOLES = 0.02, 0.53
_FOOT, _LEG, _BACKGROUND = 0.1, 0.15, 0.25
"""From the middle: where a foot ends, what is moved with a leg, and what fills the gap."""
_PROFILE, _LEAN = (0.65, 1), 0.1
"""The share of its width that the torso keeps, and its greatest slope."""


def can_stride(people: Floats, size: tuple[int, int]) -> Mask:
    in_view = ((centres(people) > 0) & (centres(people) < size)).all(axis=1)
    return in_view & (widths(people) < _SLIM * heights(people))


def striding(pixels: Pixels, person: Floats, random: Generator) -> tuple[Pixels, Floats]:
    """The surroundings of one (1, 4) person who now strides, and their new box in them."""
    pixels, person = _closer(pixels, person, random.uniform(*_HEIGHTS))
    (x, y), height = centres(person)[0], heights(person)[0]
    columns, rows = np.meshgrid(*(np.arange(n, dtype=np.float32) for n in pixels.shape[1::-1]))
    right, down = (columns + 0.5 - x) / height, (rows[:, :1] + 0.5 - y) / height

    swings, torso = random.uniform(*_SWING) * random.uniform(*_UNEVEN, 2), random.uniform(*_PROFILE)
    right -= random.uniform(-_LEAN, _LEAN) * np.minimum(down, 0)
    swing = np.where(right < 0, *swings) * np.interp(down, (_HIPS, 0.48), (0, 1)) * (down < _SOLES)
    out = np.abs(right)
    source = np.select([out < swing, out < swing + _LEG], [out + _BACKGROUND, out - swing], out)
    source *= np.sign(right) / np.interp(down, (-0.4, -0.3, 0, 0.2), (1, torso, torso, 0.9))
    taken = (x + source * height - 0.5).astype(np.float32)
    warped = cv2.remap(pixels, taken, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    reach = np.maximum((swings + _FOOT) * height, torso * widths(person) / 2)
    return np.asarray(warped), np.array([[x - reach[0], person[0, 1], x + reach[1], person[0, 3]]])


def _closer(pixels: Pixels, person: Floats, most: float) -> tuple[Pixels, Floats]:
    """A crop around the person, in which they are at most this tall."""
    around = np.tile(centres(person)[0], 2) + heights(person) * _SURROUNDINGS
    x0, y0, x1, y1 = around.clip(0, pixels.shape[1::-1] * 2).astype(int).tolist()
    size = np.ceil(np.multiply((x1 - x0, y1 - y0), min(most / heights(person)[0], 1)))
    small = cv2.resize(
        pixels[y0:y1, x0:x1], size.astype(int).tolist(), interpolation=cv2.INTER_AREA
    )
    return np.asarray(small), (person - (x0, y0, x0, y0)) * np.tile(size / (x1 - x0, y1 - y0), 2)
