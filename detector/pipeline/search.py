"""Searching many pictures or frames at once."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from detector.core.arrays import Pixels
from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.core.parallel import cores, each
from detector.media.frames import Frame
from detector.media.images import read_image, write_image
from detector.media.marks import Mark
from detector.output.drawing import draw
from detector.output.results import Result
from detector.pipeline.workers import overlapped

if TYPE_CHECKING:
    from detector.media.video import Video
    from detector.model import Detector


@dataclass(frozen=True)
class Search:
    """A model and what to look for with it."""

    model: "Detector"
    threshold: float | None = None
    min_height: float | None = None
    max_height: float | None = None

    def __call__(self, image: Pixels, threads: int | None) -> Detections:
        return self.model.detect(
            image,
            threshold=self.threshold,
            min_height=self.min_height,
            max_height=self.max_height,
            threads=threads,
        )


@dataclass(frozen=True, eq=False)
class Shot:
    """A picture or frame on its way to the outputs."""

    result: Result | None
    """None for a frame that the stride passed over."""
    image: Pixels | None
    """None when nothing further needs it."""
    time: float | None = None
    target: Path | None = None
    """The picture file that is still to be written."""


@dataclass(frozen=True)
class PictureTask:
    """The work on one picture file, which another machine may do."""

    name: str
    path: Path
    """Absolute, as is `target`, since a cluster's workers have working folders of their own."""
    target: Path | None
    frame: int = 0
    time: float | None = None
    searched: bool = True
    finish: bool = True
    """The worker draws and saves. Otherwise it sends the pixels back."""


def search_video(
    search: Search, video: "Video", stride: int, threads: int | None
) -> Generator[Shot, None, None]:
    """Whole frames in parallel scale best. A live source instead wants each frame done soonest."""
    allowed = threads or cores()
    workers, inner = (0, threads) if video.live or allowed == 1 else (allowed, 1)

    def look(frame: Frame, searched: bool) -> Shot:
        result = None
        if searched:
            result = _result(search, inner, frame.image, video.name, frame.index, frame.time)
        return Shot(result, frame.image, frame.time)

    calls = (partial(look, frame, n % stride == 0) for n, frame in enumerate(video))
    return overlapped(calls, workers)


def search_pictures(
    search: Search, pictures: list[PictureTask], threads: int | None
) -> Generator[Shot | DetectorError, None, None]:
    if len(pictures) == 1:
        yield _look(search, threads, pictures[0])
    else:
        yield from each(partial(_look, search, 1), pictures, "Detecting", threads)


def save_picture(path: Path, image: Pixels) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # After Ctrl-C, Python waits for this thread but not for joblib's, which would leave a draft.
    with ThreadPoolExecutor(1) as writer:
        writer.submit(write_image, path, image, mark=Mark.COPY).result()


def _look(search: Search, threads: int | None, picture: PictureTask) -> Shot | DetectorError:
    """A bad file is a value here, so that the rest of the batch goes on."""
    try:
        image, result = read_image(picture.path), None
        if picture.searched:
            result = _result(search, threads, image, picture.name, picture.frame, picture.time)
        if not picture.finish:
            return Shot(result, image, picture.time, picture.target)
        if picture.target and result:
            save_picture(picture.target, draw(image, result.found))
        return Shot(result, None, picture.time)
    except DetectorError as error:
        return DetectorError(str(error).replace(str(picture.path), picture.name, 1))


def _result(
    search: Search, threads: int | None, image: Pixels, name: str, frame: int, time: float | None
) -> Result:
    try:
        found = search(image, threads)
    except DetectorError as error:
        raise DetectorError(f"{name}: {error}") from error
    return Result(name, frame, time, image.shape[1], image.shape[0], found)
