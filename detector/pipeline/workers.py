"""Overlapping the stages of a video, and stopping them cleanly."""

import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Generic, TypeVar

from detector.core.errors import DetectorError

Value = TypeVar("Value")


class Workers(Generic[Value]):
    """Runs calls on `count` threads, or at once if that is 0, and gives their values in order.

    Unlike `core.parallel.each` it holds only a few items, which matters for 4K frames, and never
    waits for one batch to end before starting the next.
    """

    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count) if count else None
        self._limit = 2 * count + 2
        self._pending: deque[Future[Value]] = deque()

    def submit(self, call: Callable[[], Value]) -> list[Value]:
        """Start `call`. If too many are then under way, wait for the oldest and give its value."""
        if self._pool is None:
            return [call()]
        self._pending.append(self._pool.submit(call))
        return [self._pending.popleft().result()] if len(self._pending) > self._limit else []

    def drain(self) -> Iterator[Value]:
        while self._pending:
            yield self._pending.popleft().result()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def overlapped(calls: Iterable[Callable[[], Value]], count: int) -> Generator[Value, None, None]:
    """The calls' values, in order. If `calls` breaks off, those already started come first."""
    workers: Workers[Value] = Workers(count)
    try:
        feed = iter(calls)
        while True:
            try:
                call = next(feed)
            except StopIteration:
                yield from workers.drain()
                return
            except DetectorError:
                yield from workers.drain()
                raise
            yield from workers.submit(call)
    finally:
        workers.close()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put Ctrl-C off until the block ends, so that no file is left half written.

    A second Ctrl-C is not put off.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []

    def note(number: int, _: object) -> None:
        received.append(number)
        if len(received) > 1:
            raise KeyboardInterrupt

    usual = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])


@contextmanager
def serial_opencv() -> Iterator[None]:
    """The work is already shared out by frame, so OpenCV's own threads would only compete."""
    import cv2

    usual = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(usual)
