"""From pixels to a grid of feature channels. Training and detection share this one path."""

from typing import Protocol

from detector.core.arrays import Floats
from detector.core.settings import FeatureSettings
from detector.features.blocks import BlockFeatures
from detector.features.cells import CellFeatures
from detector.features.picture import Form, Picture
from detector.features.silhouette import SilhouetteFeatures

__all__ = ["Features", "Picture", "features_for"]


class Features(Protocol):
    channels: int
    stride: int
    """Pixels from one grid point to the next."""
    margin: int
    """Grid points this near the edge of a region depend on where the region ends."""
    forms: tuple[Form, ...]
    """The forms of the picture that `extract` reads."""

    def grid(self, width: int, height: int) -> tuple[int, int]:
        """The rows and columns of grid points in a window of this many pixels."""

    def extract(self, picture: Picture, regions: Floats, rows: int, columns: int) -> Floats:
        """Float32 (n, channels, rows, columns), at the centres of equal tiles of each region."""


def features_for(settings: FeatureSettings) -> Features:
    match settings.kind:
        case "cells":
            return CellFeatures(settings)
        case "silhouette":
            return SilhouetteFeatures(settings)
        case "blocks":
            return BlockFeatures(settings)
