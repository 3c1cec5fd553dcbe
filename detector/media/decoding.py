"""Pictures and their times, from anything that FFmpeg opens."""

from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from typing import Any

import av
from av.container import InputContainer
from av.format import Flags

from detector.core.errors import DetectorError
from detector.media.addresses import is_url, public_name
from detector.media.display import Decoded, View
from detector.media.frames import DEFAULT_RATE

_STALL_SECONDS = 5
_URL_OPTIONS = {
    "rtsp_flags": "prefer_tcp",  # over UDP, lost packets smear the picture
    "analyzeduration": "500000",  # microseconds; the default delays the first frame by 5 s
}
# PyAV 18 refuses a file whose tags are not UTF-8, unless told otherwise; 19 has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__[:3] == "18." else {}


def open_container(source: str, timeout: float) -> InputContainer:
    """FFmpeg's own messages quote the whole address, so only their cause is passed on."""
    began = monotonic()
    try:
        if is_url(source):
            waits = (timeout, min(timeout, _STALL_SECONDS))
            return av.open(source, options=_URL_OPTIONS, timeout=waits, **_ANY_TAGS)
        # An absolute path cannot be taken for a protocol, as `12:30.mp4` would be.
        return av.open(str(Path(source).absolute()), **_ANY_TAGS)
    except av.FFmpegError as error:
        cause = str(error.strerror)
        if is_url(source) and monotonic() - began >= timeout:  # RTSP calls this invalid data
            cause = f"no answer in {timeout:g} s"
        elif isinstance(error, av.InvalidDataError | av.EOFError):
            empty = not is_url(source) and not Path(source).stat().st_size
            cause = "the file is empty" if empty else "not a picture or video, or badly damaged"
    raise DetectorError(f"{public_name(source)}: {cause}")


def origin(container: InputContainer) -> float:
    """The timestamp that a player shows as 0:00."""
    return max(container.start_time or 0, 0) / av.time_base


class Decoder:
    """One pass through a file, or one connection to a stream."""

    def __init__(self, source: str, threads: int | None, timeout: float) -> None:
        self.name = public_name(source)
        self._container = open_container(source, timeout)
        stream = self._container.streams.best("video")
        # FFmpeg would gladly render a text file as a film.
        if not isinstance(stream, av.VideoStream) or self._container.format.name == "tty":
            self.close()
            raise DetectorError(f"{self.name}: holds no picture or video")
        if stream.codec_context is None:
            self.close()
            raise DetectorError(f"{self.name}: no decoder for this kind of video")
        self._stream = stream
        self._lag: int | None = None
        self.live = is_url(source) and not self._has_an_end()
        self.rate = float(stream.guessed_rate or DEFAULT_RATE)
        self.length = stream.frames or round(self._duration() * self.rate) or None
        self._timed = Flags.no_timestamps not in Flags(self._container.format.flags)
        self._is_avi = self._container.format.name == "avi"
        self._tick = float(stream.time_base or 0)
        stream.codec_context.thread_count = threads or 0
        # Each thread that decodes whole frames adds a frame of delay.
        stream.codec_context.thread_type = "SLICE" if self.live else "AUTO"

    def __iter__(self) -> Iterator[tuple[Decoded, float | None]]:
        """Every picture that can be decoded, and then an error if any could not."""
        start, view = origin(self._container), None
        for frame in self._frames():
            if view is None or not view.fits(frame):
                try:
                    view = View(frame, self._stream, view)
                except DetectorError as error:
                    raise DetectorError(f"{self.name}: {error}") from None
            time = self._timestamp(frame)
            yield Decoded(frame, view), None if time is None else time - start

    def close(self) -> None:
        self._container.close()

    def _frames(self) -> Iterator[av.VideoFrame]:
        count, reached, damaged = 0, 0.0, False
        try:
            for packet in self._container.demux():
                if packet.pts is not None:
                    end = (packet.pts + (packet.duration or 0)) * packet.time_base
                    reached = max(reached, float(end))
                if packet.stream is self._stream and packet.size:
                    frames = self._decode(packet)
                    # A recording may begin between key frames, which is no fault.
                    damaged |= count > 0 and (frames is None or packet.is_corrupt)
                    count += len(frames or ())
                    yield from frames or ()
        except av.FFmpegError:
            damaged = True
        last = self._decode(None)
        yield from last or ()
        count += len(last or ())
        if not count:
            raise DetectorError(f"{self.name}: holds no frame that can be decoded")
        if damaged or last is None or self._promised_more_than(reached):
            raise DetectorError(f"{self.name}: damaged or cut short; read {count:,} frames")

    def _decode(self, packet: av.Packet | None) -> list[av.VideoFrame] | None:
        try:
            return self._stream.decode(packet)
        except av.FFmpegError:
            return None

    def _timestamp(self, frame: av.VideoFrame) -> float | None:
        if not self._timed:
            return None
        ticks = frame.pts
        if self._is_avi:
            # AVI stores only decoding times, which lag by as many frames as the codec reorders.
            self._lag = (frame.dts or 0) if self._lag is None else self._lag
            ticks = None if frame.dts is None else frame.dts - self._lag
        return None if ticks is None else ticks * self._tick

    def _duration(self) -> float:
        return (self._container.duration or 0) / av.time_base

    def _promised_more_than(self, seconds: float) -> bool:
        # Other formats work their duration out from what is there, or guess it.
        stated = self._container.format.name.startswith(("mov", "matroska"))
        return stated and self._duration() > seconds + 1

    def _has_an_end(self) -> bool:
        """Whether a URL is a recording, which can wait for a slow reader."""
        if self._container.format.name in ("hls", "dash", "rtsp"):
            return self._duration() > 0
        return bool(self._container.size or self._stream.frames)
