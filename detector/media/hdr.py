"""HDR video as an ordinary screen shows it, after ITU-R BT.2100 and BT.2408."""

from functools import cache

import numpy as np
from av.video.reformatter import ColorTrc

from detector.core.arrays import Floats, Pixels

_WHITE = 203
"""The brightness of white paper, in cd/m²."""
_KNEE = 0.6
"""Light above this share of white is compressed, to leave room for highlights."""
# From BT.2020's colours to BT.709's. It is meant for linear light, but is near enough without.
_GAMUT = np.array([[1.660, -0.588, -0.072], [-0.125, 1.133, -0.008], [-0.018, -0.101, 1.119]])


def is_hdr(transfer: int) -> bool:
    return transfer in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)


def tone_mapped(image: Pixels, transfer: int) -> Pixels:
    import cv2

    return np.asarray(cv2.transform(cv2.LUT(image, _curve(transfer)), _GAMUT))


@cache
def _curve(transfer: int) -> Pixels:
    signal = np.linspace(0, 1, 256)
    light = (_pq(signal) if transfer == ColorTrc.SMPTE2084 else _hlg(signal)) / _WHITE
    excess = np.maximum(light - _KNEE, 0)
    light = np.minimum(light, _KNEE) + (1 - _KNEE) * np.tanh(excess / (1 - _KNEE))
    return np.rint(255 * light ** (1 / 2.4)).astype(np.uint8)


def _pq(signal: Floats) -> Floats:
    root = signal ** (32 / 2523)
    ratio = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
    return 10_000 * ratio ** (8192 / 1305)


def _hlg(signal: Floats) -> Floats:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
