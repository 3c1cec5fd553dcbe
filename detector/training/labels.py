"""What an image's labels say about a box."""

import numpy as np

from detector.core.arrays import Floats, Mask
from detector.core.boxes import areas, intersections, iou, with_aspect
from detector.datasets.dataset import Sample

_NEGATIVE_IOU = 0.3
_NESTED = 0.7
_IGNORED = 0.2


def nearest_people(boxes: Floats, people: Floats, aspect: float) -> tuple[Floats, Floats]:
    """For each box, the person that it overlaps most, and their IoU at the standard width."""
    overlaps = iou(with_aspect(boxes, aspect), with_aspect(people, aspect))
    return people[overlaps.argmax(axis=1)], overlaps.max(axis=1)


def is_labelled(boxes: Floats, sample: Sample, aspect: float) -> Mask:
    """Whether the labels tell what is in each box.

    Where people are left unlabelled, they do only for boxes inside or around a labelled person.
    """
    shared = _cover(with_aspect(boxes, aspect), with_aspect(sample.people, aspect))
    return (shared > _NESTED) | sample.exhaustive


def is_negative(boxes: Floats, sample: Sample, aspect: float) -> Mask:
    """Background, or a person's part or surroundings."""
    boxes = with_aspect(boxes, aspect)
    overlaps = iou(boxes, with_aspect(sample.people, aspect)).max(axis=1, initial=0)
    clear = _cover(boxes, sample.ignored) < _IGNORED
    return (overlaps < _NEGATIVE_IOU) & clear & is_labelled(boxes, sample, aspect)


def _cover(boxes: Floats, others: Floats) -> Floats:
    """The most that each box shares with one of the others, as a part of the smaller."""
    smaller = np.minimum(areas(boxes)[:, None], areas(others))
    return (intersections(boxes, others) / smaller).max(axis=1, initial=0)
