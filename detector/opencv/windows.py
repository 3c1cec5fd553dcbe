"""Windows on one level, placed as OpenCV places them."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from detector.core.arrays import Floats, Indices, Mask
from detector.core.errors import DetectorError
from detector.features.blocks import Blocks, Size
from detector.model.hog_file import Hog
from detector.opencv.levels import Level
from detector.search.scan import Template

MAX_VALUES = 2**30
"""The most descriptor values made for one level: 4 GiB."""


@dataclass(frozen=True)
class Windows:
    hog: Hog
    stride: Size
    padding: Size
    blocks: Blocks
    """At a stride fine enough that every window finds its blocks in one grid."""

    @classmethod
    def of(cls, hog: Hog, stride: Size, padding: Size) -> "Windows":
        x, y = map(math.gcd, stride, hog.blockStride)
        blocks = hog.blocks if (x, y) == hog.blockStride else replace(hog.blocks, stride=(x, y))
        # Padding grows to a whole number of steps of the grid.
        return cls(
            hog, stride, (padding[0] + -padding[0] % x, padding[1] + -padding[1] % y), blocks
        )

    def descriptors(self, level: Level) -> Floats:
        """Every window's descriptor, row by row, end to end."""
        rows, columns = self._counts(level)
        if not rows * columns:
            return np.empty(0, np.float32)
        _check_size(rows * columns * self.hog.length)
        (step_x, step_y), (gap_x, gap_y) = self._steps(self.stride), self._gaps
        # Blocks go column by column, so those of one column are best laid side by side.
        grid = self._grid(level).T
        if rows * columns == 1:
            return grid[::gap_x, ::gap_y].ravel()
        window = self.blocks.grid(*self.hog.winSize)
        views = sliding_window_view(grid.copy(), (*window[::-1], grid.shape[2]))
        return views[::step_x, ::step_y, 0, ::gap_x, ::gap_y].swapaxes(0, 1).flatten()

    def descriptors_at(self, level: Level, corners: Indices) -> Floats:
        """One row for each corner, of zeros where the window is not inside."""
        _check_size(len(corners) * self.hog.length)
        out = np.zeros((len(corners), self.hog.length), np.float32)
        for row in np.flatnonzero(self.inside(level, corners)):
            x, y = corners[row].tolist()
            out[row] = level.describe(self.hog.blocks, x, y, *self.hog.winSize).T.ravel()
        return out

    def inside(self, level: Level, corners: Indices) -> Mask:
        """Whether each window lies within the padded level."""
        padding = np.array(self.padding)
        last = padding + level.size - self.hog.winSize
        return np.all((corners >= -padding) & (corners <= last), axis=1)

    def scan(self, level: Level, template: Template, threshold: float) -> tuple[Indices, Floats]:
        """The corners and scores of the windows that reach the threshold, row by row."""
        if 0 in self._counts(level):
            return np.empty((0, 2), np.int64), np.empty(0)
        grid, window = self._grid(level), self.blocks.grid(*self.hog.winSize)
        scores = np.empty((grid.shape[1] - window[0] + 1, grid.shape[2] - window[1] + 1))
        (step_x, step_y), (gap_x, gap_y) = self._steps(self.stride), self._gaps
        for y in range(min(gap_y, scores.shape[0])):
            for x in range(min(gap_x, scores.shape[1])):
                part = np.ascontiguousarray(grid[:, y::gap_y, x::gap_x])
                scores[y::gap_y, x::gap_x] = template.scores(part)
        scores = scores[::step_y, ::step_x]
        rows, columns = np.nonzero(scores >= threshold)
        return np.column_stack([columns, rows]) * self.stride - self.padding, scores[rows, columns]

    @property
    def _gaps(self) -> Size:
        """Steps of the grid from one of a window's blocks to the next."""
        return self._steps(self.hog.blockStride)

    def _steps(self, pixels: Size) -> Size:
        return pixels[0] // self.blocks.stride[0], pixels[1] // self.blocks.stride[1]

    def _counts(self, level: Level) -> tuple[int, int]:
        """Rows and columns of windows."""
        axes = zip(level.size, self.padding, self.hog.winSize, self.stride, strict=True)
        columns, rows = (
            max((size + 2 * pad - side) // step + 1, 0) for size, pad, side, step in axes
        )
        return rows, columns

    def _grid(self, level: Level) -> Floats:
        rows, columns = self._counts(level)
        width = (columns - 1) * self.stride[0] + self.hog.winSize[0]
        height = (rows - 1) * self.stride[1] + self.hog.winSize[1]
        _check_size(self.blocks.channels * math.prod(self.blocks.grid(width, height)))
        return level.describe(self.blocks, -self.padding[0], -self.padding[1], width, height)


def _check_size(values: int) -> None:
    if values > MAX_VALUES:
        raise DetectorError(
            f"this needs {values:,} descriptor values, over the limit of {MAX_VALUES:,}; "
            "use a smaller image, less padding or a larger winStride"
        )
