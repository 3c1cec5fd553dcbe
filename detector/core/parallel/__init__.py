"""Threads and ordered parallel work, from the coarsest grain to the finest.

`merged` runs whole sources side by side, `each` the images of a batch, `overlapped` the frames of
a video, and `thread_map` the pieces of one image.
"""

from detector.core.parallel.batches import cluster, each, on_cluster
from detector.core.parallel.limits import Turns, check_threads, cores, serial_blas
from detector.core.parallel.sharing import thread_map
from detector.core.parallel.streams import Stop, Workers, in_background, merged, overlapped

__all__ = [
    "Stop",
    "Turns",
    "Workers",
    "check_threads",
    "cluster",
    "cores",
    "each",
    "in_background",
    "merged",
    "on_cluster",
    "overlapped",
    "serial_blas",
    "thread_map",
]
