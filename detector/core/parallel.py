"""Running one function over many items, on this machine's threads or on a Dask cluster."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LEAD_PER_WORKER = 12
"""How many items each worker may get ahead of the caller. This bounds the memory."""


def each(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    description: str | None = None,
    workers: int | None = None,
) -> Iterator[Result]:
    """Yield `function(item)` for each item, in order, using `workers` threads or else every core.

    With a description, a progress bar shows on standard error if that is a terminal.
    """
    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    total = len(items) if isinstance(items, Sized) else None
    hidden = None if description else True
    results = _results((partial(function, item) for item in items), workers)
    with threadpool_limits(1), closing(results):
        yield from tqdm(results, description, total, leave=False, disable=hidden)


def _results(
    calls: Iterator[Callable[[], Result]], workers: int | None
) -> Generator[Result, None, None]:
    """joblib works ahead without limit, so its feed ends whenever the caller falls behind."""
    import joblib

    parallel = joblib.Parallel(workers or -1, prefer="threads", return_as="generator", batch_size=1)
    lead = _LEAD_PER_WORKER * (workers or joblib.effective_n_jobs(-1))
    fed = taken = 0
    finished = False

    def feed() -> Iterator[Any]:
        nonlocal fed, finished
        for call in calls:
            fed += 1
            yield joblib.delayed(call)()
            if fed - taken >= lead:
                return
        finished = True

    with parallel:
        while not finished:
            results = parallel(feed())
            try:
                for result in results:
                    taken += 1
                    yield result
            finally:
                # Stopping early is the caller's right, and joblib would warn about it.
                with warnings.catch_warnings(action="ignore"):
                    results.close()
