"""What to look for, and the search of a video's frames."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from detector.core.arrays import Pixels
from detector.core.detections import Detections
from detector.core.parallel import overlapped
from detector.media.frames import Frame
from detector.pipeline.job import Job

if TYPE_CHECKING:
    from detector.core.shapes import Points
    from detector.model import Detector
    from detector.search.ignoring import Ignored

Searched = tuple[Frame, Detections | None]
"""A frame and its people, or None for a frame that gets no result."""


@dataclass(frozen=True)
class Search:
    """A model and what to look for with it."""

    model: "Detector"
    threshold: float | None = None
    min_height: float | None = None
    max_height: float | None = None
    ignore: "Ignored | None" = None

    def __call__(self, image: Pixels, threads: int | None) -> Detections:
        return self.model.detect(
            image,
            threshold=self.threshold,
            min_height=self.min_height,
            max_height=self.max_height,
            threads=threads,
            ignore=self.ignore,
        )

    def check(self) -> None:
        """Let a bad setting fail once, and not for every picture."""
        replace(self, ignore=None)(np.zeros((1, 1, 3), np.uint8), 1)


def ignoring(polygons: "Iterable[Points]") -> "Ignored | None":
    """Without polygons, the geometry library is never loaded."""
    if not (polygons := list(polygons)):
        return None
    from detector.search.ignoring import Ignored

    return Ignored(polygons)


def search_frames(
    search: Search,
    frames: Iterable[Frame],
    job: Job,
    *,
    live: bool,
    keep_pixels: bool,
    threads: int,
) -> Generator[Searched, None, None]:
    """Each frame once and in order, with its people, however much later that may be.

    `frames` never raises. It just ends, also at Ctrl-C or when its source fails, and everything
    that is yielded after that is still drawn and saved.
    """
    if not job.track:
        return _searched(search, frames, job.stride, live, threads)
    from detector.following import follow

    return follow(
        search.model,
        frames,
        threshold=search.threshold,
        heights=(search.min_height, search.max_height),
        ignored=search.ignore,
        stride=job.stride,
        live=live,
        keep_pixels=keep_pixels,
        threads=threads,
    )


def _searched(
    search: Search, frames: Iterable[Frame], stride: int, live: bool, threads: int
) -> Generator[Searched, None, None]:
    """Whole frames in parallel scale best. A live source instead wants each frame done soonest."""
    across, within = (1, threads) if live else (threads, 1)

    def look(numbered: tuple[int, Frame]) -> Searched:
        number, frame = numbered
        return frame, None if number % stride else search(frame.image, within)

    return overlapped(look, enumerate(frames), across)
