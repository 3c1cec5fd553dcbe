"""When and where to scan for newcomers.

A quick round covers the heights that are usual at each place, and the wide rounds, which take
turns, cover every height everywhere. Each scans only what has changed since it last went out.
"""

import math
from dataclasses import dataclass

import numpy as np

from detector.core.arrays import Array, Floats
from detector.following.changes import FULL, Changes
from detector.following.perspective import ANYWHERE, Perspective
from detector.search.patches import WantedCells
from detector.search.pyramid import Tile
from detector.search.window import Window

_QUICK_SECONDS, _WIDE_SECONDS = 0.25, 0.6
_WIDE_ROUNDS = 3
"""Neighbouring levels go in different rounds, and most people show on two."""
_SWEEP_SECONDS = 30.0
"""This often everything counts as changed, in case someone came too faintly to be noticed."""
_CHANGED = 0.15
"""The share of a person's box that must have changed in full, or more of it less."""
_LESSON_SECONDS, _LESSON_MARGIN = 0.5, 0.5


@dataclass
class _Round:
    heights: list[float]
    period: float
    phase: float
    pending: Array
    turn: int | None = None

    def is_due(self, time: float) -> bool:
        last, self.turn = self.turn, math.floor(time / self.period + self.phase)
        return self.turn != last


class Rounds:
    """A `hurried` one makes its quick round at every look."""

    def __init__(
        self, pyramid: dict[float, list[Tile]], window: Window, changes: Changes, *, hurried: bool
    ) -> None:
        self._pyramid, self._window, self._pitch = pyramid, window, changes.pitch
        heights, everything = list(pyramid), np.full_like(changes.changed, FULL)
        self._wide = [
            _Round(heights[n::_WIDE_ROUNDS], _WIDE_SECONDS, n / _WIDE_ROUNDS, everything.copy())
            for n in range(_WIDE_ROUNDS)
        ]
        self._quick = _Round(heights, 1e-3 if hurried else _QUICK_SECONDS, 0, everything)
        self._perspective = Perspective()
        self._swept = self._learnt = -math.inf

    def learn(self, time: float, boxes: Floats, margins: Floats) -> None:
        if time - self._learnt >= _LESSON_SECONDS:
            self._learnt = time
            self._perspective.learn(boxes[margins > _LESSON_MARGIN])

    def tiles(self, time: float, changed: Array) -> list[Tile]:
        """What to scan now, given the cells that have just changed."""
        if time - self._swept >= _SWEEP_SECONDS:
            self._swept = time
            for wide in self._wide:
                wide.pending[:] = FULL
        work: dict[float, list[Tile]] = {}
        for each in (*self._wide, self._quick):
            np.maximum(each.pending, changed, out=each.pending)
            if each.is_due(time) and each.pending.any():
                cells = WantedCells(each.pending, self._pitch, self._window, _CHANGED * FULL)
                each.pending[:] = 0
                for height in each.heights:
                    if height not in work:
                        band = self._perspective.band(height) if each is self._quick else ANYWHERE
                        work[height] = cells.patches(self._pyramid[height], band)
        return [tile for level in work.values() for tile in level]
