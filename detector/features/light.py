"""Bringing a dark, hazy or unevenly lit picture to the contrast that the features expect.

The darkest level is taken off, and each part is brightened as far as the brightest place near it
allows. Nothing is done to a picture that is lit well enough.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32

from detector.core.arrays import Array, Floats
from detector.core.jit import kernel, tight_kernel
from detector.features.octaves import UNIT, Octaves

_MEASURED = 2
"""The octave in which levels are measured. Its 4x4 means pass over noise and hot pixels."""
_PARTS = 12
"""Along the picture's longer side."""
_WHOLE, _PART = 245, 170
"""The range of grey levels that the whole picture is given, and the least that each part is."""
_ENOUGH_WHOLE, _ENOUGH_PART = 130, 50
"""With these ranges the picture is left alone."""
_MOST = 16.0
"""At a higher gain, there is nothing left to see."""
_NOISY, _NOISIEST = 5.0, 20.0
"""The noise, in grey levels after the gain, that calls for a blur, and that limits the gain."""
_NOISE_SAMPLES = 10_000


class Light(NamedTuple):
    black: float
    gains: Floats
    """For each part of the picture."""
    noisy: bool

    @classmethod
    def of(cls, brightness: Octaves) -> "Light | None":
        if len(brightness.layout) <= _MEASURED:
            return None
        means = brightness.octave(_MEASURED)[0]
        side = max(means.shape) / _PARTS
        tops = np.zeros([max(round(length / max(side, 1)), 1) for length in means.shape], float32)
        black = _extremes(means, tops) / UNIT
        ranges = np.maximum(_around(tops, True) / UNIT - black, 1)
        if ranges.max() > _ENOUGH_WHOLE and ranges.min() > _ENOUGH_PART:
            return None
        gains = np.maximum(_WHOLE / ranges.max(), _PART / ranges)
        noise = _noise(brightness.octave(0)[0])
        gains = gains.clip(1, max(min(_MOST, _NOISIEST / noise), 1))
        smooth = np.exp(_around(np.log(gains).astype(float32), False))
        return cls(black, smooth, bool(noise * np.median(smooth) > _NOISY))

    def even(self, octaves: Octaves, *, signed: bool) -> None:
        """Correct a form of the picture in place. `signed` planes are differences of colours."""
        black, top = 0 if signed else self.black * UNIT, 255 * UNIT
        for plane in octaves.octave(0):
            if self.noisy:
                _blur(plane)
            _amplify(plane, float32(black), self.gains, float32(-top * signed), float32(top))
        octaves.halve()


def _noise(plane: Array) -> float:
    """Its standard deviation, by the median of a difference in which smooth shading cancels."""
    step = max(int((plane.size / _NOISE_SAMPLES) ** 0.5), 1)
    down = plane[1::step] - plane[:-1:step]
    differences = down[:, 1::step] - down[:, :-1:step]
    # Rounding to whole levels is noise too, though most such differences are then 0.
    return max(float(np.median(np.abs(differences))) / UNIT / (2 * 0.6745), 0.2)


@kernel
def _extremes(means: Array, tops: Floats) -> float:
    """Write the greatest value of each part to `tops`, and give the least of all."""
    (height, width), (rows, columns) = means.shape, tops.shape
    lows, highs = means[0].copy(), np.zeros((rows, width), np.int16)
    for y in range(height):
        values, high = means[y], highs[y * rows // height]
        for x in range(width):
            lows[x], high[x] = min(lows[x], values[x]), max(high[x], values[x])
    for row in range(rows):
        for column in range(columns):
            for x in range(column * width // columns, (column + 1) * width // columns):
                tops[row, column] = max(tops[row, column], highs[row, x])
    least = lows[0]
    for low in lows:  # numba's own `min` would load SciPy's linear algebra at every start
        least = min(least, low)
    return least


@kernel
def _around(parts: Floats, greatest: bool) -> Floats:
    """The greatest or the mean of each part and its eight neighbours."""
    rows, columns = parts.shape
    out = np.zeros((rows, columns), float32)
    for y in range(rows):
        for x in range(columns):
            for near in range(9):
                value = parts[
                    min(max(y + near // 3 - 1, 0), rows - 1),
                    min(max(x + near % 3 - 1, 0), columns - 1),
                ]
                out[y, x] = max(out[y, x], value) if greatest else out[y, x] + value / 9
    return out


@kernel
def _blur(plane: Array) -> None:
    """By [1, 2, 1] / 4 each way."""
    height, width = plane.shape
    above, sums = np.empty(width, np.int16), np.empty(width + 2, float32)
    for y in range(height):
        row, below = plane[y], plane[min(y + 1, height - 1)]
        for x in range(width):
            sums[x + 1] = (above[x] if y else row[x]) + 2 * row[x] + below[x]
            above[x] = row[x]
        sums[0], sums[-1] = sums[1], sums[-2]
        for x in range(width):
            row[x] = np.rint((sums[x] + 2 * sums[x + 1] + sums[x + 2]) * float32(1 / 16))


@kernel
def _amplify(plane: Array, black: float32, gains: Floats, low: float32, high: float32) -> None:
    """The gain runs linearly between the centres of the parts."""
    (height, width), (rows, columns) = plane.shape, gains.shape
    lines = np.empty((rows, width), float32)
    for x in range(width):
        left, right, share = _between(x, width, columns)
        for part in range(rows):
            lines[part, x] = gains[part, left] + share * (gains[part, right] - gains[part, left])
    for y in range(height):
        top, bottom, share = _between(y, height, rows)
        row, upper, lower = plane[y], lines[top], lines[bottom]
        for x in range(width):
            gain = upper[x] + share * (lower[x] - upper[x])
            row[x] = min(max((float32(row[x]) - black) * gain, low), high)


@tight_kernel
def _between(pixel: int, pixels: int, parts: int) -> tuple[int, int, float32]:
    place = min(max((pixel + 0.5) * parts / pixels - 0.5, 0.0), parts - 1.0)
    return int(place), min(int(place) + 1, parts - 1), float32(place - int(place))
