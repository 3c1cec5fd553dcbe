"""Running one function over many items, on this machine's threads or on a Dask cluster."""

import os
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from importlib.util import find_spec
from typing import Any, NamedTuple, TypeVar

from detector.core.errors import DetectorError
from detector.core.parallel.limits import check_threads
from detector.core.parallel.streams import in_background

Item = TypeVar("Item")
Value = TypeVar("Value")

_LEAD_PER_WORKER = 12
"""How many items each worker may get ahead of the caller. This bounds the memory."""
_backend: ContextVar[Any] = ContextVar("backend", default=None)
"""joblib's own setting would not reach the threads that `merged` starts."""


def each(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    description: str | None = None,
    workers: int | None = None,
    *,
    processes: bool = False,
) -> Generator[Value, None, None]:
    """Yield `function(item)` for each item, in order, using `workers` threads or else every core.

    As in a plain loop, an error comes after the results of all earlier items. With a description,
    a progress bar shows on standard error if that is a terminal. If `function` uses BLAS, run the
    whole loop inside `serial_blas`. Long tasks that run much Python scale only on `processes`.
    """
    from tqdm import tqdm

    check_threads(workers)
    total = len(items) if isinstance(items, Sized) else None
    hidden = None if description else True
    with (
        closing(_outcomes(_jobs(function, items), workers or -1, processes)) as outcomes,
        tqdm(desc=description, total=total, leave=False, disable=hidden) as progress,
    ):
        for outcome in outcomes:
            if isinstance(outcome, _Failure):
                raise outcome.error
            progress.update()
            yield outcome


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Inside the block, `each` runs on the Dask scheduler at `address`. None changes nothing."""
    if address is None:
        yield
        return
    if not find_spec("distributed"):
        raise DetectorError("a cluster needs Dask: install pedestrian-detector with its dask extra")
    from detector.core.dask_backend import DaskBackend, connect

    with connect(address) as client:
        token = _backend.set(DaskBackend(client))
        try:
            yield
        finally:
            _backend.reset(token)


def on_cluster() -> bool:
    return _backend.get() is not None


class _Failure(NamedTuple):
    """An error carried as a result, since joblib would raise it ahead of its turn."""

    error: Exception


def _attempt(function: Callable[[Item], Value], item: Item) -> Value | _Failure:
    try:
        return function(item)
    except Exception as error:
        return _Failure(error)


def _jobs(function: Callable[[Item], Any], items: Iterable[Item]) -> Iterator[Callable[[], Any]]:
    try:
        for item in items:
            yield partial(_attempt, function, item)
    except Exception as error:
        yield partial(_Failure, error)


def _for(parent: int, job: Callable[[], Value]) -> Value:
    if os.getppid() == parent:
        _end_with(parent)
    return job()


@cache
def _end_with(parent: int) -> None:
    """A killed program cannot stop its workers, which would go on writing files."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    in_background(watch)


def _outcomes(
    jobs: Iterator[Callable[[], Any]], workers: int, processes: bool
) -> Generator[Any, None, None]:
    """joblib works ahead without limit, so its feed ends whenever the caller falls behind."""
    import joblib

    backend = _backend.get()
    lead = _LEAD_PER_WORKER * (backend or joblib).effective_n_jobs(workers)
    prefer = "processes" if processes else "threads"
    fed = taken = 0
    finished = False

    def feed() -> Iterator[Any]:
        nonlocal fed, finished
        for job in jobs:
            fed += 1
            yield joblib.delayed(_for)(os.getpid(), job) if processes else joblib.delayed(job)()
            if fed - taken >= lead:
                return
        finished = True

    with joblib.Parallel(
        workers, backend, prefer=prefer, return_as="generator", batch_size=1
    ) as run:
        while not finished:
            outcomes = run(feed())
            try:
                for outcome in outcomes:
                    taken += 1
                    yield outcome
            except BrokenExecutor:
                cause = "a worker process was killed, perhaps for lack of memory; try fewer threads"
                raise DetectorError(cause) from None
            except GeneratorExit:
                # Stopping early is the caller's right, and joblib would warn about it.
                with warnings.catch_warnings(action="ignore"):
                    outcomes.close()
                raise
