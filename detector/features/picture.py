"""One image, in the forms that features are sampled from.

Red and blue are treated alike, or enter as a difference whose sign is never used, so RGB and BGR
arrays give the same features.
"""

import copy
from collections.abc import Callable

import numpy as np

from detector.core.arrays import Array, Floats, Pixels
from detector.core.jit import tight_kernel
from detector.features.light import Light
from detector.features.octaves import UNIT, Octaves

Form = Callable[[Pixels], Octaves]
View = tuple[float, float, float, float]

_SLIM, _SLIM_SPARE = 0.45, 1.5
"""A slimmer picture is a tight crop, and no template expects both of someone's sides to be missing.
So its edges count as repeated, by this multiple of the width that it lacks."""

# glibc keeps freed memory up to twice the largest block freed so far, if that was below 32 MiB.
# Otherwise each image's buffers go back to the system, and faulting them in takes a third longer.
np.empty(31 * 2**20, np.uint8)


class Picture:
    def __init__(self, pixels: Pixels, even_light: bool = False) -> None:
        self.height, self.width = pixels.shape[:2]
        self.size = self.width, self.height
        spare = _SLIM_SPARE * max(_SLIM * self.height - self.width, 0.0)
        self.view: View = -spare, 0.0, self.width + spare, float(self.height)
        """The box beyond which cells count as outside."""
        # numba compiles anew for read-only arrays, so let all of them be read-only.
        self._pixels = pixels.view()
        self._pixels.flags.writeable = False
        self._made: dict[Form, Octaves] = {}
        self._light: Light | None = None
        if even_light and (light := Light.of(self.octaves(brightness))):
            light.even(self.octaves(brightness), signed=False)
            self._light = light

    def cropped(self, box: Floats) -> "Picture":
        """The same pixels at the same places, as if the picture ended at this box."""
        other, (x0, y0, x1, y1) = copy.copy(self), box.clip(0, self.size * 2).tolist()
        other.view = x0, y0, x1, y1
        return other

    def octaves(self, form: Form) -> Octaves:
        """The image in one form, made when first needed."""
        if form not in self._made:
            octaves = form(self._pixels)
            if self._light:
                self._light.even(octaves, signed=form is tint)
            self._made[form] = octaves
        return self._made[form]


def brightness(pixels: Pixels) -> Octaves:
    """(R + 2G + B) / 4."""
    octaves = Octaves.empty(1, *pixels.shape[:2])
    if pixels.ndim == 2:
        np.multiply(pixels, UNIT, out=octaves.octave(0)[0], dtype=np.int16)
    else:
        _brightness(pixels.reshape(-1), UNIT, octaves.octave(0).reshape(-1))
    octaves.halve()
    return octaves


def tint(pixels: Pixels) -> Octaves:
    """R − B and (R + B) / 2 − G, from half size down."""
    height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
    if pixels.ndim == 2 or min(height, width) == 0:
        return Octaves(np.zeros(2, np.int16), np.array([[0, 1, 1]]), planes=2, pitch=2)
    octaves = Octaves.empty(2, height, width, pitch=2)
    _tint(pixels.reshape(len(pixels), -1), UNIT, np.empty(6 * width, np.int16), octaves.octave(0))
    octaves.halve()
    return octaves


@tight_kernel
def _brightness(values: Pixels, unit: int, plane: Array) -> None:
    quarter = np.int16(unit // 4)
    for i in range(len(plane)):
        red, green, blue = values[3 * i], values[3 * i + 1], values[3 * i + 2]
        plane[i] = (np.int16(red) + 2 * np.int16(green) + np.int16(blue)) * quarter


@tight_kernel
def _tint(rows: Pixels, unit: int, sums: Array, planes: Array) -> None:
    _, height, width = planes.shape
    quarter, eighth = np.int16(unit // 4), np.int16(unit // 8)
    for y in range(height):
        upper, lower, warm, purple = rows[2 * y], rows[2 * y + 1], planes[0, y], planes[1, y]
        for x in range(6 * width):
            sums[x] = np.int16(upper[x]) + np.int16(lower[x])
        for x in range(width):
            red, blue = sums[6 * x] + sums[6 * x + 3], sums[6 * x + 2] + sums[6 * x + 5]
            green = sums[6 * x + 1] + sums[6 * x + 4]
            warm[x] = (red - blue) * quarter
            purple[x] = (red + blue - 2 * green) * eighth
