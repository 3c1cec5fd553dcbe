"""Live sources, which do not wait: keep only the newest frame, and reconnect after a break."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from time import monotonic
from time import time as wall_clock

from detector.core.errors import DetectorError
from detector.media.frames import Clock, Feed, Frame

_RETRY_SECONDS = 0.5
_QUIET_SECONDS = 1.0
_RATE_SAMPLE = 100

log = logging.getLogger(__name__)


class Receiver:
    """Reads a feed on a thread of its own, as fast as the frames come."""

    def __init__(self, name: str, feed: Feed, connect: Callable[[], Feed], timeout: float) -> None:
        self.dropped, self.rate = 0, feed.rate
        self.on_silence: Callable[[], object] = lambda: None
        self._recent: deque[float] = deque(maxlen=_RATE_SAMPLE)
        self._ended = False
        self._name, self._connect, self._timeout = name, connect, timeout
        self._clock = Clock(feed.rate)
        self._count = 0
        self._began = self._heard = monotonic()
        self._newest: Frame | None = None
        self._error: Exception | None = None
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(feed,), daemon=True)
        self._thread.start()

    def frames(self) -> Generator[Frame, None, None]:
        while True:
            with self._changed:
                heard = self._changed.wait_for(lambda: self._newest or self._ended, _QUIET_SECONDS)
                frame, self._newest = self._newest, None
            if frame is not None:
                yield frame
            elif not heard:
                self.on_silence()
            elif self._error is not None:
                raise self._error
            else:
                return

    def interrupt(self) -> None:
        self._stopping.set()
        self._end(None)

    def close(self) -> None:
        self.interrupt()
        self._thread.join(1)  # a stalled read cannot be interrupted; it times out by itself

    def _run(self, feed: Feed | None) -> None:
        try:
            while feed is not None:
                whole = None
                with closing(feed), suppress(DetectorError):
                    self._receive(feed)
                    whole = feed.fingerprint
                feed = self._reconnect()
                # What ends well and then starts over was a file, sent at the speed of a camera.
                if feed and whole is not None and feed.fingerprint == whole:
                    feed.close()
                    break
        except Exception as error:
            self._end(error)
        else:
            self._end(None)

    def _end(self, error: Exception | None) -> None:
        with self._changed:
            self._error, self._ended = error, True
            self._changed.notify_all()

    def _receive(self, feed: Feed) -> None:
        shift = None
        for image, recorded in feed:
            if self._stopping.is_set():
                return
            self._heard = monotonic()
            if not self._count:
                self._began = self._heard
            time = self._heard - self._began
            # The sender's clock is steadier than arrival, but starts anew with each connection.
            if recorded is not None:
                shift = time - recorded if shift is None else shift
                time = recorded + shift
            self._recent.append(self._clock.tick(time))
            if (span := self._recent[-1] - self._recent[0]) >= 1:
                self.rate = (len(self._recent) - 1) / span
            self._offer(Frame(image, self._count, self._recent[-1], wall_clock()))
            self._count += 1

    def _offer(self, frame: Frame) -> None:
        with self._changed:
            self.dropped += self._newest is not None
            self._newest = frame
            self._changed.notify()

    def _reconnect(self) -> Feed | None:
        """A new connection, or None once the reader has left."""
        if not self._stopping.is_set():
            log.warning("%s: the picture stopped; reconnecting", self._name)
        # A source that answers but never sends a frame must run out of time too.
        deadline = min(monotonic(), self._heard + self._timeout) + self._timeout
        while not self._stopping.wait(_RETRY_SECONDS):
            if monotonic() > deadline:
                raise DetectorError(f"{self._name}: lost, and not back in {self._timeout:g} s")
            with suppress(DetectorError):
                return self._connect()
        return None
