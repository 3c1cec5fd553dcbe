"""`track`: the people of one video, frame by frame."""

from collections.abc import Generator, Iterable
from contextlib import closing
from typing import TYPE_CHECKING

from detector.core.errors import DetectorError
from detector.core.files import PathLike
from detector.media.addresses import VideoSource
from detector.model import Detector
from detector.pipeline.job import Job
from detector.pipeline.running import run
from detector.pipeline.search import Search, ignoring
from detector.results import Result

if TYPE_CHECKING:
    from detector.core.shapes import Points


def track(
    source: VideoSource,
    model: Detector | PathLike = "default",
    *,
    threshold: float | None = None,
    probability: float | None = None,
    min_height: float | None = None,
    max_height: float | None = None,
    ignore: "Iterable[Points]" = (),
    stride: int = 1,
    fps: float | None = None,
    threads: int | None = None,
    timeout: float = 10,
) -> Generator[Result, None, None]:
    """Follow the people in a video, a folder of frames, a stream or a camera.

    Yields a result for each frame, in order, whose detections have `ids` and `hidden`. The options
    are those of `detector detect --track`. A fault raises DetectorError after the results so far.
    """
    model = model if isinstance(model, Detector) else Detector.load(model)
    threshold = model.threshold_for(threshold, probability)
    search = Search(model, threshold, min_height, max_height, ignoring(ignore))
    job = Job(track=True, stride=stride, fps=fps, threads=threads, timeout=timeout)
    problems = []
    with closing(run(search, [source], job)) as events:
        for event in events:
            if isinstance(event, Result):
                yield event
            elif isinstance(event, DetectorError):
                problems.append(event)
    if problems:
        raise problems[0]
