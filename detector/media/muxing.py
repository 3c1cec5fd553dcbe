"""A video file that plays at every moment of its writing.

It grows by fragments that each carry their own index. Closing an MP4 adds an ordinary index and
hides theirs, so the finished file is like any other.
"""

import io
import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Self

import av
from av.container import OutputContainer

from detector.core.errors import DetectorError
from detector.core.files import PathLike, atomic
from detector.media.containers import packets_of

_PROMPTLY = {"flush_packets": "1", "max_interleave_delta": "100000"}  # microseconds
_MP4 = _PROMPTLY | {
    "movflags": "+hybrid_fragmented+delay_moov+default_base_moof",
    "frag_duration": "400000",
}
_MATROSKA = _PROMPTLY | {"cluster_time_limit": "400"}  # milliseconds
_BARE_HEADER = 128
"""An MP4 of fewer bytes says only that it is one."""


class GrowingFile:
    """What FFmpeg writes to. An earlier file of the name stays until there is something to show."""

    def __init__(self, path: PathLike) -> None:
        self._path = Path(path).absolute()
        self._file: BinaryIO = io.BytesIO()
        self._whole, self._failed = 0, False

    def container(self) -> OutputContainer:
        kind = _format(self._path)
        return av.open(self, "w", kind, _MATROSKA if kind == "matroska" else _MP4)

    def keep(self) -> None:
        """What has been written so far ends with a whole fragment."""
        if isinstance(self._file, io.BytesIO) and self.tell() > _BARE_HEADER:
            start, self._file = self._file.getvalue(), self._path.open("wb", buffering=0)
            self.write(start)
        self._whole = self.tell()

    def write(self, data: bytes) -> int:
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError:
            self._failed = True
            raise
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if not self._failed and isinstance(self._file, io.BytesIO):
                self._file.seek(0, os.SEEK_END)
                self.keep()
        finally:
            with self._file, suppress(OSError):
                if self._failed:
                    self._file.truncate(self._whole)  # players object to half a fragment
                os.fsync(self._file.fileno())


def move_index_to_front(path: PathLike) -> None:
    """Let a browser start before the download ends. Without room for a copy, leave it as it is."""
    if (kind := _format(Path(path))) == "matroska" or not Path(path).is_file():
        return
    with (
        suppress(av.FFmpegError, OSError, DetectorError),
        atomic(Path(path).absolute()) as draft,
        av.open(str(Path(path).absolute())) as source,
        av.open(str(draft), "w", kind, {"movflags": "+faststart"}) as target,
    ):
        copies = [target.add_stream_from_template(stream) for stream in source.streams]
        for copy, stream in zip(copies, source.streams, strict=True):
            copy.metadata.update(stream.metadata)
        for packet in packets_of(source):
            packet.stream = copies[packet.stream_index]
            target.mux(packet)


def _format(path: Path) -> str:
    return {".mkv": "matroska", ".mov": "mov"}.get(path.suffix.lower(), "mp4")
