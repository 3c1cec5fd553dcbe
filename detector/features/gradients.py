"""The strength and direction of edges.

Gradients are centred differences, [-1, 0, 1]. Angles grow from +x (right) towards +y (down).
"""

import math

import numpy as np
from numpy import float32

from detector.core.arrays import Floats
from detector.core.jit import part, tight_kernel

# A least-squares fit of atan(t) / t in t² on [0, 1], in turns. It is off by under 0.02 degrees.
_ATAN = tuple(float32(c / math.tau) for c in (0.9993165, -0.3222857, 0.1490303, -0.040862))


@part
def gradients(patches: Floats) -> tuple[Floats, Floats]:
    """Magnitudes, and angles in turns from 0 to 1, of (n, planes, height, width) patches.

    Both are (n, height, width), and are not valid in the outermost ring of pixels. Of several
    planes, each pixel takes the one with the strongest gradient.
    """
    count, planes, height, width = patches.shape
    magnitudes = np.empty((count, height, width), float32)
    angles = np.empty((count, height, width), float32)
    _gradients(
        patches.reshape(count, planes, height * width),
        width,
        magnitudes.reshape(count, height * width),
        angles.reshape(count, height * width),
    )
    return magnitudes, angles


@tight_kernel
def _gradients(patches: Floats, width: int, magnitudes: Floats, angles: Floats) -> None:
    # Rows run on into each other, which makes one long loop out of many short ones.
    inner = patches.shape[2] - 2 * width
    for n in range(len(patches)):
        for i in range(width):
            magnitudes[n, i] = angles[n, i] = magnitudes[n, -1 - i] = angles[n, -1 - i] = 0
        magnitude, angle = magnitudes[n, width:], angles[n, width:]
        for index in range(patches.shape[1]):
            plane, last = patches[n, index], index == patches.shape[1] - 1
            left, right, below = plane[width - 1 :], plane[width + 1 :], plane[2 * width :]
            for i in range(inner):
                dx, dy = right[i] - left[i], below[i] - plane[i]
                # Squares are compared, summed in a way that cannot be fused, so that planes tie
                # exactly where they do in OpenCV.
                energy, turns = max(dx * dx, dy * dy) + min(dx * dx, dy * dy), _turns(dx, dy)
                if index and energy <= magnitude[i]:
                    energy, turns = magnitude[i], angle[i]
                magnitude[i], angle[i] = math.sqrt(energy) if last else energy, turns


@tight_kernel
def _turns(dx: float32, dy: float32) -> float32:
    """atan2 in turns, without the library call that would stop the loop from vectorising."""
    across, down = abs(dx), abs(dy)
    steep = down > across
    ratio = (across if steep else down) / ((down if steep else across) + float32(1e-12))
    square = ratio * ratio
    turns = ratio * (_ATAN[0] + square * (_ATAN[1] + square * (_ATAN[2] + square * _ATAN[3])))
    turns = float32(0.25) - turns if steep else turns
    turns = float32(0.5) - turns if dx < 0 else turns
    return float32(1) - turns if dy < 0 else turns
