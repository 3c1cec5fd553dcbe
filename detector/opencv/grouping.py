"""Merging the windows around one person, as OpenCV does. Rectangles are x, y, width, height."""

import numpy as np

from detector.core.arrays import Floats, Indices, Mask
from detector.core.jit import kernel

_NEAR = 0.2
"""Edges are near if they are within this part of a rectangle's size."""
_WEAK = 3
"""A group of fewer windows gives way to any group around it."""


def group(rectangles: Indices, scores: Floats, threshold: float) -> tuple[Indices, Floats]:
    """The mean rectangle and best score of each chain of more than `threshold` near windows."""
    order = rectangles[:, 0].argsort(kind="stable")
    firsts = _chain(_edges(rectangles), order)
    _, labels, counts = np.unique(firsts, return_inverse=True, return_counts=True)
    sums, best = np.zeros((len(counts), 4)), np.full(len(counts), -np.inf)
    np.add.at(sums, labels, rectangles)
    np.maximum.at(best, labels, scores)
    large = counts > threshold
    means = np.rint(sums * (1 / counts[:, None])).astype(np.int64)[large]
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
def _chain(edges: Indices, left_to_right: Indices) -> Indices:
    """For each rectangle, the first one that it is linked to through near ones."""
    parents = np.arange(len(edges))
    for place, i in enumerate(left_to_right):
        x0, y0, x1, y1 = edges[i, 0], edges[i, 1], edges[i, 2], edges[i, 3]
        for j in left_to_right[place + 1 :]:
            if edges[j, 0] - x0 > _NEAR * (x1 - x0 + y1 - y0) / 2:
                break
            size = min(x1 - x0, edges[j, 2] - edges[j, 0]) + min(y1 - y0, edges[j, 3] - edges[j, 1])
            across = max(edges[j, 0] - x0, abs(edges[j, 2] - x1))
            down = max(abs(edges[j, 1] - y0), abs(edges[j, 3] - y1))
            if max(across, down) <= _NEAR * size / 2:
                one, other = _root(parents, i), _root(parents, j)
                parents[max(one, other)] = min(one, other)
    for i in range(len(parents)):
        parents[i] = parents[parents[i]]
    return parents


@kernel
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
