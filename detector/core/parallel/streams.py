"""Work that flows: overlapping its stages, running several flows at once, and ending them well."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import Empty, Queue
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")

_WAKE_SECONDS = 0.1
"""Python sees a signal only when its main thread wakes."""
_NOTHING: Any = object()


class Workers(Generic[Value]):
    """Runs calls on `count` threads, or at once if that is 0, and gives their values in order.

    Unlike `each` it holds only a few items, which matters for 4K frames, and never waits for one
    batch to end before starting the next.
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


def overlapped(
    function: Callable[[Any], Value], items: Iterable[Any], threads: int
) -> Generator[Value, None, None]:
    """`function` of each item, in order, a few items ahead. One thread means the caller's own."""
    workers: Workers[Value] = Workers(0 if threads == 1 else threads)
    try:
        for item in items:
            yield from workers.submit(partial(function, item))
        yield from workers.drain()
    finally:
        workers.close()


def in_background(call: Callable[[], Value]) -> Future[Value]:
    """Start `call` on a thread that does not hold up the program's exit."""
    outcome: Future[Value] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(attempt,), daemon=True).start()
    return outcome


class Stop:
    """A request to take no new work, and to finish what was begun."""

    def __init__(self) -> None:
        self.requested: Future[None] = Future()
        self._once = threading.Lock()

    def __bool__(self) -> bool:
        return self.requested.done()

    def request(self) -> None:
        if self._once.acquire(blocking=False):
            self.requested.set_result(None)

    def also(self, wake: Callable[[], object]) -> None:
        """Call `wake` on the request, or now if that has come, to end a wait."""
        self.requested.add_done_callback(lambda _: wake())


def merged(lanes: Sequence[Iterable[Value]], stop: Stop) -> Generator[Value, None, None]:
    """Run each lane on a thread of its own, and yield the values as they come.

    No lane is ever cut off in the middle of a step. Ctrl-C, a lane's error or the caller's leaving
    requests `stop`, and the lanes run on to their ends. Only a second Ctrl-C abandons them.
    """
    values: Queue[Value] = Queue(2 * len(lanes))
    errors: list[BaseException] = []
    running = set(range(len(lanes)))

    def work(number: int) -> None:
        try:
            for value in lanes[number]:
                values.put(value)
        except BaseException as error:
            errors.append(error)
            stop.request()
        running.remove(number)
        values.put(_NOTHING)

    def arrivals() -> Iterator[Value]:
        while running or not values.empty():
            with suppress(Empty):
                if (value := values.get(timeout=_WAKE_SECONDS)) is not _NOTHING:
                    yield value

    for number in range(len(lanes)):
        in_background(partial(work, number))
    try:
        try:
            yield from arrivals()
        except KeyboardInterrupt:
            stop.request()
            yield from arrivals()
            raise
    except GeneratorExit:
        stop.request()
        if not sys.is_finalizing():  # by then, the lanes are frozen
            deque(arrivals(), maxlen=0)
    if errors:
        raise errors[0]
