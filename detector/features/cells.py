"""The channels of the `cells` kind of features, stacked."""

from typing import NamedTuple

import numpy as np

from detector.core.arrays import Floats
from detector.core.jit import fuse, part
from detector.core.settings import CellSettings
from detector.features.colour import BORDER, COLOUR_CHANNELS, colour, settle_sign
from detector.features.framing import frame, part_in_view
from detector.features.hog import hog, hog_channels
from detector.features.octaves import Octaves, sample
from detector.features.picture import Form, Picture, View, brightness, tint
from detector.features.texture import TEXTURE_CHANNELS, texture

_TINT_BINS = 6


class _Recipe(NamedTuple):
    """The settings as numbers. The last four count channels."""

    cell: int
    bins: int
    texture: int
    colour: int
    edges: int
    outside: int


class CellFeatures:
    """In order: HOG, texture, colour, colour edges, the mark of being outside the picture."""

    margin = 2

    def __init__(self, settings: CellSettings) -> None:
        self.stride = settings.cell
        self._recipe = recipe = _Recipe(
            settings.cell,
            settings.bins,
            TEXTURE_CHANNELS[settings.texture],
            COLOUR_CHANNELS * settings.colour,
            _TINT_BINS * settings.colour_edges,
            int(settings.outside),
        )
        self.channels = hog_channels(recipe.bins) + sum(recipe[2:])
        coloured = settings.colour or settings.colour_edges
        self.forms: tuple[Form, ...] = (brightness, tint) if coloured else (brightness,)

    def grid(self, width: int, height: int) -> tuple[int, int]:
        return height // self.stride, width // self.stride

    def extract(self, picture: Picture, regions: Floats, rows: int, columns: int) -> Floats:
        out = np.empty((len(regions), self.channels, rows, columns), np.float32)
        # Without colour, the last form is brightness again, and is not read.
        light, tints = picture.octaves(brightness), picture.octaves(self.forms[-1])
        _fill_at_once(self._recipe, light, tints, picture.view, regions, out)
        return out


@part
def _fill_framed(
    recipe: _Recipe, light: Octaves, tints: Octaves, view: View, regions: Floats, out: Floats
) -> None:
    channels = out.shape[1]
    for n in range(len(regions)):
        region, top, left, rows, columns = part_in_view(regions[n], view, out[n])
        if not recipe.outside or (rows, columns) == out.shape[2:]:
            _fill(recipe, light, tints, regions[n : n + 1], out[n : n + 1])
            out[n, channels - recipe.outside :] = 0
            continue
        seen = np.empty((1, channels - 1, rows, columns), np.float32)
        if seen.size:
            _fill(recipe, light, tints, region, seen)
        frame(seen[0], top, left, out[n])


@part
def _fill(recipe: _Recipe, light: Octaves, tints: Octaves, regions: Floats, out: Floats) -> None:
    cell, rows, columns = recipe.cell, out.shape[2], out.shape[3]
    patches = sample(light, regions, rows * cell, columns * cell, 1)
    done = hog_channels(recipe.bins)
    hog(patches, cell, recipe.bins, out, 0, done)
    if recipe.texture:
        texture(patches, cell, recipe.texture, out, done)
        done += recipe.texture
    if recipe.colour:
        lights = sample(light, regions, rows, columns, BORDER)
        colour(lights, sample(tints, regions, rows, columns, BORDER), out, done)
        done += recipe.colour
    if recipe.edges:
        half = cell // 2
        # Only the unsigned bins, since the sign of R − B depends on the channel order.
        patches = sample(tints, regions, rows * half, columns * half, 1)
        settle_sign(patches)
        hog(patches, half, recipe.edges, out, done, recipe.edges)


_fill_at_once = fuse(_fill_framed)
