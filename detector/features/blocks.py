"""The `blocks` kind of features: the descriptor of Dalal and Triggs (CVPR 2005).

A block is a few cells' orientation histograms, weighted by a Gaussian and normalised together.
Blocks overlap, and each is one grid point. Its channels run through bins, then rows of cells, then
columns of cells. That order, and what the paper leaves open, are as in OpenCV, so that weights
can pass between the two.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy import float32

from detector.core.arrays import Floats, Pixels
from detector.core.jit import kernel
from detector.core.settings import BlockSettings
from detector.features.gradients import gradients
from detector.features.octaves import UNIT, Octaves, sample
from detector.features.picture import Form, Picture
from detector.features.pooling import pool

Size = tuple[int, int]
"""Width and height in pixels."""

_NOISE_PER_CHANNEL, _TINY = float32(0.1), float32(1e-3)
"""Added to a block's norm before the first division and the second."""


@dataclass(frozen=True)
class Blocks:
    """How blocks are laid out and described."""

    size: Size
    stride: Size
    cell: Size
    bins: int
    signed: bool
    sigma: float
    clip: float

    @property
    def channels(self) -> int:
        return self.bins * (self.size[0] // self.cell[0]) * (self.size[1] // self.cell[1])

    def grid(self, width: int, height: int) -> tuple[int, int]:
        """The rows and columns of blocks that fit."""
        return (
            (height - self.size[1]) // self.stride[1] + 1,
            (width - self.size[0]) // self.stride[0] + 1,
        )

    def describe(self, patches: Floats) -> Floats:
        """(n, channels, rows, columns), from (n, planes, height, width) with a border of 1."""
        count, _, height, width = patches.shape
        grids = np.empty((count, self.channels, *self.grid(width - 2, height - 2)), float32)
        across = _shares(self.size[0], self.cell[0], self.sigma)
        down = _shares(self.size[1], self.cell[1], self.sigma)
        magnitudes, angles = gradients(patches)
        for n in range(count):
            pool(magnitudes[n], angles[n], across, down, self.stride, self.signed, grids[n])
        _normalise(grids.reshape(count, self.channels, -1), self.clip)
        return grids


def colours(pixels: Pixels) -> Octaves:
    """Each colour as it is. Their order matters only where two gradients are equally strong."""
    planes = np.atleast_3d(pixels).transpose(2, 0, 1)
    octaves = Octaves.empty(*planes.shape)
    np.multiply(planes, UNIT, out=octaves.octave(0), dtype=np.int16)
    octaves.halve()
    # With no texture to preserve, it is better to avoid aliasing.
    return octaves._replace(finer=0)


class BlockFeatures:
    margin = 0
    forms: tuple[Form, ...] = (colours,)

    def __init__(self, settings: BlockSettings) -> None:
        self.settings = settings
        size, stride, cell = (
            (side, side) for side in (settings.block, settings.stride, settings.cell)
        )
        sigma = settings.sigma or settings.block / 4
        self.blocks = Blocks(
            size, stride, cell, settings.bins, settings.signed, sigma, settings.clip
        )
        self.channels, self.stride, self.grid = self.blocks.channels, stride[0], self.blocks.grid

    def extract(self, picture: Picture, regions: Floats, rows: int, columns: int) -> Floats:
        # Blocks are larger than their tiles, so those at the edge reach beyond the region.
        overlap = self.settings.block - self.stride
        width, height = columns * self.stride, rows * self.stride
        reach = (regions[:, 2:] - regions[:, :2]) * (overlap / 2 / width, overlap / 2 / height)
        regions = regions + np.concatenate([-reach, reach], axis=1)
        patches = sample(picture.octaves(colours), regions, height + overlap, width + overlap, 1)
        if self.settings.gamma:
            np.sqrt(patches, out=patches)
        return self.blocks.describe(patches)


@lru_cache
def _shares(size: int, cell: int, sigma: float) -> Floats:
    """Along one side of a block, the part of each pixel's vote that goes to each cell."""
    pixels, centres = np.arange(size), np.arange(cell / 2, size, cell)
    nearness = np.maximum(1 - abs(pixels + 0.5 - centres[:, None]) / cell, 0)
    # The Gaussian is half a pixel off centre, as OpenCV's is.
    return (nearness * np.exp(-(((pixels - size / 2) / sigma) ** 2) / 2)).astype(float32)


@kernel
def _normalise(grids: Floats, clip: float) -> None:
    """L2-Hys: scale each block to unit length, clip it, and scale it to unit length again."""
    _, channels, count = grids.shape
    gains = np.empty(count, float32)
    for n in range(len(grids)):
        for noise, limit in ((_NOISE_PER_CHANNEL * float32(channels), clip), (_TINY, math.inf)):
            for i in range(count):
                gains[i] = 0
            for channel in range(channels):
                for i in range(count):
                    gains[i] += grids[n, channel, i] * grids[n, channel, i]
            for i in range(count):
                gains[i] = float32(1) / (math.sqrt(gains[i]) + noise)
            for channel in range(channels):
                for i in range(count):
                    grids[n, channel, i] = min(grids[n, channel, i] * gains[i], float32(limit))
