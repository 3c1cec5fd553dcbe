"""Writing H.264 that browsers play."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc

from detector.core.arrays import Pixels
from detector.core.errors import DetectorError
from detector.core.files import PathLike
from detector.core.parallel import cores
from detector.media.containers import open_container
from detector.media.marks import Mark
from detector.media.muxing import GrowingFile, move_index_to_front
from detector.media.sound import Soundtrack

_TICK = Fraction(1, 90_000)
_LOOKAHEAD, _MOST_THREADS = 5, 4
# The quickest preset, plus the few cheap tools that halve the file.
_TOOLS = "deblock=0,0:cabac=1:aq-mode=1:sync-lookahead=0"
_LOOKING_AHEAD = {"crf": "22", "x264-params": f"{_TOOLS}:mbtree=1:rc-lookahead={_LOOKAHEAD}"}
_AT_ONCE = {"crf": "26", "x264-params": _TOOLS, "tune": "zerolatency"}  # about as large and sharp
_BT601 = 6  # FFmpeg's number for the matrix that OpenCV converts with


class VideoWriter:
    """Takes pictures with their times. The file plays from its first second on, closed or not.

    Whatever stops the process or fills the disk, at most the last two seconds are missing, or the
    last frame where frames are further apart than that.
    """

    def __init__(
        self,
        path: PathLike,
        size: tuple[int, int],
        rate: float,
        *,
        mark: Mark = Mark.PLAIN,
        sound_from: str | None = None,
        timeout: float = 10,
        threads: int | None = None,
    ) -> None:
        self._path, self._live = path, mark is Mark.LIVE
        self._period = 1 / rate
        self._end = 0.0
        self._failure: str | None = None
        self._held: av.Packet | None = None
        with self._explained(), ExitStack() as stack:
            self._file = stack.enter_context(GrowingFile(path))
            self._container = stack.enter_context(self._file.container())
            self._stream = self._add_stream(size, rate, threads)
            self._stream.metadata["encoder"] = mark.value
            self._sound = None
            if sound_from is not None:
                source = stack.enter_context(open_container(sound_from, timeout))
                self._sound = Soundtrack.of(source, self._container)
            self._cleanup = stack.pop_all()

    def write(self, image: Pixels, time: float) -> None:
        if self._failure:
            raise DetectorError(self._failure)
        planes = cv2.cvtColor(self._fitted(image), cv2.COLOR_RGB2YUV_I420)
        frame = av.VideoFrame.from_numpy_buffer(np.asarray(planes, np.uint8), "yuv420p")
        frame.pts, frame.time_base = round(time / _TICK), _TICK
        self._end = time + self._period
        with self._explained():
            self._mux(self._stream.encode(frame))
            self._file.keep()

    def close(self, *, whole: bool = True) -> None:
        """Finish the file. Unless the video is `whole`, the sound stops with the last picture."""
        if self._failure:  # `write` has said why
            with suppress(av.FFmpegError, OSError):
                self._cleanup.close()
            return
        with self._explained(), self._cleanup:
            self._mux(self._stream.encode())
            if self._sound and self._held:
                self._container.mux(self._held)
                self._sound.write_until(math.inf if whole else self._end)
        # That takes a copy of the whole file, which is too slow for a night's recording.
        if whole and not self._live:
            move_index_to_front(self._path)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (av.FFmpegError, OSError) as error:
            self._failure = f"{self._path}: the video cannot be written: {error.strerror}"
            raise DetectorError(self._failure) from None

    def _add_stream(
        self, size: tuple[int, int], rate: float, threads: int | None
    ) -> av.VideoStream:
        # Frames that the encoder holds are lost in a crash, and a camera may slow down at any time.
        may_hold = not self._live and (_LOOKAHEAD + _MOST_THREADS) / rate <= 0.5
        options = {"preset": "ultrafast"} | (_LOOKING_AHEAD if may_hold else _AT_ONCE)
        nominal = Fraction(rate).limit_denominator(1001) or Fraction(1, 1001)
        stream = self._container.add_stream("libx264", nominal, options)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = self._size = tuple(side + side % 2 for side in size)
        codec.time_base = stream.time_base = _TICK
        # Unless all four are stated, browsers guess another matrix for HD.
        codec.colorspace, codec.color_range = _BT601, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        codec.thread_count = min(threads or cores(), _MOST_THREADS)
        codec.thread_type = "FRAME" if may_hold else "SLICE"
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
        if image.shape[1::-1] != self._size:
            image = np.asarray(cv2.resize(image, self._size))
        return image

    def _mux(self, packets: list[av.Packet]) -> None:
        """Where sound ends a fragment, the picture before it must know how long it lasts."""
        for packet in packets:
            packet.duration = round(self._period / packet.time_base)
            if not self._sound:
                self._container.mux(packet)
                continue
            if held := self._held:
                held.duration = (packet.pts or 0) - (held.pts or 0)
                self._container.mux(held)
            self._held = packet
            self._sound.write_until(float((packet.pts or 0) * packet.time_base))
