"""Greedy non-maximum suppression."""

import numpy as np

from detector.core.arrays import Floats, Indices, Mask
from detector.core.jit import tight_kernel

_Limits = tuple[float, float, float]


def suppress(
    boxes: Floats, scores: Floats, max_iou: float, max_cover: float = 1, min_part: float = 0
) -> Indices:
    """The rows to keep, best first: those that overlap no better kept box beyond either limit.

    Cover is the shared area as a part of the smaller box. It does not count where the better box
    has under `min_part` of the other's height: that is someone far off, seen beside someone near.
    """
    # Of two boxes that touch, one's centre is within its own width of the other's. Looking only
    # that far keeps huge images from taking quadratic time.
    centres, widths = (boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 2] - boxes[:, 0]
    across = centres.argsort(kind="stable")
    line = centres[across]
    starts, stops = line.searchsorted(centres - widths), line.searchsorted(centres + widths)
    order = (-scores).argsort(kind="stable")
    kept, beaten = np.zeros((2, len(boxes)), np.bool_)
    limits = float(max_iou), float(max_cover), float(min_part)
    _keep(boxes, order, across, starts, stops, limits, kept, beaten)
    return order[kept[order]]


@tight_kernel
def _keep(
    boxes: Floats,
    order: Indices,
    across: Indices,
    starts: Indices,
    stops: Indices,
    limits: _Limits,
    kept: Mask,
    beaten: Mask,
) -> None:
    for row in order:
        near = across[starts[row] : stops[row]]
        for other in near:
            if beaten[row] or (kept[other] and _beats(boxes, other, row, limits)):
                break
        else:
            kept[row] = True
            for other in near:
                beaten[other] |= _beats(boxes, row, other, limits)


@tight_kernel
def _beats(boxes: Floats, i: int, j: int, limits: _Limits) -> bool:
    """Whether box i, which is the better, suppresses box j."""
    max_iou, max_cover, min_part = limits
    width = min(boxes[i, 2], boxes[j, 2]) - max(boxes[i, 0], boxes[j, 0])
    height = min(boxes[i, 3], boxes[j, 3]) - max(boxes[i, 1], boxes[j, 1])
    if width <= 0 or height <= 0:
        return False
    first = (boxes[i, 2] - boxes[i, 0]) * (boxes[i, 3] - boxes[i, 1])
    second = (boxes[j, 2] - boxes[j, 0]) * (boxes[j, 3] - boxes[j, 1])
    shared = width * height
    distant = boxes[i, 3] - boxes[i, 1] < min_part * (boxes[j, 3] - boxes[j, 1])
    covered = shared > max_cover * min(first, second) and not distant
    return covered or shared > max_iou * (first + second - shared)
