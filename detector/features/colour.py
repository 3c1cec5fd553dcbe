"""Each cell's colour, and how like its neighbours' it is.

Clothes come in any colour, but a sleeve matches its shirt and differs from the wall behind. Every
channel of tint is 0 in a grey picture, so a model that sees only those gives them no weight.
"""

import numpy as np
from numpy import float32

from detector.core.arrays import Floats
from detector.core.jit import tight_kernel

BORDER = 1
"""The ring of extra cells that the comparisons reach into."""

# Each pair is (y, x, y, x) in the 3x3 cells around a cell.
_PAIRS = ((1, 1, 1, 2), (1, 1, 2, 1), (1, 0, 1, 2), (0, 1, 2, 1))
COLOUR_CHANNELS = 3 + 2 * len(_PAIRS)
TINT_CONTRASTS = range(4, COLOUR_CHANNELS, 2)

# The differences, in grey levels, at which two cells count as half alike.
_BRIGHTNESS_STEP, _TINT_STEP = float32(16), float32(8)


@tight_kernel
def colour(brightness: Floats, tint: Floats, out: Floats, first: int) -> None:
    """Write to `out[:, first:]`, from one sample of brightness and tint per bordered cell."""
    count, _, rows, columns = out.shape
    for n in range(count):
        light, warm, purple = brightness[n, 0], tint[n, 0], tint[n, 1]
        for y in range(rows):
            own, channels = y + BORDER, out[n, first:]
            for x in range(columns):
                warmth, purpleness = abs(warm[own, x + BORDER]), purple[own, x + BORDER]
                channels[0, y, x] = light[own, x + BORDER] * float32(1 / 255)
                channels[1, y, x] = warmth / (warmth + float32(3) * _TINT_STEP)
                channels[2, y, x] = purpleness / (abs(purpleness) + _TINT_STEP)
            for index in range(len(_PAIRS)):
                y0, x0, y1, x1 = _PAIRS[index]
                lights, warms, purples = light[y + y0, x0:], warm[y + y0, x0:], purple[y + y0, x0:]
                others = light[y + y1, x1:], warm[y + y1, x1:], purple[y + y1, x1:]
                alike, contrast = channels[3 + 2 * index, y], channels[4 + 2 * index, y]
                for x in range(columns):
                    apart = abs(lights[x] - others[0][x])
                    alike[x] = _BRIGHTNESS_STEP / (_BRIGHTNESS_STEP + apart)
                    apart = abs(warms[x] - others[1][x]) + abs(purples[x] - others[2][x])
                    contrast[x] = apart / (_TINT_STEP + apart)


@tight_kernel
def settle_sign(tints: Floats) -> None:
    """Negate R − B where it starts below zero, so that RGB and BGR round alike."""
    for n in range(len(tints)):
        warm, sign = tints[n, 0], float32(0)
        for y in range(len(warm)):
            row = warm[y]
            for x in range(len(row)):
                if sign:
                    break
                sign = np.sign(row[x])
            for x in range(len(row)):
                row[x] *= sign
