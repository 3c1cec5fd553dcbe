"""Threads for the work within one image."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from detector.core.parallel.limits import check_threads, cores

_PIXELS_PER_THREAD = 100_000
"""Below this much of the pyramid's first level, another thread costs more than it saves."""


@contextmanager
def thread_map(threads: int | None, pixels: float) -> Iterator[Callable[..., Iterable[Any]]]:
    """A `map` on at most `threads` threads. None outlives the block, so forking stays safe."""
    check_threads(threads)
    useful = int(pixels // _PIXELS_PER_THREAD)
    if useful <= 1 or (useful := min(useful, threads or cores())) == 1:
        yield map
    else:
        with ThreadPoolExecutor(useful - 1) as pool:
            yield partial(_share, pool, useful - 1)


def _share(
    pool: ThreadPoolExecutor, helpers: int, function: Callable[[Any], Any], items: Iterable[Any]
) -> list[Any]:
    """The caller works too. Waiting for each result instead, it would keep taking the GIL."""
    results = list(items)
    turns = iter(range(len(results)))

    def work() -> None:
        for turn in turns:
            results[turn] = function(results[turn])

    helping = [pool.submit(work) for _ in range(min(helpers, len(results) - 1))]
    work()
    for helper in helping:
        helper.result()
    return results
