"""How many cores there are, and keeping within them."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from detector.core.errors import DetectorError


def cores() -> int:
    """How many this process may use, given its affinity and any container's quota."""
    from joblib import cpu_count

    return cpu_count()


def check_threads(threads: int | None) -> None:
    if threads is not None and threads < 1:
        raise DetectorError(f"the number of threads must be 1 or more, not {threads}")


@contextmanager
def serial_blas() -> Iterator[None]:
    """The limit is the whole process's, so never yield inside the block."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield


class Turns:
    """Lets `count` threads work at a time, in the order they came. A semaphore keeps no order."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._queue: deque[object] = deque()
        self._moved = threading.Condition()

    @contextmanager
    def take(self) -> Iterator[None]:
        ticket = object()
        with self._moved:
            self._queue.append(ticket)
            self._moved.wait_for(lambda: self._queue.index(ticket) < self._count)
        try:
            yield
        finally:
            with self._moved:
                self._queue.remove(ticket)
                self._moved.notify_all()
