"""`detector detect`."""

import logging
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from detector.cli.console import say
from detector.cli.options import Repeatable, Switch
from detector.core.errors import DetectorError
from detector.core.files import refuse_input

if TYPE_CHECKING:
    from detector.datasets import Dataset
    from detector.results import Result

log = logging.getLogger(__name__)


def detect(
    *sources: Annotated[str, Parameter(name="SOURCE")],
    model: str = "default",
    threshold: float | None = None,
    probability: float | None = None,
    min_height: float | None = None,
    max_height: float | None = None,
    ignore: Repeatable = None,
    output: Annotated[str | None, Parameter(alias="-o")] = None,
    results: str | None = None,
    dataset: str | None = None,
    overwrite: Switch = False,
    json: Switch = False,
    track: Switch = False,
    stride: int = 1,
    fps: float | None = None,
    show: Switch = False,
    threads: int | None = None,
    timeout: float = 10,
    scheduler: str | None = None,
) -> None:
    """Find people in pictures, videos, streams and cameras.

    Parameters
    ----------
    sources
        Files, folders, globs, RTSP or HTTP addresses, or a camera's number.
    model
        A bundled model's name, or a model file.
    threshold
        The lowest SVM margin to report. Lower finds more people and more false alarms.
    probability
        The threshold as a probability, such as 0.9 for the 90% that pictures show.
    min_height
        The shortest person to look for, in pixels. Higher is faster.
    max_height
        The tallest person to look for, in pixels.
    ignore
        A polygon, as X,Y,X,Y,X,Y in pixels. Whoever stands in it is left out. Can be repeated.
    output
        A picture, a video (.mp4) or a folder, for copies with the people marked.
    results
        A file for the boxes: .jsonl, .csv, .json (COCO) or .txt (MOT).
    dataset
        COCO or MOT labels, whose ids the results then have, for other tools to score them.
        Without a source, its own images are searched.
    overwrite
        Replace files that this command did not write.
    json
        Print one line of JSON for each picture or frame.
    track
        Give each person an id and a trail, and count those who pass.
    stride
        Search only every Nth frame.
    fps
        Frames per second, for a folder of frames or a recording that states the wrong rate.
    show
        Open a preview window. Q closes it.
    threads
        How many cores to use. The default is all.
    timeout
        Seconds to wait for a stream to answer, or to come back after a break.
    scheduler
        The address of a Dask scheduler to share batches of pictures with.
    """
    from detector.core.parallel import cluster
    from detector.model import Detector
    from detector.pipeline import Job, Search, Summary, run
    from detector.pipeline.search import ignoring

    labels = _labels(dataset, everything=bool(sources)) if dataset else None
    if labels and not sources:
        sources = tuple(str(sample.path) for sample in labels.samples)
    if not sources:
        raise DetectorError("name a picture, video, folder, stream or camera to search")
    job = Job(
        output=output,
        results=results,
        dataset=labels,
        overwrite=overwrite,
        track=track,
        stride=stride,
        fps=fps,
        show=show,
        threads=threads,
        timeout=timeout,
    )
    detector = Detector.load(model)
    threshold = detector.threshold_for(threshold, probability)
    search = Search(detector, threshold, min_height, max_height, ignoring(ignore or ()))
    if results:
        refuse_input(results, filter(None, [model, dataset]))
    failed = False
    with cluster(scheduler), closing(run(search, sources, job)) as events:
        for event in events:
            if isinstance(event, DetectorError):
                log.error("error: %s", event)
                failed = True
            elif isinstance(event, Summary):
                (log.info if json else say)(str(event))
            elif json:
                say(event.to_json())
            elif event.time is None:
                say(_describe(event))
    if failed:
        raise SystemExit(1)


def _labels(path: str, *, everything: bool) -> "Dataset":
    from detector.datasets import load_dataset

    dataset = load_dataset(path)
    return dataset if everything else dataset.for_evaluation()


def _describe(result: "Result") -> str:
    from detector.pipeline.events import counted

    lines = [f"{result.source}: {counted(len(result.detections), 'person', 'people')}"]
    for person in result.people():
        box = " ".join(f"{edge:5.0f}" for edge in person["box"])
        lines.append(f"  box {box}  score {person['score']:5.2f}  {person['probability']:4.0%}")
    return "\n".join(lines)
