"""Painting textured shapes. Positions are in scene units: every scene is HEIGHT units tall."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
import skimage.data
from numpy.typing import ArrayLike

from detector.core.arrays import Floats, Pixels

HEIGHT = 480
_OVERSAMPLING = 2
_TURN = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])

# The size of one tile in scene units, and how strongly it shows.
_TEXTURES = {"brick": (96, 0.55), "grass": (170, 1.0), "gravel": (70, 0.22)}


def ellipse(centre: ArrayLike, radii: ArrayLike) -> Floats:
    return np.asarray(centre) + _CIRCLE * radii


def rectangle(left: float, top: float, right: float, bottom: float) -> Floats:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])


def limb(start: ArrayLike, end: ArrayLike, start_radius: float, end_radius: float) -> Floats:
    """A tapered rod with round ends."""
    return np.vstack([ellipse(start, start_radius), ellipse(end, end_radius)])


@dataclass(frozen=True, eq=False)
class Canvas:
    """Paints larger than the picture, so that shrinking it smooths every edge."""

    pixels: Pixels
    scale: float

    @classmethod
    def blank(cls, size: tuple[int, int]) -> "Canvas":
        width, height = (side * _OVERSAMPLING for side in size)
        return cls(np.zeros((height, width, 3), np.uint8), height / HEIGHT)

    @property
    def width(self) -> float:
        return self.pixels.shape[1] / self.scale

    def copy(self) -> "Canvas":
        return replace(self, pixels=self.pixels.copy())

    def picture(self) -> Pixels:
        shrink = 1 / _OVERSAMPLING
        small = cv2.resize(self.pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        return np.asarray(small, np.uint8)

    def fill(
        self, points: Floats, colour: ArrayLike, texture: str | None = None, opacity: float = 1
    ) -> None:
        """Paint the convex hull of `points`."""
        hull = cv2.convexHull(np.rint(points * self.scale).astype(np.int32))
        rgb: Floats = np.clip(colour, 0, 255).astype(np.float32)
        if texture is None and opacity == 1:
            cv2.fillConvexPoly(self.pixels, hull, rgb.tolist())
            return
        left, top = np.maximum(hull.min(axis=(0, 1)), 0)
        right, bottom = np.maximum(hull.max(axis=(0, 1)) + 1, 0)
        region = self.pixels[top:bottom, left:right]
        if not region.size:
            return
        inside = np.zeros(region.shape[:2], np.uint8)
        cv2.fillConvexPoly(inside, hull - (left, top), 1)
        if texture is not None:
            rgb = rgb * _tiled(texture, self.scale, inside.shape)[..., None]
        cv2.copyTo(cv2.convertScaleAbs(opacity * rgb + (1 - opacity) * region), inside, region)


def _tiled(name: str, scale: float, shape: tuple[int, ...]) -> Floats:
    tile = _tile(name, scale)[: shape[0], : shape[1]]
    return np.pad(tile, [(0, extra) for extra in np.subtract(shape, tile.shape)], "symmetric")


@cache
def _tile(name: str, scale: float) -> Floats:
    """Brightness about 1, from one of the photographs that scikit-image's wheel includes."""
    size, strength = _TEXTURES[name]
    zoom = size * scale / 512
    photo = getattr(skimage.data, name)().astype(np.float32)
    if name == "brick":
        photo = photo.T[150:290]  # turned to lie flat; these rows have the least perspective
    tile = np.asarray(cv2.resize(photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))
    return 1 + strength * (tile / tile.mean() - 1)
