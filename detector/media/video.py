"""Reading video files, network streams and cameras in one way."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import Self

from detector.core.errors import DetectorError
from detector.core.parallel import in_background
from detector.media.addresses import VideoSource, camera_number, is_url, public_name
from detector.media.decoding import Decoder
from detector.media.frames import Clock, Feed, Frame, check_rate
from detector.media.live import Receiver

__all__ = ["Frame", "Video", "read_video"]


def read_video(
    source: VideoSource,
    *,
    threads: int | None = None,
    timeout: float = 10,
    name: str | None = None,
    fps: float | None = None,
) -> "Video":
    """Open a file, a URL or a camera's number, to loop over its frames.

    A recording gives every frame; if it is damaged, it raises DetectorError after the last.
    A live source gives its newest frame each time, and raises once it has been out of reach for
    `timeout` seconds. `name` is what messages call it. `fps` replaces a recording's own times.
    """
    if source is None:
        raise DetectorError("a video must be a path, a URL or a camera's number, not None")
    check_rate(fps)
    name = name or public_name(source)
    connect = partial(_connect, source, name, threads, timeout)
    # FFmpeg ignores Ctrl-C while it waits for an answer, so let another thread do the waiting.
    feed = in_background(connect).result() if is_url(source) else connect()
    return Video(name, feed, partial(connect, live=True), timeout, fps)


class Video:
    """An iterator of frames. It closes at its end, on leaving a `with` block, or when unused."""

    def __init__(
        self, name: str, feed: Feed, connect: Callable[[], Feed], timeout: float, fps: float | None
    ) -> None:
        self.name = name
        """The source without its secrets."""
        self.live = feed.live
        self.still = feed.still
        """It is one picture, as a camera's snapshot address gives."""
        self.length = feed.length
        """About how many frames there are, if that is known."""
        self._feed, self._fps = feed, fps
        self._receiver = Receiver(name, feed, connect, timeout) if feed.live else None
        self._frames = self._receiver.frames() if self._receiver else _every_frame(feed, fps)

    @property
    def rate(self) -> float:
        """The usual frames per second, by the timestamps. A live source's settles as they come."""
        return self._receiver.rate if self._receiver else self._fps or self._feed.rate

    @property
    def dropped(self) -> int:
        """How many live frames were replaced by newer ones before anyone asked for them."""
        return self._receiver.dropped if self._receiver else 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        return next(self._frames)

    def on_silence(self, call: Callable[[], object]) -> None:
        """Have the loop's own thread `call` each second that it waits for a live frame."""
        if self._receiver:
            self._receiver.on_silence = call

    def interrupt(self) -> None:
        """From any thread, end the loop over a live source, even one that has gone silent."""
        if self._receiver:
            self._receiver.interrupt()

    def close(self) -> None:
        self._frames.close()
        (self._receiver or self._feed).close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()


def _connect(
    source: VideoSource, name: str, threads: int | None, timeout: float, live: bool = False
) -> Feed:
    if (number := camera_number(source)) is None:
        return Decoder(str(source), name, threads, timeout, live)
    from detector.media.camera import Camera

    return Camera(number)


def _every_frame(feed: Feed, fps: float | None) -> Generator[Frame, None, None]:
    clock = Clock(feed.rate)
    with closing(feed):
        for index, (image, recorded) in enumerate(feed):
            yield Frame(image, index, index / fps if fps else clock.tick(recorded))
