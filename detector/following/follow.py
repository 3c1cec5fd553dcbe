"""The loop: look at some frames, link what is seen, and report every frame a little later."""

import math
from collections import deque
from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING

from detector.core.detections import Detections
from detector.following.lookout import Lookout
from detector.media.frames import Frame
from detector.model import Detector
from detector.output.tracking import Tracker

if TYPE_CHECKING:
    from detector.search.ignoring import Ignored

_LOOK_SECONDS = 0.075
"""The least time between looks. People move so smoothly that more would add nothing."""
_LONGEST_SKIP = 0.3
"""A recording has every other frame passed over, unless that puts looks further apart."""
_RECORDED_DELAY, _LIVE_DELAY = 5.0, 0.5
"""How long a frame's result may wait for later frames, in seconds."""
_MOST_WAITING = 400 * 10**6
"""Pixels. Above 1080p at 40 frames a second, this shortens the delay."""


def follow(
    model: Detector,
    frames: Iterable[Frame],
    *,
    threshold: float | None = None,
    heights: tuple[float | None, float | None] = (None, None),
    ignored: "Ignored | None" = None,
    stride: int = 1,
    live: bool = False,
    keep_pixels: bool = False,
    threads: int | None = None,
) -> Generator[tuple[Frame, Detections | None], None, None]:
    """Each frame with its people, or with None if the stride passes over it.

    The frames come back black, unless `keep_pixels`.
    """
    tracker = Tracker(model, threshold=threshold)
    lookout = Lookout(model, tracker, heights, threads, ignored)
    delay = _LIVE_DELAY if live else _RECORDED_DELAY
    waiting: deque[tuple[Frame, bool]] = deque()
    looked = before = -math.inf
    passed_over = None

    def oldest() -> tuple[Frame, Detections | None]:
        frame, wanted = waiting.popleft()
        people = tracker.people_at(frame.time) if wanted else None
        if ignored and people:  # a gap may have been filled across it
            people = people[~ignored.holds(people.xyxy, frame.size)]
        return frame, people

    for number, frame in enumerate(frames):
        if wanted := number % stride == 0:
            passed_over = frame
            since = frame.time - looked
            if since >= (_LONGEST_SKIP / 2 if before == looked and not live else _LOOK_SECONDS):
                lookout.look(frame)
                looked, passed_over = frame.time, None
        waiting.append((frame.lean(pixels=keep_pixels), wanted))
        # A slow camera's next frame would come too late to wait for.
        due, before = frame.time + (frame.time - before if number else 0) - delay, frame.time
        most = _MOST_WAITING / math.prod(frame.size)
        while waiting and (waiting[0][0].time <= due or len(waiting) > most):
            if waiting[0][1] and waiting[0][0].time > looked:
                break
            yield oldest()
    if passed_over:
        lookout.look(passed_over)
    tracker.finish()
    while waiting:
        yield oldest()
