"""Counting one video as the pipeline runs it."""

import math
import time
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from detector.core.arrays import Pixels
from detector.core.errors import DetectorError
from detector.counting.backdrop import Backdrop
from detector.counting.counts import Counts
from detector.counting.events import Event
from detector.counting.heat import Heat
from detector.counting.intervals import Intervals, Timeline
from detector.counting.scene import Scene
from detector.counting.snapshots import Snapshots
from detector.counting.tally import Step, Tally
from detector.media.frames import Frame
from detector.results import Result

if TYPE_CHECKING:
    from detector.media.video import Video
    from detector.pipeline.reel import Reel

_LIVE_EVERY = 60.0


@dataclass(frozen=True)
class Brief:
    """What is wanted of one video. It can be sent to another machine."""

    scene: Scene
    every: float | None
    stride: int
    illustrated: bool
    """For the page."""
    snapshots: Path | None = None
    earlier_snapshots: Sequence[Path] = ()
    name: str | None = None
    """In place of the video's own."""


@dataclass(frozen=True)
class Outcome:
    """A video's totals. A live source also gives them at the end of each interval."""

    counts: Counts
    final: bool
    timeline: Timeline | None = None
    heat_map: bytes | None = None


Record = Event | Counts | Outcome
"""`Counts` are an interval's."""


class Clerk:
    """An `Onlooker`, which gives each record to `file` as soon as it is known."""

    def __init__(
        self, brief: Brief, footage: "Video | Reel", file: Callable[[Record], None]
    ) -> None:
        name, scene, live = brief.name or footage.name, brief.scene, footage.live
        self.ignore, self.needs_pixels = scene.ignored, bool(brief.snapshots)
        self._scene, self._file = scene, file
        self._tally = Tally(name, scene, brief.stride / footage.rate)
        self._counts = Counts(name, scene, live=live)
        every = brief.every or (_LIVE_EVERY if live else math.inf)
        self._intervals = Intervals(name, scene, every, live=live)
        self._timeline = Timeline(name, scene, live=live) if brief.illustrated else None
        self._backdrop, self._heat = Backdrop(), Heat()
        self._snapshots = None
        if brief.snapshots:
            self._snapshots = Snapshots(brief.snapshots, brief.earlier_snapshots, live=live)
        self._moment: float | None = None
        self._written_until = -math.inf
        """The tracker holds a few frames back through an outage, and they miss their own row."""
        self._last_arrival = 0.0

    def glance(self, frame: Frame) -> None:
        if (first := self._backdrop.frame) is None:
            self._scene.check_fits(frame.size)
        elif self._scene and frame.size != first.size:
            sizes = "from {}x{} to {}x{}".format(*first.size, *frame.size)
            raise DetectorError(f"the picture changed {sizes}, so the shapes no longer fit it")
        self._backdrop.offer(frame)
        self._last_arrival = frame.clock or 0.0

    def see(self, frame: Frame, result: Result) -> None:
        moment = frame.time if frame.clock is None else frame.clock
        if moment < self._written_until:
            moment = max(self._written_until, self._last_arrival)
        if self._moment is None:
            self._counts.start = moment
        self._moment = moment
        step = self._tally.update(result)
        if self._snapshots:
            self._snapshots.add(frame, result.detections)
        if self._timeline:
            self._heat.add(result, step.seconds)
        self._record(step, moment)

    def wait(self) -> None:
        if ended := self._intervals.overdue(time.time()):
            self._written_until = self._moment = ended.end
            self._file(ended)
            if self._timeline:
                self._file(self._outcome(final=False))

    def draw(self, marked: Pixels) -> None:
        from detector.counting.overlay import draw_scene

        draw_scene(marked, self._scene, self._counts)

    def close(self) -> None:
        if self._moment is not None:
            self._record(self._tally.finish(), self._moment)
            assert self._intervals.current
            self._file(self._intervals.current)
            self._file(self._outcome(final=True))

    def _record(self, step: Step, moment: float) -> None:
        self._counts.add(step)
        if self._timeline:
            self._timeline.add(step, moment)
        if ended := self._intervals.add(step, moment):
            self._file(ended)
        assert self._intervals.current
        self._counts.end = self._intervals.current.end
        for event in step.events:
            if self._snapshots and event.event == "leave":
                event = replace(event, snapshot=str(self._snapshots.save(event.id)))
            self._file(event)
        if ended and self._timeline and self._counts.live:
            self._file(self._outcome(final=False))

    def _outcome(self, *, final: bool) -> Outcome:
        assert self._backdrop.frame
        if not self._timeline:
            return Outcome(self._counts, final)
        heat_map = self._heat.jpeg(self._backdrop.frame.image, self._scene)
        # Another camera's thread may write the page while this one counts on.
        return Outcome(deepcopy(self._counts), final, deepcopy(self._timeline), heat_map)
