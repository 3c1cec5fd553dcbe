"""How far a scene slid between two small pictures, whatever the people in front of it did."""

from typing import NamedTuple

import numpy as np

from detector.core.arrays import Floats

_SMALLEST = 8
_EDGE = 4
"""Grey levels. Stronger edges count no more, so that the wide background outvotes the people."""
_STILL_STEP, _STILL_SHARE = 0.05, 0.25
"""If this share of the edges moved less than this, so did the camera, whatever the rest did."""


class Slide(NamedTuple):
    right: float = 0.0
    down: float = 0.0
    edges: float = 1.0
    """The correlation of the two pictures' edges, once they are lined up."""
    shades: float = 1.0
    """The same for their brightness, which is less sure but survives being half a step out."""


def slide(before: Floats, after: Floats) -> Slide:
    if min(after.shape) < _SMALLEST:
        return Slide()
    if all(_stayed(*pair) for pair in ((before, after), (before.T, after.T))):
        return Slide(edges=_likeness(before, after))
    guesses = dict.fromkeys([(0, 0), _whole_steps(before, after)])
    likeness, steps = max((_likeness(*_lined_up(before, after, *s)), s) for s in guesses)
    old, new = _lined_up(before, after, *steps)
    right, down = (float(np.median(_shifts(*pair))) for pair in ((old, new), (old.T, new.T)))
    shades = _correlation(old - old.mean(), new - new.mean())
    return Slide(steps[0] + right, steps[1] + down, likeness, shades)


def _whole_steps(before: Floats, after: Floats) -> tuple[int, int]:
    """By phase correlation."""
    height, width = after.shape
    taper = np.outer(np.hanning(height), np.hanning(width)).astype(np.float32)
    first, second = (np.fft.rfft2((cells - cells.mean()) * taper) for cells in (before, after))
    cross = second * first.conj()
    y, x = divmod(int(np.fft.irfft2(cross / (np.abs(cross) + 1e-3), after.shape).argmax()), width)
    return (x + width // 2) % width - width // 2, (y + height // 2) % height - height // 2


def _lined_up(before: Floats, after: Floats, right: int, down: int) -> tuple[Floats, Floats]:
    """The part of the scene that both show."""

    def part(cells: Floats, x: int, y: int) -> Floats:
        return cells[max(y, 0) : len(cells) + min(y, 0), max(x, 0) : cells.shape[1] + min(x, 0)]

    return part(before, -right, -down), part(after, right, down)


def _likeness(old: Floats, new: Floats) -> float:
    old, new = (
        np.append(np.diff(cells), np.diff(cells, axis=0)).clip(-_EDGE, _EDGE)
        for cells in (old, new)
    )
    return _correlation(old, new)


def _correlation(old: Floats, new: Floats) -> float:
    return float((old * new).sum() / (np.sqrt((old * old).sum() * (new * new).sum()) + 1e-6))


def _stayed(old: Floats, new: Floats) -> bool:
    return bool(np.mean(np.abs(_shifts(old, new)) < _STILL_STEP) > _STILL_SHARE)


def _shifts(old: Floats, new: Floats) -> Floats:
    """How far each clear edge went to the right, if that was less than a step."""
    both = old + new
    slopes = (both[:, 2:] - both[:, :-2]) / 4
    clear = np.abs(slopes) > min(np.abs(slopes).mean(), _EDGE)
    return (old - new)[:, 1:-1][clear] / slopes[clear] if clear.any() else np.zeros(1)
