"""Carrying a recording's sound into a new video."""

from collections.abc import Iterator
from contextlib import suppress

import av
from av.container import InputContainer, OutputContainer

from detector.media.decoding import origin

_BROWSER_CODECS = ("aac", "mp3")


class Soundtrack:
    """Copies sound that browsers play, and turns any other into AAC."""

    def __init__(self, source: InputContainer, target: OutputContainer) -> None:
        self._target = target
        self._packets: Iterator[av.Packet] = iter(())
        stream = source.streams.best("audio")
        if isinstance(stream, av.AudioStream) and stream.codec_context and stream.sample_rate:
            shift = round(origin(source) / (stream.time_base or 1))
            packets = _shifted(source, stream, shift)
            if stream.codec.canonical_name in _BROWSER_CODECS and stream.sample_rate >= 16000:
                self._packets = _copied(packets, target.add_stream_from_template(stream))
            else:
                layout = "mono" if stream.channels == 1 else "stereo"
                self._packets = _encoded(packets, target.add_stream("aac", 48000, layout=layout))
        self._waiting: av.Packet | None = None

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
        for packet in source.demux(stream):
            if packet.pts is None or packet.is_corrupt:
                continue
            if last is not None and packet.pts - shift <= last:
                shift = packet.pts - last - (packet.duration or 1)
            packet.pts = packet.dts = last = packet.pts - shift
            yield packet


def _copied(packets: Iterator[av.Packet], stream: av.AudioStream) -> Iterator[av.Packet]:
    for packet in packets:
        packet.stream = stream
        yield packet


def _encoded(packets: Iterator[av.Packet], stream: av.AudioStream) -> Iterator[av.Packet]:
    for packet in packets:
        with suppress(av.InvalidDataError):
            for frame in packet.decode():
                assert isinstance(frame, av.AudioFrame)
                yield from stream.encode(frame)
    yield from stream.encode()
