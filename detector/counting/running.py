"""`count`, and the run over several sources that is behind it."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.files import PathLike
from detector.core.parallel import on_cluster
from detector.core.shapes import Points
from detector.counting.archive import count_archive
from detector.counting.counts import Counts
from detector.counting.events import Event
from detector.counting.outputs import Office, Outputs
from detector.counting.scene import Named, Scene
from detector.media.addresses import VideoSource, public_name
from detector.model import Detector
from detector.pipeline import Job, Search, run
from detector.pipeline.planning import output_folder, plan
from detector.pipeline.sources import Source, find_sources


def count(
    source: VideoSource,
    model: Detector | PathLike = "default",
    *,
    lines: Named = (),
    zones: Named = (),
    ignore: Iterable[Points] = (),
    scene: PathLike | None = None,
    results: PathLike | None = None,
    every: float | None = None,
    events: PathLike | None = None,
    on_event: Callable[[Event], object] | None = None,
    snapshots: PathLike | None = None,
    report: PathLike | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    threshold: float | None = None,
    probability: float | None = None,
    min_height: float | None = None,
    max_height: float | None = None,
    stride: int = 1,
    fps: float | None = None,
    threads: int | None = None,
    timeout: float = 10,
) -> Counts:
    """Count the people in a video or camera, with the options of `detector count`.

    Several recordings give their total, with each in `recordings`. A source's fault raises
    DetectorError once the rest are done and the files are written.
    """
    shapes = Scene(lines, zones, ignore, scene)
    outputs = Outputs(
        results=results,
        every=every,
        events=events,
        snapshots=snapshots,
        report=report,
        on_event=on_event,
    )
    job = Job(
        output=output, overwrite=overwrite, stride=stride, fps=fps, threads=threads, timeout=timeout
    )
    model = model if isinstance(model, Detector) else Detector.load(model)
    threshold = model.threshold_for(threshold, probability)
    search = Search(model, threshold, min_height, max_height)
    counted = []
    for outcome in list(count_each(search, [(source, shapes)], job, outputs)):
        if isinstance(outcome, DetectorError):
            raise outcome
        counted.append(outcome)
    return counted[0] if len(counted) == 1 else Counts.total(public_name(source), counted)


def count_each(
    search: Search,
    sources: Iterable[tuple[VideoSource, Scene]],
    job: Job | None = None,
    outputs: Outputs | None = None,
) -> Generator[Counts | DetectorError, None, None]:
    """Yield each video's totals as it ends, and an error for each that fails.

    After Ctrl-C, the totals so far still come, and the files hold them.
    """
    job = replace(job or Job(), track=True)
    search.check()
    scenes, problems = _find_videos(sources, skip=output_folder(job))
    yield from problems
    by_address = {source.address: scene for source, scene in scenes.items()}
    with closing(Office(outputs or Outputs(), by_address, job)) as office:
        try:
            with closing(_work(search, list(scenes), job, office)) as happenings:
                for happening in happenings:
                    yield from _finished(office)
                    if isinstance(happening, DetectorError):
                        yield happening
        except KeyboardInterrupt:
            yield from _finished(office)
            raise


def _find_videos(
    sources: Iterable[tuple[VideoSource, Scene]], skip: Path | None
) -> tuple[dict[Source, Scene], list[DetectorError]]:
    """Pictures are a video's frames, unless they stand alone or, like thumbnails, among videos."""
    searched = [(given, scene, *find_sources([given], skip)) for given, scene in sources]
    folders = {one: Path(one.address).parent for _, _, found, _ in searched for one in found}
    kinds = Counter((folder, one.kind) for one, folder in folders.items())
    reels = {
        place for place, _ in kinds if kinds[place, "picture"] > 1 and not kinds[place, "video"]
    }
    scenes: dict[Source, Scene] = {}
    problems = []
    for given, scene, found, faults in searched:
        videos = [one for one in found if one.kind != "picture" or folders[one] in reels]
        problems += faults
        if found and not videos:
            problems.append(DetectorError(f"{given}: counting needs video, or a folder of frames"))
        for video in videos:
            if scenes.setdefault(video, scene) is not scene:
                raise DetectorError(f"{public_name(video.address)}: has two scenes")
    return scenes, problems


def _work(
    search: Search, sources: list[Source], job: Job, office: Office
) -> Generator[object, None, None]:
    if sources and not job.show and all(source.kind != "stream" for source in sources):
        parts = plan(sources, job, {}, live=False)
        if on_cluster() or (len(parts) > 1 and job.threads != 1):
            yield from count_archive(search, parts, job, office)
            return
    yield from run(search, [source.address for source in sources], job, office)


def _finished(office: Office) -> Iterator[Counts]:
    while office.finished:
        yield office.finished.popleft()
