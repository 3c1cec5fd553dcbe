"""Labelled images, whatever format they came in."""

from dataclasses import dataclass, field
from pathlib import Path

from detector.core.arrays import Floats
from detector.core.boxes import as_boxes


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


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    samples: tuple[Sample, ...]
    problems: tuple[str, ...] = ()
    """What was wrong with the labels and was skipped or mended, a line each."""

    def __len__(self) -> int:
        return len(self.samples)
