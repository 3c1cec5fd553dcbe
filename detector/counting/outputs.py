"""The files of a count: checking them before any work, and keeping them up to date."""

import math
import threading
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from detector.core.errors import DetectorError
from detector.core.files import PathLike, Seal, check_name, check_writable, holds_data
from detector.counting.clerk import Brief, Clerk, Outcome, Record
from detector.counting.counts import Counts
from detector.counting.events import Event
from detector.counting.logs import EventLog, IntervalLog
from detector.counting.scene import Scene
from detector.counting.snapshots import check_folder, earlier_snapshots
from detector.media.addresses import distinct_names
from detector.pipeline import Job
from detector.pipeline.audience import Onlookers
from detector.pipeline.planning import Part, names_in
from detector.pipeline.sources import Source
from detector.results.formats import beside

if TYPE_CHECKING:
    from detector.media.video import Video
    from detector.pipeline.reel import Reel

_SUFFIXES = {"results": (".csv",), "events": (".jsonl", ".ndjson"), "report": (".html", ".htm")}
_MOST_ILLUSTRATED = 24
"""Later sources get only their row on the page, which must stay small enough to send."""


@dataclass(frozen=True, kw_only=True)
class Outputs:
    results: PathLike | None = None
    every: float | None = None
    """Seconds to a row of results. By default a whole recording, or a minute of a live source."""
    events: PathLike | None = None
    snapshots: PathLike | None = None
    report: PathLike | None = None
    on_event: Callable[[Event], object] | None = None

    def __post_init__(self) -> None:
        if self.every is not None and not 0 < self.every < math.inf:
            raise DetectorError(f"every must be above 0 seconds, not {self.every:g}")
        for name, suffixes in _SUFFIXES.items():
            if (path := getattr(self, name)) is not None:
                check_name(path)
                if Path(path).suffix.lower() not in suffixes:
                    raise DetectorError(f"{path}: the {name} file's name must end in {suffixes[0]}")
        if self.snapshots is not None:
            check_name(self.snapshots)
            check_folder(Path(self.snapshots))


class Office:
    """An `Audience`. It briefs a clerk for each video and files their records, from any thread."""

    def __init__(self, outputs: Outputs, scenes: Mapping[str, Scene], job: Job) -> None:
        self.finished: deque[Counts] = deque()
        self.briefs: dict[Source, Brief] = {}
        """By each part's first source."""
        self._outputs, self._scenes, self._job = outputs, scenes, job
        self._rows: IntervalLog | None = None
        self._events: EventLog | None = None
        self._page: Path | None = None
        self._outcomes: dict[str, Outcome] = {}
        self._live, self._lock = False, threading.Lock()

    def begin(self, parts: list[Part], *, live: bool) -> Onlookers:
        outputs, overwrite, self._live = self._outputs, self._job.overwrite, live
        inputs = [one.address for part in parts for one in part.sources if one.kind != "stream"]
        if outputs.results:
            scenes = list(dict.fromkeys(self._scenes.values()))
            self._rows = IntervalLog(Path(outputs.results), scenes, live=live)
            self._rows.check(inputs, overwrite)
        if outputs.events:
            self._events = EventLog(Path(outputs.events), live=live)
            self._events.check(inputs, overwrite)
        if outputs.report:
            page = Path(outputs.report)
            self._page = beside(page) if live and holds_data(page) else page
            check_writable(self._page, inputs, is_ours=Seal.COUNTS.is_on, overwrite=overwrite)
        stems = _stems(Path(outputs.snapshots), parts) if outputs.snapshots else {}
        earlier = earlier_snapshots(stems.values(), inputs, overwrite) if stems else {}
        for number, first in enumerate(part.sources[0] for part in parts):
            illustrated = bool(self._page) and number < _MOST_ILLUSTRATED
            snapshots = (stems[first], earlier[stems[first]]) if stems else (None, [])
            self.briefs[first] = Brief(
                self._scenes[first.address],
                outputs.every,
                self._job.stride,
                illustrated,
                *snapshots,
            )
        return self._clerk

    def file(self, record: Record) -> None:
        if self._events:  # a run in which nothing happens leaves an empty file
            self._events.write([record] if isinstance(record, Event) else [])
        if isinstance(record, Event) and self._outputs.on_event:
            self._outputs.on_event(record)
        elif isinstance(record, Counts) and self._rows:
            self._rows.write(record)
        elif isinstance(record, Outcome):
            if record.final:
                self.finished.append(record.counts)
            if self._page:
                with self._lock:
                    self._outcomes[record.counts.source] = record
                    if self._live:
                        self._write_page()

    def close(self) -> None:
        for log in (self._rows, self._events):
            if log:
                log.close()
        if self._outcomes and not self._live:
            self._write_page()

    def _clerk(self, part: Part, footage: "Video | Reel") -> Clerk:
        if part.sources[0].is_snapshot:
            raise DetectorError("is one picture, and counting needs video")
        return Clerk(self.briefs[part.sources[0]], footage, self.file)

    def _write_page(self) -> None:
        from detector.counting.page import write_report

        assert self._page
        seal = Seal.LIVE if self._live else Seal.COUNTS
        write_report(self._page, list(self._outcomes.values()), seal)


def name_of(part: Part) -> str:
    """A run of frames goes by its folder."""
    first = part.sources[0]
    return str(Path(first.address).parent) if first.kind == "picture" else first.address


def _stems(folder: Path, parts: list[Part]) -> dict[Source, Path]:
    """Named as marked videos are."""
    videos = {}
    for part in parts:
        first = part.sources[0]
        as_video = Source(f"{Path(name_of(part)).resolve()}.mp4", "video")
        videos[first] = as_video if first.kind == "picture" else first
    streams = distinct_names(one.address for one in videos.values() if one.kind == "stream")
    names = names_in(folder.absolute(), list(videos.values()), streams)
    return {first: names[video].with_suffix("") for first, video in videos.items()}
