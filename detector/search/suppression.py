"""Greedy non-maximum suppression."""

import numpy as np

from detector.core.arrays import Floats, Indices, Mask
from detector.core.jit import tight_kernel


def suppress(boxes: Floats, scores: Floats, max_iou: float, max_cover: float = 1.0) -> Indices:
    """The rows to keep, best first: those that overlap no better kept box beyond either limit.

    Cover is the shared area as a part of the smaller box.
    """
    # Of two boxes that touch, one's centre is within its own width of the other's. Looking only
    # that far keeps huge images from taking quadratic time.
    centres, widths = (boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 2] - boxes[:, 0]
    across = centres.argsort(kind="stable")
    line = centres[across]
    starts, stops = line.searchsorted(centres - widths), line.searchsorted(centres + widths)
    order = (-scores).argsort(kind="stable")
    kept, beaten = np.zeros((2, len(boxes)), np.bool_)
    _keep(boxes, order, across, starts, stops, float(max_iou), float(max_cover), kept, beaten)
    return order[kept[order]]


@tight_kernel
def _keep(
    boxes: Floats,
    order: Indices,
    across: Indices,
    starts: Indices,
    stops: Indices,
    max_iou: float,
    max_cover: float,
    kept: Mask,
    beaten: Mask,
) -> None:
    for row in order:
        near = across[starts[row] : stops[row]]
        for other in near:
            if beaten[row] or (kept[other] and _clash(boxes, row, other, max_iou, max_cover)):
                break
        else:
            kept[row] = True
            for other in near:
                beaten[other] |= _clash(boxes, row, other, max_iou, max_cover)


@tight_kernel
def _clash(boxes: Floats, i: int, j: int, max_iou: float, max_cover: float) -> bool:
    width = min(boxes[i, 2], boxes[j, 2]) - max(boxes[i, 0], boxes[j, 0])
    height = min(boxes[i, 3], boxes[j, 3]) - max(boxes[i, 1], boxes[j, 1])
    if width <= 0 or height <= 0:
        return False
    first = (boxes[i, 2] - boxes[i, 0]) * (boxes[i, 3] - boxes[i, 1])
    second = (boxes[j, 2] - boxes[j, 0]) * (boxes[j, 3] - boxes[j, 1])
    shared = width * height
    return shared > max_iou * (first + second - shared) or shared > max_cover * min(first, second)
