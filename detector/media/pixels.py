"""Arrays of any depth, with or without alpha, as 8-bit RGB or grey."""

import numpy as np
from PIL import Image

from detector.core.arrays import Array, Pixels
from detector.core.errors import DetectorError

MAX_PIXELS = 500_000_000
"""Larger images are refused from their header. The largest phone sensors have 200 million."""

BACKDROP = 128
"""The grey that shows through transparency."""

_WHITES = (1, 255, 1023, 4095, 16383, 65535)
_SLACK = 0.02
"""Resampling leaves floats a little outside their range."""
_SAMPLE = 2**16
_STRAYS = 1 / 2000
"""The share of values, at each end, that may be hot or dead pixels."""


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise DetectorError(f"{width}x{height} is over the limit of {MAX_PIXELS:,} pixels")


def plain_pixels(array: Array) -> Pixels:
    if array.ndim not in (2, 3) or array.size == 0 or array.shape[2:] > (4,):
        raise DetectorError(
            f"an image has the shape (height, width) or (height, width, 1 to 4), not {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    if array.dtype.kind not in "buif":
        raise DetectorError(f"pixels must be numbers, not {array.dtype}")
    if array.dtype.kind == "f" and not np.isfinite([array.min(), array.max()]).all():
        raise DetectorError("the image holds NaN or infinite values")
    channels = array.shape[2] if array.ndim == 3 else 0
    colour = array if channels in (0, 3) else array[..., :3] if channels == 4 else array[..., 0]
    if colour.dtype != np.uint8:
        colour = _scaled(colour, *_black_and_white(colour))
    pixels = np.ascontiguousarray(colour)
    return _over_backdrop(pixels, array[..., -1]) if channels in (2, 4) else pixels


def _over_backdrop(pixels: Pixels, alpha: Array) -> Pixels:
    if alpha.dtype != np.uint8:
        alpha = _scaled(alpha, 0, _usual_white(float(alpha.max())))
    if alpha.min() == 255:
        return pixels
    backdrop = Image.fromarray(np.full_like(pixels, BACKDROP))
    backdrop.paste(Image.fromarray(pixels), mask=Image.fromarray(alpha))
    return np.asarray(backdrop)


def _black_and_white(array: Array) -> tuple[float, float]:
    """A usual range if the picture fills it, or keeps to its 256 steps. Else the part in use."""
    # An odd step that is no multiple of 3 meets every channel, and most columns.
    sample = np.sort(array.reshape(-1)[:: array.size // _SAMPLE // 6 * 6 + 1].astype(np.float64))
    strays = min(3 + int(len(sample) * _STRAYS), len(sample) // 2 - 1)
    low, high = sample[max(strays, 0)], sample[-1 - max(strays, 0)]
    if reach := (high - low) / 4:
        sample = sample[(sample >= low - reach) & (sample <= high + reach)]
    low, high = float(sample[0]), float(sample[-1])
    for white in reversed(_WHITES):
        if -_SLACK * white <= low and high <= (1 + _SLACK) * white:
            used, levels = (high - low) / white, sample * (255 / white)
            was_8_bit = used > 0.03 and np.abs(levels - np.rint(levels)).max() < 0.1
            if was_8_bit or used > 0.9:
                return 0, white
    return (low, high) if low < high else (0, _usual_white(high))


def _usual_white(highest: float) -> int:
    return next((white for white in _WHITES if highest <= (1 + _SLACK) * white), _WHITES[-1])


def _scaled(array: Array, black: float, white: float) -> Pixels:
    scaled = np.subtract(array, black, dtype=np.result_type(array.dtype, np.float32))
    scaled *= 255 / (white - black)
    return np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)
