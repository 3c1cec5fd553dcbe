"""A source's packets, and what the first of them tell: its frame rate, and whether it ends."""

import zlib
from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from time import monotonic

import av
from av.format import Flags

from detector.core.errors import DetectorError
from detector.media.addresses import is_url, is_web, public_name
from detector.media.containers import Patience, open_container, packets_of
from detector.media.frames import DEFAULT_RATE

_STALL_SECONDS = 5
_RATE_SAMPLE, _PIPE_SAMPLE = 32, 8
"""Frames to measure the rate by. A pipe may be slow to give them."""
_FASTEST_CAMERA = 240
"""Frames per second. A live stream that claims more is quoting its clock's ticks."""
_MOST_BYTES_AHEAD = 64 * 2**20

# A camera may begin with a burst of what it has buffered, but then keeps to real time.
_LONGEST_BURST = 60
_DOWNLOAD_SPEED, _DOWNLOAD_WINDOW = 5, 0.25


class Demuxer:
    """One pass through a file from `offset` bytes on, or one connection to a stream."""

    def __init__(self, source: str, timeout: float, *, offset: int = 0, live: bool = False) -> None:
        patience = Patience(timeout)
        self.container = open_container(source, timeout, patience, offset)
        self.format = self.container.format.name
        self.stream = self._video_stream(public_name(source))
        self.duration = (self.container.duration or 0) / av.time_base
        self.timed = Flags.no_timestamps not in Flags(self.container.format.flags)
        self._ahead: deque[av.Packet] = deque()
        self._times: list[float] = []
        self._bytes, self._ended = 0, False
        self._error: av.FFmpegError | None = None
        self.fingerprint: int | None = None
        """The same each time that a web server sends the same file."""
        self.live = live or (is_url(source) and not self._states_an_end())
        if self.live and is_web(source) and self._may_be_a_file():
            self._look_ahead(1)
            self.fingerprint = self._fingerprint()
            self.live = live or not self._outruns_real_time()
        if self.live:
            patience.seconds = min(timeout, _STALL_SECONDS)
        else:
            self._look_ahead(_RATE_SAMPLE if self.container.size else _PIPE_SAMPLE)
        self.rate = self._rate()
        is_picture = self.format == "image2" or self.format.endswith("_pipe")
        self.still = is_url(source) and is_picture and self._ended and len(self._times) <= 3
        """A phone's JPEG may hold a preview and a depth map after the picture."""

    def packets(self) -> Iterator[av.Packet]:
        """Those of every stream, in the file's order."""
        while self._ahead:
            yield self._ahead.popleft()
        if self._error:
            raise self._error
        if not self._ended:
            yield from packets_of(self.container)

    def _video_stream(self, name: str) -> av.VideoStream:
        stream = self.container.streams.best("video")
        # FFmpeg would gladly render a text file as a film.
        if not isinstance(stream, av.VideoStream) or self.format == "tty":
            cause = "holds no picture or video"
        elif stream.codec_context is None:
            cause = "no decoder for this kind of video"
        else:
            return stream
        self.container.close()
        raise DetectorError(f"{name}: {cause}")

    def _states_an_end(self) -> bool:
        """Whether a URL says that it is a recording, which can wait for a slow reader."""
        if self.format in ("hls", "dash", "rtsp"):
            return self.duration > 0
        has_duration = self.format.startswith(("matroska", "flv", "asf")) and self.duration > 0
        # A live AVI claims a thousand million frames.
        return bool(self.container.size) or has_duration or 0 < self.stream.frames < 1e8

    def _may_be_a_file(self) -> bool:
        return self.format not in ("hls", "dash", "mpjpeg")

    def _outruns_real_time(self) -> bool:
        began, reached = monotonic(), 0.0
        while self._look_ahead(len(self._times) + 1):
            seconds = self._times[-1] - self._times[0]
            if seconds > _LONGEST_BURST:
                break
            if (waited := monotonic() - began) > _DOWNLOAD_WINDOW:
                if seconds - reached < _DOWNLOAD_SPEED * waited:
                    return False
                began, reached = monotonic(), seconds
        return self._error is None

    def _look_ahead(self, frames: int) -> bool:
        """Read on until so many frames wait, and say whether they do."""
        packets = packets_of(self.container)
        while len(self._times) < frames and not self._ended and self._bytes < _MOST_BYTES_AHEAD:
            try:
                packet = next(packets, None)
            except av.FFmpegError as error:
                packet, self._error = None, error
            if packet is None:
                self._ended = True
                break
            self._ahead.append(packet)
            self._bytes += packet.size
            if packet.stream is self.stream:
                self._times.append(self._time_of(packet))
        return len(self._times) >= frames

    def _time_of(self, packet: av.Packet) -> float:
        ticks = packet.dts if packet.dts is not None else packet.pts
        if ticks is None or not self.timed:
            return len(self._times) / self._stated_rate()
        return float(ticks * packet.time_base)

    def _fingerprint(self) -> int | None:
        # Motion JPEG has no timestamps, so a camera that sees no change could repeat itself.
        if not self._ahead or self.stream.codec_context.name == "mjpeg":
            return None
        return zlib.crc32(bytes(self._ahead[-1]), self._ahead[-1].pts or 0)

    def _stated_rate(self) -> float:
        rate = float(self.stream.guessed_rate or DEFAULT_RATE)
        return DEFAULT_RATE if self.live and rate > _FASTEST_CAMERA else rate

    def _rate(self) -> float:
        """The header's rate where the timestamps bear it out, since it is exact; else theirs."""
        gaps = sorted(later - time for time, later in pairwise(self._times) if later >= time)
        # Leave out pauses.
        usual = [gap for gap in gaps if gap <= 3 * gaps[len(gaps) * 3 // 4]]
        if self.live or not sum(usual):
            return self._stated_rate()
        measured = len(usual) / sum(usual)
        return self._stated_rate() if abs(self._stated_rate() / measured - 1) < 0.1 else measured
