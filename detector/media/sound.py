"""Carrying a recording's sound into a new video."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import Self

import av
from av.container import InputContainer, OutputContainer

from detector.media.containers import origin, packets_of

_BROWSER_CODECS = ("aac", "mp3")
_RATE = 48_000
_SHORTEST_GAP, _LONGEST_GAP = 0.1, 3600
"""Seconds. A gap of such a length is filled with silence, to keep the sound in step."""


class Soundtrack:
    """Copies sound that browsers play, and turns any other into AAC."""

    def __init__(self, packets: Iterator[av.Packet], target: OutputContainer) -> None:
        self._packets, self._target = packets, target
        self._waiting: av.Packet | None = None

    @classmethod
    def of(cls, source: InputContainer, target: OutputContainer) -> Self | None:
        # FFmpeg does not count as best a track that starts too late for it to have looked at.
        stream = source.streams.best("audio") or next(iter(source.streams.audio), None)
        if not isinstance(stream, av.AudioStream) or not stream.codec_context:
            return None
        codec, tick = stream.codec_context, float(stream.time_base or 1)
        packets = _shifted(source, stream, round(origin(source) / tick))
        is_late = (stream.start_time or 0) * tick - origin(source) > _SHORTEST_GAP
        playable = codec.codec.canonical_name in _BROWSER_CODECS and codec.sample_rate >= 16000
        if playable and not is_late:
            return cls(_copied(packets, stream, target.add_stream_from_template(stream)), target)
        layout = "mono" if codec.channels == 1 else "stereo"
        return cls(_encoded(packets, target.add_stream("aac", _RATE, layout=layout)), target)

    def write_until(self, seconds: float) -> None:
        while packet := self._waiting or next(self._packets, None):
            if (packet.pts or 0) * packet.time_base >= seconds:
                self._waiting = packet
                return
            self._waiting = None
            self._target.mux(packet)


def _shifted(source: InputContainer, stream: av.AudioStream, shift: int) -> Iterator[av.Packet]:
    """Packets on the video's clock, always in order. Damage is the video reader's to report."""
    last = None
    with suppress(av.FFmpegError):
        for packet in packets_of(source, stream):
            if packet.pts is not None:
                if last is not None and packet.pts - shift <= last:
                    shift = packet.pts - last - (packet.duration or 1)
                packet.pts = packet.dts = last = packet.pts - shift
            if not packet.is_corrupt:
                yield packet


def _copied(
    packets: Iterator[av.Packet], source: av.AudioStream, stream: av.AudioStream
) -> Iterator[av.Packet]:
    # A transport stream puts a header before each packet of AAC, which other files do not.
    is_aac = source.codec_context.codec.canonical_name == "aac"
    unwrap = av.BitStreamFilterContext("aac_adtstoasc" if is_aac else "null", source)
    for packet in packets:
        with suppress(av.FFmpegError):
            for bare in unwrap.filter(packet) if packet.pts is not None else ():
                bare.stream = stream
                yield bare


def _encoded(packets: Iterator[av.Packet], stream: av.AudioStream) -> Iterator[av.Packet]:
    layout, written = stream.codec_context.layout, 0
    for frame in _resampled(packets, layout):
        gap = (frame.time or 0) - written / _RATE
        missing = round(gap * _RATE) if _SHORTEST_GAP < gap < _LONGEST_GAP else 0
        for piece in chain(_silence(missing, layout), [frame]):
            piece.pts, piece.time_base = written, Fraction(1, _RATE)
            written += piece.samples
            yield from stream.encode(piece)
    yield from stream.encode()


def _resampled(packets: Iterator[av.Packet], layout: av.AudioLayout) -> Iterator[av.AudioFrame]:
    """A broadcast changes between stereo and 5.1 as it goes, and a resampler takes one form."""
    form = None
    for packet in packets:
        with suppress(av.FFmpegError):
            for frame in packet.decode():
                assert isinstance(frame, av.AudioFrame)
                if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
                    resampler = av.AudioResampler("fltp", layout, _RATE)
                yield from resampler.resample(frame)


def _silence(samples: int, layout: av.AudioLayout) -> Iterator[av.AudioFrame]:
    for start in range(0, samples, _RATE):
        frame = av.AudioFrame("fltp", layout.name, min(_RATE, samples - start))
        frame.sample_rate = _RATE
        for plane in frame.planes:
            plane.update(bytes(plane.buffer_size))
        yield frame
