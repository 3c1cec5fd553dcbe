"""Counts over time."""

import math
import time

from detector.counting.counts import Counts
from detector.counting.scene import Scene
from detector.counting.tally import Step

_LENGTHS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 24 * 3600)
"""Each divides the next, so that shorter intervals merge into longer ones."""
_MOST_BARS = 60
_GRACE_SECONDS = 2.0
"""In which a slow camera may still end an interval by itself."""


class Intervals:
    """Cuts time at the multiples of `every`. A live source's are those of the local clock."""

    def __init__(self, source: str, scene: Scene, every: float, *, live: bool) -> None:
        self.every = every
        self.current: Counts | None = None
        self._source, self._scene, self._live = source, scene, live
        self._start = 0.0

    def add(self, step: Step, moment: float) -> Counts | None:
        """The interval that this frame ends, if any."""
        ended, start = None, self.start_of(moment)
        if self.current and start != self._start:
            ended = self.current
            if start > self._start:
                ended.end = self._start + self.every
        if ended or not self.current:
            first = start if ended else moment
            self.current = Counts(self._source, self._scene, first, live=self._live)
        self._start = start
        self.current.add(step)
        shown = 0 if self._live else step.seconds
        self.current.end = min(max(self.current.end, moment + shown), start + self.every)
        return ended

    def overdue(self, now: float) -> Counts | None:
        """End the interval without a frame, if its time is well past."""
        if not self.current or now < self._start + self.every + _GRACE_SECONDS:
            return None
        ended, self.current = self.current, None
        ended.end = self._start + self.every
        return ended

    def start_of(self, moment: float) -> float:
        if self.every == math.inf:
            return 0
        offset = time.localtime(moment).tm_gmtoff if self._live else 0
        return math.floor((moment + offset) / self.every + 1e-9) * self.every - offset


class Timeline(Intervals):
    """All the intervals, which grow longer so as to stay few."""

    def __init__(self, source: str, scene: Scene, *, live: bool) -> None:
        super().__init__(source, scene, _LENGTHS[0], live=live)
        self.bars: list[Counts] = []

    def add(self, step: Step, moment: float) -> None:
        super().add(step, moment)
        if self.current and (not self.bars or self.current is not self.bars[-1]):
            self.bars.append(self.current)
            while max(len(self.bars), (moment - self.bars[0].start) / self.every) > _MOST_BARS:
                self._coarsen()

    def _coarsen(self) -> None:
        self.every = next((one for one in _LENGTHS if one > self.every), 2 * self.every)
        bars, self.bars = self.bars, self.bars[:1]
        for bar in bars[1:]:
            if self.start_of(bar.start) == self.start_of(self.bars[-1].start):
                self.bars[-1].merge(bar)
            else:
                self.bars.append(bar)
        self.current, self._start = self.bars[-1], self.start_of(self.bars[-1].start)
