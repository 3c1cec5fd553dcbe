"""Pictures that have nothing to do with each other, so that any thread or machine may do each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path

from detector.core.arrays import Pixels
from detector.core.errors import DetectorError
from detector.core.parallel import cores, each, on_cluster, overlapped
from detector.media.images import read_image
from detector.pipeline.events import Update, failure
from detector.pipeline.lane import Lane
from detector.pipeline.marking import save_picture
from detector.pipeline.planning import Part
from detector.pipeline.search import Search
from detector.results import Result

_PIXELS_WORTH_SHARING = 1_000_000
"""A lone picture that is smaller is done before the cores could be counted."""


@dataclass(frozen=True)
class _Task:
    name: str
    path: Path
    """Absolute, as is `target`, since a cluster's workers have working folders of their own."""
    target: Path | None
    shown: bool


def search_stills(part: Part, lane: Lane) -> Iterator[Update]:
    def task(address: str, target: Path | None) -> _Task:
        return _Task(address, Path(address).absolute(), target and target.absolute(), lane.job.show)

    tasks = (task(source.address, part.targets.get(source)) for source in part.sources)
    wanted = takewhile(lambda _: not lane.stop, tasks)
    outcomes: Iterator[tuple[Update, Pixels | None]]
    if (count := len(part.sources)) == 1:
        outcomes = map(partial(_look, lane.search, lane.threads), wanted)
    else:
        look = partial(_look, lane.search, 1)
        # joblib polls for results, and a small picture is done sooner than it looks again.
        looked = (
            each(look, wanted)
            if on_cluster()
            else overlapped(look, wanted, lane.threads or cores())
        )
        outcomes = lane.progress(looked, count, " pictures")
    for event, marked in outcomes:
        yield event
        if marked is not None:
            lane.show(marked, None)


def _look(
    search: Search, threads: int | None, task: _Task
) -> tuple[Result | DetectorError, Pixels | None]:
    """A bad file is a value here, so that the rest of the batch goes on."""
    try:
        image, marked = read_image(task.path), None
        height, width = image.shape[:2]
        found = search(image, threads if width * height >= _PIXELS_WORTH_SHARING else 1)
        if task.target or task.shown:
            from detector.output.drawing import draw

            marked = draw(image, found)
            if task.target:
                save_picture(task.target, marked)
        return Result(task.name, 0, None, width, height, found), marked if task.shown else None
    except Exception as error:
        return failure(task.name, error, task.path), None
