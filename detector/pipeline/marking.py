"""Drawing on each frame, and saving the marked copies."""

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from detector.core.arrays import Pixels
from detector.core.boxes import as_boxes
from detector.core.detections import Detections
from detector.core.files import new_file, with_time
from detector.core.parallel import Workers
from detector.media.addresses import is_url
from detector.media.frames import Frame
from detector.media.images import write_image
from detector.media.marks import Mark
from detector.output.trails import Trails
from detector.pipeline.job import Job
from detector.pipeline.planning import Part

if TYPE_CHECKING:
    from detector.media.encoding import VideoWriter
    from detector.media.video import Video
    from detector.pipeline.reel import Reel


class Marker:
    """Frames without a result keep the last boxes."""

    def __init__(self, *, paced: bool) -> None:
        self.gap = 0.0
        """How long after the frame before it a preview should show the last one."""
        self._paced, self._time = paced, 0.0
        self._found = Detections(as_boxes(), np.empty(0))
        self._trails = Trails()

    def draw(self, frame: Frame, found: Detections | None) -> Pixels:
        from detector.output.drawing import draw

        if found is not None:
            self._found = found
            self._trails.add(found, frame.time)
        self.gap, self._time = (frame.time - self._time) * self._paced, frame.time
        return draw(frame.image, self._found, self._trails.points())


class Film:
    """A video that is encoded on a thread of its own. Its first frame sets its size."""

    def __init__(self, part: Part, footage: "Video | Reel", threads: int | None, job: Job) -> None:
        self._retimed, self._timeout = bool(job.fps), job.timeout
        self.whole = False
        """The source was read to its end, so its sound is too."""
        self._part, self._footage, self._threads = part, footage, threads
        self._encoder: Workers[None] = Workers(0 if threads == 1 else 1)
        self._writer: VideoWriter | None = None

    def write(self, image: Pixels, time: float) -> None:
        self._writer = self._writer or self._open(image)
        self._encoder.submit(partial(self._writer.write, image, time))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            list(self._encoder.drain())
        finally:
            self._encoder.close()
            if self._writer:
                self._writer.close(whole=self.whole)

    def _open(self, image: Pixels) -> "VideoWriter":
        from detector.media.encoding import VideoWriter

        path, source, footage = self._part.film, self._part.sources[0], self._footage
        assert path
        path.parent.mkdir(parents=True, exist_ok=True)
        if self._part.is_camera:
            path = new_file(with_time(path))
            logging.getLogger("detector").info("Recording %s to %s.", footage.name, path)
        # The sound comes from a second reading, which a live source or a pipe does not allow.
        address = source.address
        rereadable = source.kind != "picture" and (is_url(address) or Path(address).is_file())
        return VideoWriter(
            path,
            (image.shape[1], image.shape[0]),
            footage.rate,
            mark=Mark.LIVE if footage.live else Mark.COPY,
            sound_from=address if rereadable and not (footage.live or self._retimed) else None,
            timeout=self._timeout,
            threads=self._threads,
        )


def save_picture(path: Path, image: Pixels) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_image(path, image, mark=Mark.COPY)
