"""The loop over sources: search, track, draw, save."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from detector.core.errors import DetectorError
from detector.media.addresses import VideoSource
from detector.media.frames import DEFAULT_RATE
from detector.output.preview import Preview, PreviewClosed
from detector.output.results import Result, ResultsFile, open_results
from detector.pipeline.job import Job, Summary
from detector.pipeline.marking import Film, Marker
from detector.pipeline.planning import Part, output_folder, plan
from detector.pipeline.search import PictureTask, Search, Shot, search_pictures, search_video
from detector.pipeline.sources import find_sources
from detector.pipeline.workers import serial_opencv, uninterrupted

if TYPE_CHECKING:
    from detector.output.tracking import Tracker

Event = Result | Summary | DetectorError


def run(
    search: Search, sources: Iterable[VideoSource], job: Job | None = None
) -> Generator[Event, None, None]:
    """Yield a result for each picture and searched frame, and a summary after each video.

    A source that fails yields its error, and the rest go on. A job that cannot be done raises
    before any work. However the loop ends, the files hold what was done until then.
    """
    job = job or Job()
    search(np.zeros((1, 1, 3), np.uint8), 1)  # a bad setting fails once, not for every picture
    found, problems = find_sources(sources, skip=output_folder(job))
    yield from problems
    if not found:
        return
    parts = plan(found, job)
    with serial_opencv(), suppress(PreviewClosed), ExitStack() as stack:
        results = open_results(job.results) if job.results else None
        if results:
            stack.callback(uninterrupted()(results.close))
        preview = stack.enter_context(closing(Preview())) if job.show else None
        runner = _Runner(search, job, results, preview)
        for part in parts:
            try:
                is_video = part.sources[0].kind != "picture"
                yield from runner.video(part) if is_video else runner.pictures(part)
            except DetectorError as error:
                yield error


@dataclass(frozen=True)
class _Runner:
    search: Search
    job: Job
    results: ResultsFile | None
    preview: Preview | None

    def video(self, part: Part) -> Iterator[Event]:
        from tqdm import tqdm

        from detector.media.video import read_video

        job, address = self.job, part.sources[0].address
        with read_video(address, threads=job.threads, timeout=job.timeout) as video:
            search, tracker = self._tracking(video.rate)
            film = Film(part.film, job.threads, video, address) if part.film else None
            marker = Marker(film, self.preview, tracker, paced=not video.live)
            summary = Summary(video.name)
            shots = search_video(search, video, job.stride, job.threads)
            bar = tqdm(shots, "Detecting", video.length, leave=False, disable=None, unit=" frames")
            try:
                with closing(shots), bar:
                    yield from self._deliver(bar, tracker, marker, summary)
            except (DetectorError, KeyboardInterrupt, PreviewClosed):
                # These are the usual ends of a live source, and its counts are still wanted.
                if summary.frames:
                    yield replace(summary, dropped=video.dropped if video.live else None)
                raise
            yield summary

    def pictures(self, part: Part) -> Iterator[Event]:
        search, tracker = self._tracking(DEFAULT_RATE)
        film = Film(part.film, self.job.threads) if part.film else None
        marker = Marker(film, self.preview, tracker, paced=True)
        summary = Summary(str(Path(part.sources[0].address).parent))
        shots = search_pictures(search, list(self._pictures_of(part)), self.job.threads)
        with closing(shots):
            yield from self._deliver(shots, tracker, marker, summary)
        if part.is_sequence:
            yield summary

    def _pictures_of(self, part: Part) -> Iterator[PictureTask]:
        strided = part.is_sequence and self.job.stride > 1
        needs_order = part.film or self.preview or (part.targets and (self.job.track or strided))
        for number, source in enumerate(part.sources):
            target = None if part.film else part.targets.get(source)
            frame = number if part.is_sequence else 0
            yield PictureTask(
                source.address,
                Path(source.address).absolute(),
                target.absolute() if target else None,
                frame,
                time=frame / DEFAULT_RATE if part.is_sequence else None,
                searched=frame % self.job.stride == 0,
                finish=not needs_order,
            )

    def _tracking(self, rate: float) -> tuple[Search, "Tracker | None"]:
        if not self.job.track:
            return self.search, None
        from detector.output.tracking import Tracker

        tracker = Tracker(self.search.model, rate / self.job.stride, self.search.threshold)
        return replace(self.search, threshold=tracker.floor), tracker

    def _deliver(
        self,
        shots: Iterable[Shot | DetectorError],
        tracker: "Tracker | None",
        marker: Marker,
        summary: Summary,
    ) -> Iterator[Event]:
        with marker:
            for shot in shots:
                if isinstance(shot, DetectorError):
                    yield shot
                    continue
                result = shot.result
                if result and tracker:
                    result = replace(result, found=tracker.update(result.found, shot.time or 0))
                    summary.passed = tracker.count
                with uninterrupted():
                    marker.save(replace(shot, result=result))
                    if result and self.results:
                        self.results.write(result)
                    summary.frames += 1
                    summary.detections += len(result.found) if result else 0
                if result:
                    yield result
                marker.show()
