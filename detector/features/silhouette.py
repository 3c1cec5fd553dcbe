"""The `silhouette` kind of features: HOG of rough cut-outs of what is in the window's middle.

Clothes come in any colour and pattern, and so do backgrounds, but one window's are known from its
own middle and border. That leaves the outline, and it errs where HOG of the picture does not.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy import float32

from detector.core.arrays import Array, Floats
from detector.core.jit import fuse, part, tight_kernel
from detector.core.settings import SilhouetteSettings
from detector.features.belonging import by_likeness, by_palette, by_paths
from detector.features.framing import frame, part_in_view
from detector.features.hog import hog, hog_channels
from detector.features.octaves import Octaves, sample
from detector.features.picture import Form, Picture, View, brightness, tint

_SPOTS = (0.36, 0.57)
"""Of the window's height: the chest and the thighs."""
MAPS = 3 + len(_SPOTS)
_CONTRAST = float32(64)
"""The grey levels that HOG is shown between the ground and the figure."""
_FAR = 1e4


class Layout(NamedTuple):
    """Where the figure and the ground are expected, in a window with a border of one pixel."""

    figure: Array
    ground: Array
    """Weights for `by_palette`."""
    starts: Floats
    """For `by_paths`."""
    across: Floats
    down: Floats
    """Weights for `by_likeness`."""


class SilhouetteFeatures:
    """For each map, its HOG and its mean. Last, the mark of being outside the picture."""

    margin = 0
    forms: tuple[Form, ...] = (brightness, tint)

    def __init__(self, settings: SilhouetteSettings) -> None:
        self.stride, self._bins = settings.cell, settings.bins
        self.channels = MAPS * (hog_channels(settings.bins) + 1) + 1

    def grid(self, width: int, height: int) -> tuple[int, int]:
        return height // self.stride, width // self.stride

    def extract(self, picture: Picture, regions: Floats, rows: int, columns: int) -> Floats:
        out = np.empty((len(regions), self.channels, rows, columns), float32)
        expected = layout(rows * self.stride + 2, columns * self.stride + 2)
        # With no texture to preserve, it is better to avoid aliasing.
        light, tints = (picture.octaves(form)._replace(finer=0) for form in self.forms)
        _fill_at_once(self.stride, self._bins, expected, light, tints, picture.view, regions, out)
        return out


@lru_cache
def layout(height: int, width: int) -> Layout:
    """Places are parts of the window's size, of which the figure is about 0.4 by 0.75."""
    y = (np.arange(height)[:, None] + 0.5) / height
    aside = abs((np.arange(width) + 0.5) / width - 0.5)
    figure = np.rint(16 * np.exp(-((aside / 0.11) ** 2) / 2) * (abs(y - 0.45) < 0.25))
    ground = (aside > 0.3) | (abs(y - 0.5) > 0.4)
    torso = (aside < max(0.06, 1 / width)) & (abs(y - 0.415) < 0.165)
    border = np.pad(np.zeros((height - 4, width - 4), bool), 2, constant_values=True)
    starts = np.where([torso, border], 0, _FAR)
    across, down = _plateau(aside, 0.07), _plateau((y - _SPOTS).T, 0.055)
    weights = (np.ascontiguousarray(each, float32) for each in (starts, across, down))
    return Layout(figure.astype(np.int32), ground.astype(np.int32), *weights)


def _plateau(distances: Floats, reach: float) -> Floats:
    """It never falls to zero, so the nearest pixels in view stand in for a part that is cut off."""
    return 1 / (1 + (distances / reach) ** 8)


@part
def _fill(
    cell: int,
    bins: int,
    expected: Layout,
    light: Octaves,
    tints: Octaves,
    view: View,
    regions: Floats,
    out: Floats,
) -> None:
    for n in range(len(regions)):
        region, top, left, rows, columns = part_in_view(regions[n], view, out[n])
        seen = np.empty((MAPS, hog_channels(bins) + 1, rows, columns), float32)
        if seen.size:
            size = rows * cell, columns * cell
            colours = np.concatenate(
                (sample(light, region, *size, 1)[0], sample(tints, region, *size, 1)[0])
            )
            maps = _maps(colours, expected, top * cell, left * cell)
            _means(maps, cell, seen)
            maps *= _CONTRAST
            hog(maps.reshape(MAPS, 1, *maps.shape[1:]), cell, bins, seen, 0, hog_channels(bins))
        frame(seen.reshape(out.shape[1] - 1, rows, columns), top, left, out[n])


@part
def _maps(colours: Floats, expected: Layout, top: int, left: int) -> Floats:
    """Of the part of a window that starts at this pixel."""
    _, height, width = colours.shape
    rows, columns = slice(top, top + height), slice(left, left + width)
    figure, ground, starts, across, down = expected
    maps = np.empty((MAPS, height, width), float32)
    by_palette(colours, figure[rows, columns].copy(), ground[rows, columns].copy(), maps[0])
    by_paths(colours, starts[:, rows, columns], maps[1])
    by_likeness(colours, across[columns], down[:, rows].copy(), maps[2:])
    return maps


@tight_kernel
def _means(maps: Floats, cell: int, out: Floats) -> None:
    """Of each cell, into the last channel."""
    count, _, rows, columns = out.shape
    for index in range(count):
        for row in range(rows):
            for column in range(columns):
                total = float32(0)
                for y in range(1 + row * cell, 1 + (row + 1) * cell):
                    pixels = maps[index, y, 1 + column * cell :]
                    for x in range(cell):
                        total += pixels[x]
                out[index, -1, row, column] = total / float32(cell * cell)


_fill_at_once = fuse(_fill)
