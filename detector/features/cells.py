"""The channels of the `cells` kind of features, stacked."""

import numpy as np

from detector.core.arrays import Floats
from detector.core.settings import CellSettings
from detector.features.colour import BORDER, COLOUR_CHANNELS, colour
from detector.features.hog import hog, hog_channels
from detector.features.picture import Form, Picture, brightness, tint
from detector.features.texture import TEXTURE_CHANNELS, texture

_TINT_BINS = 6


class CellFeatures:
    """In order: HOG, texture, colour, colour edges."""

    margin = 2

    def __init__(self, settings: CellSettings) -> None:
        self.settings = settings
        self.stride = settings.cell
        self._texture_start = hog_channels(settings.bins)
        self._colour_start = self._texture_start + TEXTURE_CHANNELS[settings.texture]
        self._edges_start = self._colour_start + COLOUR_CHANNELS * settings.colour
        self.channels = self._edges_start + _TINT_BINS * settings.colour_edges
        coloured = settings.colour or settings.colour_edges
        self.forms: tuple[Form, ...] = (brightness, tint) if coloured else (brightness,)

    def grid(self, width: int, height: int) -> tuple[int, int]:
        return height // self.stride, width // self.stride

    def extract(self, picture: Picture, regions: Floats, rows: int, columns: int) -> Floats:
        settings, cell = self.settings, self.stride
        out = np.empty((len(regions), self.channels, rows, columns), np.float32)
        light = picture.octaves(brightness)
        patches = light.sample(regions, rows * cell, columns * cell, border=1)
        hog(patches, cell, settings.bins, out, 0, hog_channels(settings.bins))
        if settings.texture != "none":
            texture(patches, cell, TEXTURE_CHANNELS[settings.texture], out, self._texture_start)
        if settings.colour:
            tints = picture.octaves(tint).sample(regions, rows, columns, BORDER)
            colour(light.sample(regions, rows, columns, BORDER), tints, out, self._colour_start)
        if settings.colour_edges:
            half = cell // 2
            tints = picture.octaves(tint).sample(regions, rows * half, columns * half, border=1)
            # Only the unsigned bins, since the sign of R − B depends on the channel order.
            hog(tints, half, _TINT_BINS, out, self._edges_start, _TINT_BINS)
        return out
