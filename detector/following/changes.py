"""What changed between two looks: which cells of the picture, and where the camera points."""

import math

import numpy as np

from detector.core.arrays import Array, Floats, Pixels
from detector.core.jit import kernel, tight_kernel
from detector.following.sliding import Slide, slide
from detector.output.tracking import View

CELL = 8
"""Pixels. The smallest people are two cells wide, and a cell's mean has little noise left."""

_CONTRAST = 0.08
"""A change counts from this share of the picture's standard deviation, so dim scenes work too."""
_NOISES = 5
_LEAST, _MOST = 1.0, 8.0
"""The bounds, in grey levels, of the smallest change that counts."""
FULL = 4
"""A change's strength is in multiples of that, up to this. Shadows are weak, and people strong."""
_WIDESPREAD = 0.1
"""With more of the picture changed than this, the camera may have moved."""
_STEADY = 0.1
"""The slide, in cells, that changes hardly any."""
_CUT, _CUT_FALL, _CUT_SHADES = 0.4, 0.3, 0.72
"""At a cut, the edges' likeness falls at least this low and far, and the shades disagree too."""


class Changes:
    def __init__(self, luma: Pixels, size: tuple[int, int]) -> None:
        self.view = View(size, cut=True)
        self.pitch = CELL * size[0] / luma.shape[1], CELL * size[1] / luma.shape[0]
        """A cell's width and height in the image's pixels."""
        self._cells = _cell_means(luma)
        self._noted = self._cells.copy()
        self._likeness = 1.0
        self.changed = np.full(self._cells.shape, FULL, np.uint8)
        """How strongly each cell has just left its last noted value, however slow the way there."""
        self.share = 1.0
        self.steady = True
        """The camera kept still, so that a change means that something in the scene moved."""

    def update(self, luma: Pixels) -> None:
        before, self._cells = self._cells, _cell_means(luma)
        self.share = _compare(self._cells, before, self._noted, self.changed)
        widespread = self.share > _WIDESPREAD
        right, down, likeness, shades = slide(before, self._cells) if widespread else Slide()
        x, y = self.view.offset
        cut = likeness < min(_CUT, self._likeness - _CUT_FALL) and shades < _CUT_SHADES
        if not cut:
            x, y = x + right * self.pitch[0], y + down * self.pitch[1]
        self.view = View(self.view.size, (x, y), cut)
        self._likeness, self.steady = likeness, math.hypot(right, down) < _STEADY

    def shares(self, boxes: Floats) -> Floats:
        """How much of each box has changed."""
        return _shares(self.changed, boxes, self.pitch)

    def painted(self, boxes: Floats, strength: int) -> Array:
        """The changed cells, with all that the boxes touch set to `strength`."""
        changed = self.changed.copy()
        _paint(changed, boxes, self.pitch, strength)
        return changed


def _cell_means(luma: Pixels) -> Floats:
    height, width = luma.shape
    means = np.zeros((max(height // CELL, 1), max(width // CELL, 1)), np.float32)
    if min(height, width) >= CELL:
        _average(np.array(luma[::2], order="C"), np.empty(width, np.uint16), means)
    return means


@tight_kernel
def _average(even_rows: Pixels, sums: Array, means: Floats) -> None:
    for y in range(len(means)):
        a, b, c, d = (
            even_rows[4 * y],
            even_rows[4 * y + 1],
            even_rows[4 * y + 2],
            even_rows[4 * y + 3],
        )
        for x in range(len(sums)):
            sums[x] = np.uint16(a[x]) + np.uint16(b[x]) + np.uint16(c[x]) + np.uint16(d[x])
        for x in range(means.shape[1]):
            total = np.uint32(0)
            for k in range(CELL):
                total += sums[CELL * x + k]
            means[y, x] = np.float32(total) * np.float32(2 / CELL**2)


@tight_kernel
def _compare(cells: Floats, before: Floats, noted: Floats, changed: Array) -> float:
    total = squares = noise = np.float32(0)
    for y in range(len(cells)):
        for x in range(cells.shape[1]):
            total += cells[y, x]
            squares += cells[y, x] * cells[y, x]
            noise += min(abs(cells[y, x] - before[y, x]), np.float32(2))
    deviation = np.sqrt(abs(squares / cells.size - (total / cells.size) ** 2))
    limit = min(max(_CONTRAST * deviation, _NOISES * noise / cells.size, _LEAST), _MOST)
    count = 0
    for y in range(len(cells)):
        for x in range(cells.shape[1]):
            strength = np.int32(min(abs(cells[y, x] - noted[y, x]) * np.float32(1 / limit), FULL))
            changed[y, x], noted[y, x] = strength, cells[y, x] if strength else noted[y, x]
            count += 1 if strength else 0
    return count / cells.size


@kernel
def _touched(cells: Array, box: Floats, pitch: tuple[float, float]) -> Array:
    top, bottom = max(int(box[1] / pitch[1]), 0), max(int(box[3] / pitch[1]) + 1, 0)
    return cells[top:bottom, max(int(box[0] / pitch[0]), 0) : max(int(box[2] / pitch[0]) + 1, 0)]


@kernel
def _shares(changed: Array, boxes: Floats, pitch: tuple[float, float]) -> Floats:
    shares = np.empty(len(boxes))
    for n, box in enumerate(boxes):
        cells = _touched(changed, box, pitch)
        shares[n] = (cells > 0).sum() / max(cells.size, 1)
    return shares


@kernel
def _paint(changed: Array, boxes: Floats, pitch: tuple[float, float], strength: int) -> None:
    for box in boxes:
        _touched(changed, box, pitch)[:] = strength
