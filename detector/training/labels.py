"""What an image's labels say about a box."""

from dataclasses import dataclass, field, replace

import numpy as np

from detector.core.arrays import Floats, Indices, Mask
from detector.core.boxes import areas, as_boxes, heights, intersections, iou, with_aspect
from detector.datasets.dataset import Sample

_NEGATIVE_IOU = 0.4
_NESTED = 0.7
_IGNORED = 0.2
_PART = 0.5
"""Below this part of a label's height, a window is not on the whole person. A taller one may be,
since a label can fit just what is in view."""


@dataclass(frozen=True, eq=False)
class Vetted(Sample):
    """An image whose `people` are those to learn from."""

    passed_over: Floats = field(default_factory=as_boxes)
    """Other people, labelled or not. Unlike an ignore region, each is known to be just one."""
    untidy: bool = False
    """Whether many labels of its source are doubtful."""

    def for_scoring(self) -> Sample:
        return replace(self, ignored=np.vstack([self.ignored, self.passed_over]))


def nearest_people(boxes: Floats, people: Floats, aspect: float) -> tuple[Indices, Floats]:
    """For each box, the person that it overlaps most, and their IoU at the standard width."""
    overlaps = iou(with_aspect(boxes, aspect), with_aspect(people, aspect))
    return overlaps.argmax(axis=1), overlaps.max(axis=1)


def is_labelled(boxes: Floats, sample: Sample, aspect: float) -> Mask:
    """Whether the labels tell what is in each box.

    Where people are left unlabelled, they do only for boxes inside or around a labelled person.
    """
    shared = _cover(with_aspect(boxes, aspect), with_aspect(sample.people, aspect))
    return (shared.max(axis=1, initial=0) > _NESTED) | sample.exhaustive


def is_negative(boxes: Floats, sample: Vetted, aspect: float) -> Mask:
    """Background, or a person's part or surroundings."""
    boxes = with_aspect(boxes, aspect)
    # The label of someone who is cut off may end at the picture's edge, where their window goes on.
    in_view = with_aspect(boxes.clip(0, sample.size * 2), aspect) if sample.size else boxes
    people = with_aspect(sample.people, aspect)
    overlaps = np.maximum(iou(boxes, people), iou(in_view, people)).max(axis=1, initial=0)
    clear = (_cover(boxes, sample.ignored) < _IGNORED).all(axis=1)
    parts = heights(boxes)[:, None] < _PART * heights(sample.passed_over)
    clear &= (parts | (_cover(boxes, sample.passed_over) < _IGNORED)).all(axis=1)
    return (overlaps < _NEGATIVE_IOU) & clear & is_labelled(boxes, sample, aspect)


def _cover(boxes: Floats, others: Floats) -> Floats:
    """What each box shares with each of the others, as a part of the smaller."""
    smaller = np.minimum(areas(boxes)[:, None], areas(others))
    return intersections(boxes, others) / smaller
