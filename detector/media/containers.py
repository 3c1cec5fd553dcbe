"""Opening anything that FFmpeg reads."""

import errno
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

import av
from av.container import InputContainer

from detector.core.errors import DetectorError
from detector.media.addresses import is_url, is_web, public_name

_URL_OPTIONS = {
    "merge_pmt_versions": "1",  # follow a transport stream's video to a new PID
    "rtsp_flags": "prefer_tcp",  # over UDP, lost packets smear the picture
    "analyzeduration": "500000",  # microseconds; the default delays the first frame by 5 s
}
# PyAV 18 refuses a file whose tags are not UTF-8, unless told otherwise; 19 has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__[:3] == "18." else {}


@dataclass
class Patience:
    """How long to wait for data. PyAV fixes this on opening, but asks again at each `demux`."""

    seconds: float

    def __float__(self) -> float:
        return float(self.seconds)


def open_container(
    source: str, timeout: float, patience: Patience | None = None, offset: int = 0
) -> InputContainer:
    """FFmpeg's own messages quote the whole address, so only their cause is passed on."""
    began, skip = monotonic(), {"skip_initial_bytes": str(offset)}
    try:
        if is_url(source):
            return _open_url(source, (timeout, patience or timeout))
        # An absolute path cannot be taken for a protocol, as `12:30.mp4` would be.
        return av.open(str(Path(source).absolute()), options=skip, **_ANY_TAGS)
    except av.FFmpegError as error:
        cause = str(error.strerror)
        if is_url(source) and monotonic() - began >= timeout:  # RTSP calls this invalid data
            cause = f"no answer in {timeout:g} s"
        elif isinstance(error, av.InvalidDataError | av.EOFError):
            empty = not is_url(source) and not Path(source).stat().st_size
            cause = "the file is empty" if empty else "not a picture or video, or badly damaged"
    raise DetectorError(f"{public_name(source)}: {cause}")


def packets_of(container: InputContainer, *streams: av.stream.Stream) -> Iterator[av.Packet]:
    """The packets that hold data, of some streams or of all."""
    try:
        yield from (packet for packet in container.demux(*streams) if packet.size)
    except IndexError:
        pass  # PyAV 18 trips, after the last packet, over streams that appeared on the way
    except av.FFmpegError as error:
        # A server that gave no length ends the file by hanging up.
        if error.errno != errno.EIO or container.size or not is_web(container.name):
            raise


def origin(container: InputContainer) -> float:
    """The timestamp that a player shows as 0:00."""
    return max(container.start_time or 0, 0) / av.time_base


def _open_url(url: str, waits: Any) -> InputContainer:
    try:
        container = av.open(url, options=_URL_OPTIONS, timeout=waits, **_ANY_TAGS)
        if not _has_passed_its_frames(container):
            return container
        container.close()
    except av.InvalidDataError:
        if not is_web(url):
            raise
    return _open_download(url, waits)


def _open_download(url: str, waits: Any) -> InputContainer:
    """An MP4 whose index comes last needs a copy on disk, if the server cannot go back in it."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the container)
    with av.open(url, format="data", timeout=waits) as download:
        for packet in map(bytes, packets_of(download)):
            if not copy.tell() and (packet[4:8] != b"ftyp" or b"moov" in packet[:1024]):
                break  # it is something else, which may never end
            copy.write(packet)
    copy.seek(0)
    return av.open(copy, "r", **_ANY_TAGS)


def _has_passed_its_frames(container: InputContainer) -> bool:
    """FFmpeg learns the pixel format from a frame."""
    indexed = [each.codec_context for each in container.streams.video if each.frames]
    return container.format.name.startswith("mov") and any(c and not c.format for c in indexed)
