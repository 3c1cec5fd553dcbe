"""Labelled images, whatever format they came in."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from detector.core.arrays import Floats, Indices
from detector.core.boxes import as_boxes
from detector.core.errors import DetectorError

Role = Literal["any", "training", "evaluation", "spare"]


@dataclass(frozen=True, eq=False)
class Sample:
    """One image and its labels. Pixels are read only when needed."""

    path: Path
    people: Floats = field(default_factory=as_boxes)
    ignored: Floats = field(default_factory=as_boxes)
    """Regions that are never positives, never mined and never counted."""
    exhaustive: bool = True
    """Everyone visible is labelled, so the background is safe to mine."""
    counted: bool = True
    """The image takes part in evaluation. INRIA's protocol leaves out its person-free images."""
    sequence: str | None = None
    """The video that this is a frame of. A dataset lists such frames in order."""
    image_id: int | str | None = None
    """What result files call the image: COCO's id or MOT's frame number."""
    size: tuple[int, int] | None = None
    """The upright image's width and height. `load_dataset` always gives it."""
    source: str = ""
    """The path given to `load_dataset`, with the split if that path holds several."""
    role: Role = "any"
    """What the image is kept for, when it came from a root with several splits."""
    ids: Indices | None = None
    """The track of each of `people`, from 1. None where the labels have no tracks."""
    ignored_ids: Indices | None = None
    """Likewise for `ignored`: the track of a person who is hidden or out of view, else 0."""
    visibility: Floats | None = None
    """The share of each of `people` that is in view. None where nobody is known to be hidden."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Samples in a fixed order.

    A root with several splits loads whole, so training starts with `for_training()` and
    evaluation with `for_evaluation()`.
    """

    name: str
    samples: tuple[Sample, ...]
    problems: tuple[str, ...] = ()
    """What was wrong with the labels and was skipped or mended, a line each."""
    person_category_ids: frozenset[int] = frozenset()
    """The COCO categories taken as person. Empty for other formats."""
    formats: tuple[str, ...] = ()
    other_classes: Mapping[str, int] = field(default_factory=dict)
    """How many boxes of each other class were left as background."""
    class_name: str = "person"
    """What the labels are of."""

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        people = sum(len(sample.people) for sample in self.samples)
        return f"Dataset({self.name!r}, images={len(self)}, people={people})"

    def for_training(self) -> "Dataset":
        """Without the validation and test splits of any root that has several splits."""
        return self._kept_for("training")

    def for_evaluation(self) -> "Dataset":
        """Of a root with several splits, only its test split, or failing that its validation."""
        return self._kept_for("evaluation")

    def _kept_for(self, role: Role) -> "Dataset":
        if all(sample.role == "any" for sample in self.samples):
            return self
        kept = tuple(replace(s, role="any") for s in self.samples if s.role in ("any", role))
        if not kept:
            raise DetectorError(f"{self.name}: has no split for {role}; give the split to use")
        name = " + ".join(dict.fromkeys(sample.source for sample in kept))
        logging.getLogger("detector").info("Using %s for %s.", name, role)
        return replace(self, name=name, samples=kept)
