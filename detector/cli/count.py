"""`detector count`."""

import logging
from contextlib import closing
from functools import partial
from itertools import cycle
from typing import Annotated

from cyclopts import Parameter

from detector.cli.console import say
from detector.cli.options import Repeatable, Switch
from detector.core.errors import DetectorError

log = logging.getLogger(__name__)


def count(
    *sources: Annotated[str, Parameter(name="SOURCE")],
    line: Repeatable = None,
    zone: Repeatable = None,
    ignore: Repeatable = None,
    scene: Repeatable = None,
    grid: str | None = None,
    json: Switch = False,
    results: str | None = None,
    every: float | None = None,
    events: str | None = None,
    snapshots: str | None = None,
    report: str | None = None,
    output: Annotated[str | None, Parameter(alias="-o")] = None,
    overwrite: Switch = False,
    model: str = "default",
    threshold: float | None = None,
    probability: float | None = None,
    min_height: float | None = None,
    max_height: float | None = None,
    stride: int = 1,
    fps: float | None = None,
    show: Switch = False,
    threads: int | None = None,
    timeout: float = 10,
    scheduler: str | None = None,
) -> None:
    """Count how many people passed, which way, and how long they stayed.

    Parameters
    ----------
    sources
        Videos, folders of videos or of frames, RTSP or HTTP addresses, or a camera's number.
    line
        NAME=X0,Y0,X1,Y1 in pixels. If drawn downwards, "in" is left to right. Can be repeated.
    zone
        NAME=X,Y,X,Y,X,Y and so on, a polygon. Can be repeated.
    ignore
        A polygon, as X,Y,X,Y,X,Y. Whoever stands in it is left out. Can be repeated.
    scene
        A TOML file of lines, zones and ignored areas. Give one, or one for each source in turn.
    grid
        Only save this picture: a frame with its coordinates and the shapes.
    json
        Print one line of JSON for each source.
    results
        A .csv file, with a row for each interval.
    every
        The seconds in an interval. The default is a whole recording, or 60 for a camera.
    events
        A .jsonl file, with a line as each person appears, crosses, enters, exits or leaves.
    snapshots
        A folder for the best picture of each person.
    report
        An .html page with the totals, counts over time and a heat map.
    output
        A video (.mp4) or a folder, for copies with the shapes and running totals.
    overwrite
        Replace files that this command did not write.
    model
        A bundled model's name, or a model file.
    threshold
        The lowest SVM margin that starts a track. Lower finds more people and more false alarms.
    probability
        The threshold as a probability, such as 0.9 for the 90% that pictures show.
    min_height
        The shortest person to look for, in pixels. Higher is faster.
    max_height
        The tallest person to look for, in pixels.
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
        The address of a Dask scheduler to share recordings with.
    """
    from detector.core.parallel import cluster
    from detector.counting import Outputs, Scene, count_each
    from detector.counting.tables import describe
    from detector.model import Detector
    from detector.pipeline import Job, Search

    if not sources:
        raise DetectorError("name a video, folder, stream or camera to count in")
    lines, zones = _named("--line", line or []), _named("--zone", zone or [])
    scene_of = partial(Scene, lines, zones, ignore or ())
    scenes = [scene_of(file) for file in scene or ()] or [scene_of()]
    if len(scenes) not in (1, len(sources)):
        raise DetectorError("give one --scene, or as many as there are sources")
    if grid is not None:
        from detector.counting.grid import write_grid

        if len(sources) > 1:
            raise DetectorError("--grid shows one source at a time")
        size = write_grid(grid, sources[0], scenes[0], overwrite=overwrite, timeout=timeout)
        log.info("Wrote %s, which is %dx%d. Nothing was counted.", grid, *size)
        scenes[0].check_fits(size)
        return
    outputs = Outputs(
        results=results, every=every, events=events, snapshots=snapshots, report=report
    )
    job = Job(
        output=output,
        overwrite=overwrite,
        stride=stride,
        fps=fps,
        show=show,
        threads=threads,
        timeout=timeout,
    )
    detector = Detector.load(model)
    threshold = detector.threshold_for(threshold, probability)
    search = Search(detector, threshold, min_height, max_height)
    counting = count_each(search, zip(sources, cycle(scenes)), job, outputs)
    counted, failed = [], False
    try:
        with cluster(scheduler), closing(counting):
            for outcome in counting:
                if isinstance(outcome, DetectorError):
                    log.error("error: %s", outcome)
                    failed = True
                elif json:
                    say(outcome.to_json())
                else:
                    counted.append(outcome)
    finally:
        if counted:
            say(describe(counted))
    if failed:
        raise SystemExit(1)


def _named(option: str, values: list[str]) -> list[tuple[str, str]]:
    pairs = [value.rpartition("=") for value in values]
    for name, _, points in pairs:
        if not name.strip():
            raise DetectorError(f"{option} needs a name before its points, as in door={points}")
    return [(name.strip(), points) for name, _, points in pairs]
