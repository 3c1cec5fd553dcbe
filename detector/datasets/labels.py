"""What every format's reader fills in: the labels as written, before any checking."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from detector.core.errors import DetectorError
from detector.datasets.finder import ImageFinder

PERSON_NAMES = ("person", "persons", "people", "pedestrian", "pedestrians", "human")
IGNORE_NAMES = frozenset(
    {"ignore", "ignored", "ignore region", "ignored regions", "dontcare", "crowd", "person group"}
    | {"person?", "person sitting", "sitting person", "other person", "rider", "cyclist"}
)
"""Classes that are not pedestrians but would be harmful as background."""
MIN_VISIBLE = 0.5
"""A person with less than this share in view is mostly hidden, and becomes an ignore region."""

Box = tuple[float, float, float, float]


class Label(NamedTuple):
    box: Box
    ignore: bool
    place: str
    """Where it is written, for messages."""
    track: int = 0
    """From 1, for a person whom a tracker should follow."""


@dataclass(slots=True)
class Entry:
    """One image as its label file describes it. `Sample` explains the fields that they share."""

    path: Path
    place: str
    labels: list[Label] = field(default_factory=list)
    stated_size: tuple[float, float] | None = None
    relative: bool = False
    """Boxes are fractions of the image's width and height."""
    exhaustive: bool = True
    counted: bool = True
    photograph: bool = False
    """Known not to be a video frame, whatever its name suggests."""
    tracked: bool = False
    """The labels say who is who from frame to frame."""
    sequence: str | None = None
    image_id: int | str | None = None
    split: str | None = None


class Reading:
    """What accumulates while one dataset is read."""

    def __init__(self, person_names: Iterable[str]) -> None:
        self.person_names = frozenset(map(_plain, person_names))
        self.images = ImageFinder()
        self.problems: list[str] = []
        """What was skipped or mended. Work can go on."""
        self.errors: list[str] = []
        """What the user must put right first."""
        self.other_classes: Counter[str] = Counter()
        self.names_a_person = False
        self.person_category_ids: set[int] = set()

    def is_person(self, name: str) -> bool:
        return _plain(name) in self.person_names

    def label(
        self,
        entry: Entry,
        name: str | None,
        box: Box,
        place: str,
        ignore: bool = False,
        track: int = 0,
    ) -> None:
        """Add a box of the class `name` as a person, an ignore region or background.

        The name is None where the format itself says that this is a person.
        """
        if name is None or self.is_person(name):
            self.names_a_person = True
            entry.labels.append(Label(box, ignore, place, track))
        elif _plain(name) in IGNORE_NAMES:
            entry.labels.append(Label(box, True, place))
        else:
            self.other_classes[name] += 1

    @contextmanager
    def at(self, place: object) -> Iterator[None]:
        """Record a fault in the block as an error at `place` and go on, so that all are named."""
        try:
            yield
        except DetectorError as error:
            self.errors.append(str(error))
        except (ValueError, OSError, csv.Error) as error:
            self.errors.append(f"{place}: {error}")


def from_corner(left: float, top: float, width: float, height: float) -> Box:
    return left, top, left + width, top + height


def from_centre(x: float, y: float, width: float, height: float) -> Box:
    return from_corner(x - width / 2, y - height / 2, width, height)


def mostly_hidden(visible: float) -> bool:
    """By a visible share, where a negative one means unknown."""
    return 0 <= visible < MIN_VISIBLE


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    """A class name without differences of case, width and punctuation."""
    return " ".join(re.findall(r"(?:[^\W_]|\?)+", unicodedata.normalize("NFKC", name).casefold()))
