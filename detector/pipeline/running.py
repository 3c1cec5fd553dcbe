"""A whole run: its sources, shared out into lanes, and the file that their results go to."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import TYPE_CHECKING

from detector.core.parallel import Stop, Turns, cores, merged
from detector.media.addresses import VideoSource
from detector.pipeline.audience import Audience, Onlookers
from detector.pipeline.events import Update
from detector.pipeline.job import Job
from detector.pipeline.lane import Lane
from detector.pipeline.numbering import image_ids
from detector.pipeline.planning import Part, output_folder, plan
from detector.pipeline.reel import Reel
from detector.pipeline.search import Search
from detector.pipeline.sources import Source, find_sources
from detector.pipeline.stills import search_stills
from detector.pipeline.streams import Streams
from detector.pipeline.watching import watch
from detector.results import Result, Writer, open_results

if TYPE_CHECKING:
    from detector.output.preview import Preview


def run(
    search: Search,
    sources: Iterable[VideoSource],
    job: Job | None = None,
    audience: Audience | None = None,
) -> Generator[Update, None, None]:
    """Yield a result for each picture and searched frame, and a summary after each video.

    Each source's events come in order, and those of cameras are interleaved. A source that fails
    yields its error, and the rest go on. A job that cannot be done raises before any work. However
    the loop ends, the files hold what was done until then.
    """
    job = job or Job()
    search.check()
    found, problems = find_sources(sources, skip=output_folder(job))
    yield from problems
    with ExitStack() as stack:
        streams = stack.enter_context(closing(Streams(found, job)))
        live, failed = streams.any_live(), streams.failures()
        yield from failed.values()
        if not (found := [source for source in found if source.address not in failed]):
            return
        found = [
            replace(s, is_snapshot=True) if streams.is_snapshot(s.address) else s for s in found
        ]
        queues = _queues(planned := plan(found, job, streams.names, live=live))
        onlookers = audience.begin(planned, live=live) if audience else None
        results = _open_results(job, found, live)
        if results:
            stack.callback(results.close)
        stop = Stop()
        threads, turns = _share(job.threads, len(queues))
        lanes = []
        for parts in queues:
            title = streams.names.get(parts[0].sources[0].address, "detector")
            preview = stack.enter_context(closing(_preview(title, stop))) if job.show else None
            lane = Lane(search, job, stop, threads, turns, preview, onlookers, quiet=bool(turns))
            lanes.append(_saved(_events(parts, lane, streams), results))
        yield from merged(lanes, stop)


def run_part(search: Search, part: Part, job: Job, onlookers: Onlookers) -> Iterator[Update]:
    """One recording of a plan, on the caller's thread, which may be on another machine."""
    lane = Lane(search, job, Stop(), job.threads, None, None, onlookers, quiet=True)
    return _events([part], lane, Streams(part.sources, job))


def _open_results(job: Job, sources: list[Source], live: bool) -> Writer[Result] | None:
    if not job.results:
        return None
    ids, category = image_ids(sources, job)
    inputs = (source.address for source in sources if source.kind != "stream")
    return open_results(
        job.results, inputs, live=live, overwrite=job.overwrite, ids=ids, category=category
    )


def _queues(parts: list[Part]) -> list[list[Part]]:
    """What may be a camera cannot wait. All the rest take their turn."""
    rest = [part for part in parts if not part.is_camera]
    return [[part] for part in parts if part.is_camera] + ([rest] if rest else [])


def _share(threads: int | None, lanes: int) -> tuple[int | None, Turns | None]:
    if lanes == 1:
        return threads, None
    threads = threads or cores()
    return max(1, threads // lanes), Turns(threads)


def _preview(title: str, stop: Stop) -> "Preview":
    from detector.output.preview import Preview

    preview = Preview(title)
    stop.also(preview.dismiss)
    return preview


def _events(parts: list[Part], lane: Lane, streams: Streams) -> Generator[Update, None, None]:
    for part in parts:
        if lane.stop:
            return
        first = part.sources[0]
        if first.kind == "picture" and not part.is_sequence:
            yield from search_stills(part, lane)
            continue
        try:
            if first.kind == "picture":
                addresses = [source.address for source in part.sources]
                yield from watch(Reel(addresses, lane.threads or cores(), lane.job.fps), part, lane)
            elif video := streams.open(first.address, lane.stop, lane.threads):
                with video:
                    if video.live:
                        lane.stop.also(video.interrupt)
                    yield from watch(video, part, lane)
        except Exception as error:
            yield streams.failure(first.address, error)


def _saved(
    events: Generator[Update, None, None], results: Writer[Result] | None
) -> Iterator[Update]:
    """A failure here is no source's own, and ends the run."""
    with closing(events):
        for event in events:
            if results and isinstance(event, Result):
                results.write(event)
            yield event
