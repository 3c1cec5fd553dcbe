"""Greedy non-maximum suppression."""

import math

import numpy as np

from detector.core.arrays import Floats, Indices, Mask
from detector.core.jit import tight_kernel
from detector.core.settings import SearchSettings

_Limits = tuple[float, float, float, float, float]


def suppress(
    boxes: Floats, scores: Floats, settings: SearchSettings, final: bool = True
) -> Indices:
    """The rows to keep, best first: those that no better kept box overlaps or covers too much.

    Until the scores are `final`, a box gives way only to its duplicate, or to one with a `lead`.
    """
    early = (0.0, 1.0) if final else (settings.lead or math.inf, settings.duplicate_iou)
    limits = settings.max_iou, settings.max_cover, settings.min_part, *early
    # Of two boxes that touch, one's centre is within its own width of the other's. Looking only
    # that far keeps huge images from taking quadratic time.
    centres, widths = (boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 2] - boxes[:, 0]
    across = centres.argsort(kind="stable")
    line = centres[across]
    starts, stops = line.searchsorted(centres - widths), line.searchsorted(centres + widths)
    order = (-scores).argsort(kind="stable")
    kept, beaten = np.zeros((2, len(boxes)), np.bool_)
    _keep(boxes, scores, order, across, starts, stops, limits, kept, beaten)
    return order[kept[order]]


@tight_kernel
def _keep(
    boxes: Floats,
    scores: Floats,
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
            if beaten[row] or (kept[other] and _beats(boxes, scores, other, row, limits)):
                break
        else:
            kept[row] = True
            for other in near:
                beaten[other] |= _beats(boxes, scores, row, other, limits)


@tight_kernel
def _beats(boxes: Floats, scores: Floats, i: int, j: int, limits: _Limits) -> bool:
    """Whether box i, which is the better, suppresses box j."""
    max_iou, max_cover, min_part, lead, duplicate_iou = limits
    width = min(boxes[i, 2], boxes[j, 2]) - max(boxes[i, 0], boxes[j, 0])
    height = min(boxes[i, 3], boxes[j, 3]) - max(boxes[i, 1], boxes[j, 1])
    if width <= 0 or height <= 0:
        return False
    first = (boxes[i, 2] - boxes[i, 0]) * (boxes[i, 3] - boxes[i, 1])
    second = (boxes[j, 2] - boxes[j, 0]) * (boxes[j, 3] - boxes[j, 1])
    shared = width * height
    union = first + second - shared
    # Someone far off, who is seen beside someone near, is no part of them.
    distant = boxes[i, 3] - boxes[i, 1] < min_part * (boxes[j, 3] - boxes[j, 1])
    clash = shared > max_iou * union or (shared > max_cover * min(first, second) and not distant)
    return (clash and scores[i] - scores[j] >= lead) or shared > duplicate_iou * union
