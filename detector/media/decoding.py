"""Pictures and their times, from anything that FFmpeg opens."""

from collections.abc import Iterator
from pathlib import Path

import av

from detector.core.errors import DetectorError
from detector.media.containers import origin
from detector.media.demuxing import Demuxer
from detector.media.display import Decoded, Display
from detector.media.splices import Splices

_PARSER_LAG = 2
"""A transport stream's break is flagged on a packet up to this far before it."""


class Decoder:
    """One pass through a file, or one connection to a stream. `live` is for one known to be so."""

    def __init__(
        self, source: str, name: str, threads: int | None, timeout: float, live: bool
    ) -> None:
        self.name = name
        self._source, self._threads = source, threads
        self._input = first = Demuxer(source, timeout, live=live)
        self.live, self.still, self.rate = first.live, first.still, first.rate
        self.fingerprint = first.fingerprint
        stated = first.stream.frames if first.format != "avi" else 0  # it counts dropped ones too
        self.length = stated or round(first.duration * self.rate) or None
        self._count, self._damaged = 0, False
        self._lag: int | None = None

    def __iter__(self) -> Iterator[tuple[Decoded, float | None]]:
        """Every picture that can be decoded, and then an error if any could not."""
        start = origin(self._input.container)
        while True:
            stream, display = self._input.stream, None
            tick = float(stream.time_base or 0)
            may_be_joined = self._input.format == "mpegts" and Path(self._source).is_file()
            splices = Splices(self._source, stream) if may_be_joined else None
            for frame in self._frames(splices):
                if display is None or not display.fits(frame):
                    display = self._display(frame, display)
                ticks = self._ticks(frame)
                self._count += 1
                yield Decoded(frame, display), None if ticks is None else ticks * tick - start
                if self.still:
                    return
            if not splices or not (following := splices.following()):
                break
            self.close()
            self._input = following
        if not self._count:
            raise DetectorError(f"{self.name}: holds no frame that can be decoded")
        if self._damaged:
            raise DetectorError(f"{self.name}: damaged or cut short; read {self._count:,} frames")

    def close(self) -> None:
        self._input.container.close()

    def _frames(self, splices: Splices | None) -> Iterator[av.VideoFrame]:
        stream, reached, began, suspect = self._input.stream, 0.0, False, 0
        stream.codec_context.thread_count = self._threads or 0
        # Each thread that decodes whole frames adds a frame of delay.
        stream.codec_context.thread_type = "SLICE" if self.live else "AUTO"
        ticks = [float(each.time_base or 0) for each in self._input.container.streams]
        # Where transport streams were joined, a key frame follows the break, and nothing is lost.
        grace = _PARSER_LAG + 1 if self._input.format == "mpegts" else 0
        try:
            for packet in self._input.packets():
                if splices and splices.is_past_one(packet):
                    suspect = 0
                    break
                if packet.pts is not None:
                    end = (packet.pts + (packet.duration or 0)) * ticks[packet.stream_index]
                    reached = max(reached, end)
                if packet.stream is not stream:
                    continue
                frames = self._decode(packet)
                suspect = suspect + 1 if suspect or (began and packet.is_corrupt) else 0
                if grace and packet.is_keyframe:
                    suspect = 0
                # A recording may begin between key frames, which is no fault.
                self._damaged |= suspect > grace or (began and frames is None)
                began |= bool(frames)
                yield from frames or ()
        except av.FFmpegError:
            self._damaged = True
        last = self._decode(None)
        self._damaged |= last is None or suspect > 0 or self._promised_more_than(reached)
        yield from last or ()

    def _decode(self, packet: av.Packet | None) -> list[av.VideoFrame] | None:
        try:
            return self._input.stream.decode(packet)
        except av.FFmpegError:
            return None

    def _display(self, frame: av.VideoFrame, last: Display | None) -> Display:
        try:
            return Display(frame, self._input.stream, last)
        except DetectorError as error:
            raise DetectorError(f"{self.name}: {error}") from None

    def _ticks(self, frame: av.VideoFrame) -> int | None:
        if not self._input.timed:
            return None
        if self._input.format != "avi":
            return frame.pts
        # AVI stores only decoding times, which lag by as many frames as the codec reorders.
        self._lag = (frame.dts or 0) if self._lag is None else self._lag
        return None if frame.dts is None else frame.dts - self._lag

    def _promised_more_than(self, seconds: float) -> bool:
        # Other formats work their duration out from what is there, or guess it.
        stated = self._input.format.startswith(("mov", "matroska"))
        return stated and self._input.duration > seconds + 1
