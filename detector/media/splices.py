"""Transport stream files that were joined end to end, where the video moves to another PID."""

from contextlib import suppress

import av

from detector.core.errors import DetectorError
from detector.media.demuxing import Demuxer

_PACKET_BYTES = 188
_LONG_ABSENCE = 20
"""So many frames' worth of bytes without our video are worth a look."""


class Splices:
    """Watches one pass for where its video stops. PyAV shows no stream that begins later."""

    def __init__(self, path: str, video: av.VideoStream) -> None:
        self._path, self._video = path, video
        self._starts: dict[int, int] = {}
        self._position = self._size = self._count = 0
        self._following: Demuxer | None = None

    def is_past_one(self, packet: av.Packet) -> bool:
        """Whether another video stands between this packet and the one before it."""
        if packet.pos is None or packet.stream is None:
            return False
        start = self._starts.setdefault(packet.stream.id, packet.pos)
        if packet.stream is not self._video:
            return False
        if self._count and packet.is_keyframe:
            usual = (self._position - start + self._size) / self._count
            if packet.pos - self._position > _LONG_ABSENCE * usual + 2 * self._size:
                self._following = self._open_next()
        if not self._following:
            self._position, self._size, self._count = packet.pos, packet.size, self._count + 1
        return self._following is not None

    def following(self) -> Demuxer | None:
        """The video that takes over, once this one has been read."""
        return self._following or (self._open_next() if self._count else None)

    def _open_next(self) -> Demuxer | None:
        # The other channels of a broadcast run beside ours, and do not take over from it.
        beside = {pid for pid, start in self._starts.items() if start <= self._position}
        with suppress(DetectorError):
            rest = Demuxer(self._path, timeout=10, offset=self._position + _PACKET_BYTES)
            if rest.stream.id not in beside:
                return rest
            rest.container.close()
        return None
