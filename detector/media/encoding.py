"""Writing H.264 that browsers play."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc

from detector.core.arrays import Pixels
from detector.core.errors import DetectorError
from detector.core.files import PathLike, atomic
from detector.media.decoding import open_container
from detector.media.marks import Mark
from detector.media.sound import Soundtrack

_TICK = Fraction(1, 90_000)
# The quickest preset, plus the few cheap tools that halve the file.
_X264 = {
    "preset": "ultrafast",
    "crf": "22",
    "x264-params": "deblock=0,0:cabac=1:mbtree=1:rc-lookahead=5:aq-mode=1",
}
_MP4 = "mp4", {"movflags": "+faststart"}
_MUXERS = {".mov": ("mov", _MP4[1]), ".mkv": ("matroska", {})}
_BT601 = 6  # FFmpeg's number for the matrix that OpenCV converts with


class VideoWriter:
    """Takes pictures with their times. The file appears, complete, on `close`."""

    def __init__(
        self,
        path: PathLike,
        size: tuple[int, int],
        rate: float,
        *,
        mark: Mark = Mark.PLAIN,
        sound_from: str | None = None,
        threads: int | None = None,
    ) -> None:
        self._path = path
        self._period = 1 / rate
        with self._explained(), ExitStack() as stack:
            draft = stack.enter_context(atomic(Path(path).absolute()))
            self._container = av.open(str(draft), "w", *_MUXERS.get(draft.suffix.lower(), _MP4))
            stack.enter_context(self._container)
            self._stream = self._add_stream(size, rate, threads)
            self._stream.metadata["encoder"] = mark.value
            self._sound = None
            if sound_from is not None:
                source = stack.enter_context(open_container(sound_from, timeout=10))
                self._sound = Soundtrack(source, self._container)
            self._cleanup = stack.pop_all()

    def write(self, image: Pixels, time: float) -> None:
        planes = cv2.cvtColor(self._fitted(image), cv2.COLOR_RGB2YUV_I420)
        frame = av.VideoFrame.from_numpy_buffer(np.asarray(planes, np.uint8), "yuv420p")
        frame.pts, frame.time_base = round(time / _TICK), _TICK
        with self._explained():
            self._mux(self._stream.encode(frame))
            if self._sound:
                self._sound.write_until(time + self._period)

    def close(self, *, whole: bool = True) -> None:
        """Finish the file. Unless the video is `whole`, the sound stops with the last picture."""
        with self._explained(), self._cleanup:
            self._mux(self._stream.encode())
            if self._sound and whole:
                self._sound.write_until(math.inf)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            cause = f"{self._path}: the video cannot be written: {error.strerror}"
            raise DetectorError(cause) from None

    def _add_stream(
        self, size: tuple[int, int], rate: float, threads: int | None
    ) -> av.VideoStream:
        stream = self._container.add_stream(
            "libx264", Fraction(rate).limit_denominator(1001), _X264
        )
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = (side + side % 2 for side in size)
        codec.time_base = stream.time_base = _TICK
        # Unless all four are stated, browsers guess another matrix for HD.
        codec.colorspace, codec.color_range = _BT601, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        codec.thread_count, codec.thread_type = threads or 0, "FRAME"
        return stream

    def _fitted(self, image: Pixels) -> Pixels:
        """H.264 needs even sides, so repeat the last row or column. Scale frames of a new size."""
        if image.ndim == 2:
            image = np.asarray(cv2.cvtColor(image, cv2.COLOR_GRAY2RGB))
        height, width = image.shape[:2]
        if height % 2 or width % 2:
            image = np.asarray(
                cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
            )
        if image.shape[:2] != (self._stream.height, self._stream.width):
            image = np.asarray(cv2.resize(image, (self._stream.width, self._stream.height)))
        return image

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = round(self._period / packet.time_base)  # it counts for the last only
            self._container.mux(packet)
