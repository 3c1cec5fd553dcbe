"""Frames, and the clock that keeps their times in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from detector.core.arrays import Pixels

DEFAULT_RATE = 25.0
"""Frames per second, where a source does not say."""


@dataclass(frozen=True, eq=False)
class Frame:
    image: Pixels
    """RGB and upright."""
    index: int
    """From 0. A live source skips the numbers of the frames that it dropped."""
    time: float
    """Seconds from the start. It always increases."""


class Feed(Protocol):
    """An open file, stream or camera. It gives pictures, with their times if it has any."""

    @property
    def live(self) -> bool: ...
    @property
    def rate(self) -> float: ...
    @property
    def length(self) -> int | None: ...
    @property
    def pixel_aspect(self) -> float: ...
    def __iter__(self) -> Iterator[tuple[Pixels, float | None]]: ...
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
