"""The loop over one video, camera or run of frames: search, draw, report."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from detector.core.parallel import Stop, Turns, cores
from detector.media.frames import Frame
from detector.pipeline.events import Summary, Update, failure
from detector.pipeline.lane import Lane
from detector.pipeline.marking import Film, Marker, save_picture
from detector.pipeline.planning import Part
from detector.pipeline.reel import Reel
from detector.pipeline.search import search_frames
from detector.results import Result

if TYPE_CHECKING:
    from detector.media.video import Video


def watch(footage: "Video | Reel", part: Part, lane: Lane) -> Iterator[Update]:
    """The results, then the summary, and then the error if one ended it."""
    summary = Summary(footage.name)
    intake = _Intake(footage, lane.stop, lane.turns if footage.live else None)
    try:
        yield from _results(footage, intake, part, lane, summary)
    except Exception as error:
        intake.error = error
    if not isinstance(footage, Reel):
        summary.dropped = footage.dropped if footage.live else None
    if not part.sources[0].is_snapshot and (summary.frames or not intake.error):
        yield summary
    if intake.error:
        raise intake.error


def _results(
    footage: "Video | Reel", intake: "_Intake", part: Part, lane: Lane, summary: Summary
) -> Iterator[Update]:
    film = Film(part, footage, lane.threads, lane.job) if part.film else None
    marker = Marker(paced=not footage.live) if part.targets or lane.preview else None
    reel = footage if isinstance(footage, Reel) else None
    onlooker = lane.onlookers(part, footage) if lane.onlookers else None
    if onlooker and not isinstance(footage, Reel):
        footage.on_silence(onlooker.wait)
    frames = intake.frames(onlooker.glance if onlooker else None)
    seen = search_frames(
        replace(lane.search, ignore=onlooker.ignore) if onlooker else lane.search,
        lane.progress(frames, footage.length, " frames"),
        lane.job,
        live=footage.live,
        keep_pixels=bool(marker or (onlooker and onlooker.needs_pixels)),
        threads=lane.threads or cores(),
    )
    looking_on = closing(onlooker) if onlooker else nullcontext()
    with closing(frames), closing(seen), film or nullcontext(), looking_on:
        for frame, found in seen:
            source = part.sources[frame.index if reel else 0]
            name = source.address if reel else footage.name
            while reel and reel.problems:
                yield reel.problems.popleft()
            result = None
            if found is not None:
                time = None if source.is_snapshot else frame.time
                result = Result(name, frame.index, time, *frame.size, found, frame.clock)
                if onlooker:
                    onlooker.see(frame, result)
            if marker:
                marked = marker.draw(frame, found)
                if onlooker:
                    onlooker.draw(marked)
                if film:
                    film.write(marked, frame.time)
                elif target := part.targets.get(source):
                    try:
                        save_picture(target, marked)
                    except Exception as error:
                        yield failure(name, error)
                lane.show(marked, marker.gap)
            summary.add(found)
            if result:
                yield result
        if film:
            film.whole = not (intake.error or lane.stop)
    yield from reel.problems if reel else ()


class _Intake:
    """Frames that just end, whatever the reason, so that all that was begun is finished.

    With `turns`, the work on each frame waits for a core.
    """

    def __init__(self, frames: Iterable[Frame], stop: Stop, turns: Turns | None) -> None:
        self.error: Exception | None = None
        self._frames, self._stop, self._turns = frames, stop, turns

    def frames(self, glance: Callable[[Frame], None] | None) -> Generator[Frame, None, None]:
        try:
            for frame in self._frames:
                if self._stop:
                    return
                if glance:
                    glance(frame)
                with self._turns.take() if self._turns else nullcontext():
                    yield frame
        except Exception as error:
            self.error = error
