"""Deciding which detections are right. Dollár's benchmark and COCO share this greedy rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from detector.core.arrays import Floats, Indices, Mask
from detector.core.boxes import as_boxes, with_aspect
from detector.core.jit import kernel

FALSE = -1
"""The match of a detection that is no person."""
IGNORED = -2
"""The match of a detection inside an ignore region."""


@dataclass(frozen=True, eq=False)
class ImageBoxes:
    """The boxes of many images in one array, an image at a time."""

    xyxy: Floats
    images: Indices
    """The number of each box's image, never falling."""

    @classmethod
    def join(cls, per_image: Sequence[Floats]) -> "ImageBoxes":
        images = np.repeat(np.arange(len(per_image)), [len(boxes) for boxes in per_image])
        return cls(np.concatenate([as_boxes(), *per_image]), images)

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, rows: Indices | Mask) -> "ImageBoxes":
        return ImageBoxes(self.xyxy[rows], self.images[rows])

    def with_person_aspect(self) -> "ImageBoxes":
        return replace(self, xyxy=with_aspect(self.xyxy))

    def starts(self, images: int) -> Indices:
        """The row at which each of the first `images` images begins, and the last one ends."""
        return np.searchsorted(self.images, np.arange(images + 1))


def match(
    found: ImageBoxes, people: ImageBoxes, ignored: ImageBoxes, overlap: float = 0.5
) -> Indices:
    """For each detection, the row of its person in `people`, or FALSE, or IGNORED.

    Each image's detections must come best first. Each takes the free person with the highest IoU,
    if that reaches `overlap`. Failing that, it is ignored if `overlap` of it is in one region.
    """
    images = int(found.images.max(initial=-1)) + 1
    return _match(
        found.xyxy,
        found.images,
        people.xyxy,
        people.starts(images),
        ignored.xyxy,
        ignored.starts(images),
        float(overlap),
    )


@kernel
def _match(
    found: Floats,
    images: Indices,
    people: Floats,
    people_starts: Indices,
    ignored: Floats,
    ignored_starts: Indices,
    overlap: float,
) -> Indices:
    matches = np.full(len(found), FALSE)
    taken = np.zeros(len(people), np.bool_)
    for row, image in enumerate(images):
        box = found[row]
        area = _shared_area(box, box)
        best = overlap
        for person in range(people_starts[image], people_starts[image + 1]):
            shared = _shared_area(box, people[person])
            if shared > 0 and not taken[person]:
                iou = shared / (area + _shared_area(people[person], people[person]) - shared)
                if iou >= best:
                    best, matches[row] = iou, person
        if matches[row] != FALSE:
            taken[matches[row]] = True
            continue
        covered = 0.0
        for region in range(ignored_starts[image], ignored_starts[image + 1]):
            covered = max(covered, _shared_area(box, ignored[region]))
        if covered > 0 and covered / area >= overlap:
            matches[row] = IGNORED
    return matches


@kernel
def _shared_area(first: Floats, second: Floats) -> float:
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    return max(width, 0.0) * max(height, 0.0)
