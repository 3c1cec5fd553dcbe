"""Opening all the streams at once, since only their answers tell cameras from recordings."""

from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from detector.core.errors import DetectorError
from detector.core.parallel import Stop, Turns, in_background
from detector.media.addresses import distinct_names, public_name
from detector.pipeline.events import failure
from detector.pipeline.job import Job
from detector.pipeline.sources import Source

if TYPE_CHECKING:
    from detector.media.video import Video

_AT_ONCE = 32


class Streams:
    def __init__(self, sources: list[Source], job: Job) -> None:
        addresses = [source.address for source in sources if source.kind == "stream"]
        self.names = distinct_names(addresses)
        self._job, self._alone, self._closed = job, len(sources) == 1, False
        calls = Turns(_AT_ONCE)
        self._answers = {
            address: in_background(partial(self._call, address, calls)) for address in addresses
        }

    def any_live(self) -> bool:
        """Wait only until one is, so that a camera that hangs holds up no other."""
        waiting = set(self._answers.values())
        while waiting:
            done, waiting = wait(waiting, return_when=FIRST_COMPLETED)
            videos = (answer.result() for answer in done if not answer.exception())
            if any(video and video.live for video in videos):
                return True
        return False

    def failures(self) -> dict[str, DetectorError]:
        """By address, those that are already known."""
        return {
            address: self.failure(address, error)
            for address, answer in self._answers.items()
            if answer.done() and isinstance(error := answer.exception(), Exception)
        }

    def is_snapshot(self, address: str) -> bool:
        """Whether it is already known to be one picture."""
        answer = self._answers.get(address)
        video = answer.result() if answer and answer.done() and not answer.exception() else None
        return video is not None and video.still

    def failure(self, address: str, error: Exception) -> DetectorError:
        return failure(self.names.get(address, address), error, public_name(address))

    def open(self, address: str, stop: Stop, threads: int | None) -> "Video | None":
        """Any video. None if the run stops before a stream answers."""
        if answer := self._answers.get(address):
            either: list[Future[Any]] = [answer, stop.requested]
            wait(either, return_when=FIRST_COMPLETED)
            if stop:
                return None
        return (answer and answer.result()) or self._read(address, threads)

    def close(self) -> None:
        self._closed = True
        for answer in self._answers.values():
            answer.add_done_callback(_hang_up)

    def _call(self, address: str, calls: Turns) -> "Video | None":
        with calls.take():
            if self._closed:
                return None
            video = self._read(address, self._job.threads if self._alone else 1)
        if video.live or video.still or self._alone:
            return video
        video.close()  # its server would not wait until its turn
        return None

    def _read(self, address: str, threads: int | None) -> "Video":
        from detector.media.video import read_video

        name = self.names.get(address)
        return read_video(
            address, threads=threads, timeout=self._job.timeout, fps=self._job.fps, name=name
        )


def _hang_up(answer: "Future[Video | None]") -> None:
    with suppress(Exception):
        if video := answer.result():
            video.close()
