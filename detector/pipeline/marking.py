"""Drawing on each picture or frame, and sending it to a file, a video or the preview."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from detector.core.arrays import Pixels
from detector.core.boxes import as_boxes
from detector.core.detections import Detections
from detector.media.addresses import is_url
from detector.media.frames import DEFAULT_RATE
from detector.media.marks import Mark
from detector.output.drawing import draw
from detector.output.preview import Preview
from detector.pipeline.search import Shot, save_picture
from detector.pipeline.workers import Workers, uninterrupted

if TYPE_CHECKING:
    from detector.media.encoding import VideoWriter
    from detector.media.video import Video
    from detector.output.tracking import Tracker


class Film:
    """A video that is encoded on a thread of its own. Its first frame sets its size."""

    def __init__(
        self, path: Path, threads: int | None, video: "Video | None" = None, address: str = ""
    ) -> None:
        self._path, self._threads, self._video, self._address = path, threads, video, address
        self._encoder: Workers[None] = Workers(0 if threads == 1 else 1)
        self._writer: VideoWriter | None = None

    def write(self, image: Pixels, time: float) -> None:
        self._writer = self._writer or self._open(image)
        self._encoder.submit(partial(self._writer.write, image, time))

    def close(self, *, whole: bool) -> None:
        try:
            list(self._encoder.drain())
        finally:
            self._encoder.close()
            if self._writer:
                self._writer.close(whole=whole)

    def _open(self, image: Pixels) -> "VideoWriter":
        from detector.media.encoding import VideoWriter

        video, address = self._video, self._address
        # The sound comes from a second reading, which a live source or a pipe does not allow.
        rereadable = video and not video.live and (is_url(address) or Path(address).is_file())
        self._path.parent.mkdir(parents=True, exist_ok=True)
        return VideoWriter(
            self._path,
            (image.shape[1], image.shape[0]),
            video.rate if video else DEFAULT_RATE,
            mark=Mark.LIVE if video and video.live else Mark.COPY,
            sound_from=address if rereadable else None,
            threads=self._threads,
        )


class Marker:
    """Frames that were not searched keep the last boxes. `paced` plays at the recorded speed."""

    def __init__(
        self, film: Film | None, preview: Preview | None, tracker: "Tracker | None", *, paced: bool
    ) -> None:
        self._film, self._preview, self._tracker, self._paced = film, preview, tracker, paced
        self._found = Detections(as_boxes(), np.empty(0))
        self._marked: Pixels | None = None
        self._time = 0.0
        self._gap: float | None = None

    def save(self, shot: Shot) -> None:
        if shot.image is None or not (self._film or self._preview or shot.target):
            return
        if shot.result:
            self._found = shot.result.found
        trails = self._tracker.trails() if self._tracker else None
        self._marked = draw(shot.image, self._found, trails)
        if shot.time is not None:
            self._gap, self._time = (shot.time - self._time) * self._paced, shot.time
        if self._film:
            self._film.write(self._marked, self._time)
        if shot.target:
            save_picture(shot.target, self._marked)

    def show(self) -> None:
        """Put the last saved picture in the preview. A still waits there for a key."""
        if self._preview and self._marked is not None:
            self._preview.show(self._marked, self._gap)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._film:
            with uninterrupted():
                self._film.close(whole=error is None)
