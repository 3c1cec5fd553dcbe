"""Threads for the work within one image."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from detector.core.errors import DetectorError
from detector.core.parallel import cores
from detector.search.cascade import Map

_PIXELS_PER_THREAD = 100_000
"""Below this much of the pyramid's first level, another thread costs more than it saves."""


@contextmanager
def thread_map(threads: int | None, pixels: float) -> Iterator[Map]:
    """A `map` on at most `threads` threads. None outlives the block, so forking stays safe."""
    if threads is not None and threads < 1:
        raise DetectorError(f"the number of threads must be 1 or more, not {threads}")
    useful = min(threads or cores(), int(pixels // _PIXELS_PER_THREAD))
    if useful <= 1:
        yield map
    else:
        with ThreadPoolExecutor(useful) as pool:
            yield pool.map
