"""Merging the windows around one person, as OpenCV does. Rectangles are x, y, width, height."""

import numpy as np

from detector.core.arrays import Floats, Indices, Mask
from detector.core.jit import kernel, tight_kernel

_NEAR = 0.2
"""Edges are near if they are within this part of a rectangle's size."""
_WEAK = 3
"""A group of fewer windows gives way to any group around it."""
_STRIP, _STRIP_KEYS = 16, 2**32
"""To find neighbours, windows are sorted into strips this tall, and from left to right in each."""


def group(rectangles: Indices, scores: Floats, threshold: float) -> tuple[Indices, Floats]:
    """The mean rectangle and best score of each chain of more than `threshold` near windows."""
    keys = rectangles[:, 1] // _STRIP * _STRIP_KEYS + rectangles[:, 0]
    order = keys.argsort()
    firsts = np.empty_like(order)
    firsts[order] = _chain(_edges(rectangles[order]), keys[order])
    _, seen, labels, counts = np.unique(
        firsts, return_index=True, return_inverse=True, return_counts=True
    )
    sums, best = np.zeros((len(counts), 4)), np.full(len(counts), -np.inf)
    np.add.at(sums, labels, rectangles)
    np.maximum.at(best, labels, scores)
    in_turn = seen.argsort()
    large = in_turn[counts[in_turn] > threshold]
    means = np.rint(sums / counts[:, None]).astype(np.int64)[large]
    kept = ~_swallowed(_edges(means), counts[large])
    return means[kept], best[large][kept]


def clip(rectangles: Indices, scores: Floats, size: tuple[int, int]) -> tuple[Indices, Floats]:
    """The parts that are within the image."""
    edges = _edges(rectangles).clip(0, size * 2)
    edges[:, 2:] -= edges[:, :2]
    kept = (edges[:, 2:] > 0).all(axis=1)
    return edges[kept], scores[kept]


def _edges(rectangles: Indices) -> Indices:
    return np.hstack([rectangles[:, :2], rectangles[:, :2] + rectangles[:, 2:]])


@kernel
def _chain(edges: Indices, keys: Indices) -> Indices:
    """For each rectangle, the first one that it is linked to through near ones."""
    parents = np.arange(len(edges))
    for i in range(len(edges)):
        x0, y0, x1, y1 = edges[i, 0], edges[i, 1], edges[i, 2], edges[i, 3]
        reach, root = int(_NEAR * (x1 - x0 + y1 - y0) / 2), _root(parents, i)
        for strip in range(y0 // _STRIP, (y0 + reach) // _STRIP + 1):
            key = strip * _STRIP_KEYS + x0
            start, stop = np.searchsorted(keys, key - reach), np.searchsorted(keys, key + reach + 1)
            for j in range(max(start, i + 1), stop):
                if parents[j] != root and _are_near(edges[i], edges[j]):
                    other = _root(parents, j)
                    parents[root] = parents[other] = parents[j] = root = min(root, other)
    for i in range(len(parents)):
        parents[i] = parents[parents[i]]
    return parents


@tight_kernel
def _are_near(one: Indices, other: Indices) -> bool:
    size = apart = 0
    for axis in range(2):
        size += min(one[axis + 2] - one[axis], other[axis + 2] - other[axis])
        apart = max(apart, abs(one[axis] - other[axis]), abs(one[axis + 2] - other[axis + 2]))
    return apart <= _NEAR * size / 2


@tight_kernel
def _root(parents: Indices, i: int) -> int:
    while parents[i] != i:
        parents[i] = parents[parents[i]]
        i = parents[i]
    return i


@kernel
def _swallowed(edges: Indices, counts: Indices) -> Mask:
    """Whether each group lies about within another that outvotes it."""
    swallowed = np.zeros(len(edges), np.bool_)
    for outer in range(len(edges)):
        x0, y0, x1, y1 = edges[outer, 0], edges[outer, 1], edges[outer, 2], edges[outer, 3]
        across, down = np.rint(_NEAR * (x1 - x0)), np.rint(_NEAR * (y1 - y0))
        for inner in range(len(edges)):
            swallowed[inner] |= (
                inner != outer
                and (counts[inner] < _WEAK or counts[outer] > counts[inner])
                and x0 - across <= edges[inner, 0]
                and y0 - down <= edges[inner, 1]
                and edges[inner, 2] <= x1 + across
                and edges[inner, 3] <= y1 + down
            )
    return swallowed
