"""Frames, and the clock that keeps their times in order."""

import math
import threading
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from PIL import Image

from detector.core.arrays import Pixels
from detector.core.errors import DetectorError

DEFAULT_RATE = 25.0
"""Frames per second, where a source does not say."""


def check_rate(fps: float | None) -> None:
    if fps is not None and not 0 < fps < math.inf:
        raise DetectorError(f"fps must be above 0, not {fps}")


class Raster(Protocol):
    """A decoded picture that is still in its codec's own form."""

    @property
    def size(self) -> tuple[int, int]: ...
    def rgb(self) -> Pixels: ...
    def luma(self) -> Pixels | None: ...


class Frame:
    """One picture of a video, made from an RGB or grey array or by a decoder.

    Any thread may use it, also after the video has moved on or closed.
    """

    __slots__ = ("_image", "_lock", "_luma", "_raster", "clock", "index", "size", "time")

    def __init__(
        self, image: Pixels | Raster, index: int, time: float, clock: float | None = None
    ) -> None:
        self.index = index
        """From 0. A live source skips the numbers of the frames that it dropped."""
        self.time = time
        """Seconds from the start. It always increases."""
        self.clock = clock
        """When a live frame arrived, in POSIX seconds. None in a recording."""
        self.size: tuple[int, int] = (
            (image.shape[1], image.shape[0]) if isinstance(image, np.ndarray) else image.size
        )
        """The width and height of `image`."""
        self._raster = None if isinstance(image, np.ndarray) else image
        self._image = image
        self._luma: Pixels | None = None
        self._lock = threading.Lock()

    @property
    def image(self) -> Pixels:
        """RGB, as a player shows it. It is converted at first use, and then kept."""
        with self._lock:
            if not isinstance(self._image, np.ndarray):
                self._image = self._image.rgb()
            return self._image

    @property
    def luma(self) -> Pixels:
        """Upright brightness, not to be written to. For 8-bit YUV video it costs nothing.

        It is then a view of the Y plane: perhaps strided, perhaps from 16 to 235, and of the
        stored size, which differs from `size` where pixels are not square.
        """
        if self._luma is None:
            plane = self._raster.luma() if self._raster else None
            self._luma = _brightness(self.image) if plane is None else plane
        return self._luma

    def lean(self, *, pixels: bool) -> "Frame":
        """A copy to hold for long: in the codec's smaller form or, without `pixels`, black."""
        black = np.ndarray((*self.size[::-1], 3), np.uint8, bytes(1), strides=(0, 0, 0))
        image = (self._raster or self._image) if pixels else black
        return Frame(image, self.index, self.time, self.clock)

    def __reduce__(self) -> tuple[Any, ...]:
        return Frame, (self.image, self.index, self.time, self.clock)

    def __repr__(self) -> str:
        return f"Frame(index={self.index}, time={self.time:g}, size={self.size})"


def _brightness(image: Pixels) -> Pixels:
    return image if image.ndim == 2 else np.asarray(Image.fromarray(image).convert("L"))


class Feed(Protocol):
    """An open file, stream or camera. It gives pictures, with their times if it has any."""

    @property
    def live(self) -> bool: ...
    @property
    def still(self) -> bool: ...
    @property
    def fingerprint(self) -> int | None: ...
    @property
    def rate(self) -> float: ...
    @property
    def length(self) -> int | None: ...
    def __iter__(self) -> Iterator[tuple[Pixels | Raster, float | None]]: ...
    def close(self) -> None: ...


class Clock:
    """Keeps recorded times, but mends those that are missing or that run backwards."""

    def __init__(self, rate: float) -> None:
        self._period = 1 / rate
        self._last = -self._period
        self._shift = 0.0

    def tick(self, recorded: float | None) -> float:
        following = self._last + self._period
        if recorded is not None and recorded + self._shift < self._last - 1:
            self._shift = following - recorded  # a new clock, as where two recordings were joined
        if recorded is None:
            self._last = following
        else:
            self._last = max(recorded + self._shift, self._last + min(self._period, 1e-3), 0.0)
        return self._last
