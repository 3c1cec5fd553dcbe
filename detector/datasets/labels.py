"""What every format's reader fills in: the labels as written, before any checking."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from detector.core.errors import DetectorError
from detector.datasets.classes import PERSON_NAMES, are_things, may_hold_people, plain
from detector.datasets.finder import ImageFinder

IGNORE_FLAGS = ("ignore", "ignored", "difficult", "crowd", "iscrowd", "is_crowd")
"""What people call a tick box of their own that makes a person an ignore region."""
MIN_VISIBLE = 0.5
"""A person with less than this share in view is mostly hidden, and becomes an ignore region."""

Box = tuple[float, float, float, float]
Point = tuple[float, float]

NOWHERE: Box = (0, 0, -1, -1)
"""For somebody who is labelled without a box. Like any reversed box, it stops the mining."""


class Label(NamedTuple):
    box: Box
    ignore: bool
    place: str
    """Where it is written, for messages."""
    track: int = 0
    """From 1, for a person whom a tracker should follow."""
    visible: float = 1
    """The share that nothing hides."""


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

    def __init__(
        self, given: Path, person_names: Iterable[str], skip_unreadable: bool = False
    ) -> None:
        self.given, self.skip_unreadable = given, skip_unreadable
        self.person_names = frozenset(map(plain, person_names))
        self._background = PERSON_NAMES if are_things(self.person_names) else ()
        self.problems: list[str] = []
        """What was skipped or mended. Work can go on."""
        self.errors: list[str] = []
        """What the user must put right first."""
        self.images = ImageFinder(self.problems)
        self.left_out: list[Path] = []
        """Labelled images that a problem already accounts for."""
        self.other_classes: Counter[str] = Counter()
        self.ignored_classes: Counter[str] = Counter()
        self.names_a_person = False
        self.person_category_ids: set[int] = set()

    def is_person(self, name: str) -> bool:
        return plain(name) in self.person_names

    def label(
        self,
        entry: Entry,
        name: str | None,
        box: Box,
        place: str,
        ignore: bool = False,
        track: int = 0,
        visible: float = 1,
    ) -> None:
        """Add a box of the class `name` as a person, an ignore region or background.

        The name is None where the format itself says that this is a person. A negative
        `visible` share means unknown.
        """
        if name is None or self.is_person(name):
            self.names_a_person = True
            ignore = ignore or mostly_hidden(visible)
            entry.labels.append(Label(box, ignore, place, track, 1 if visible < 0 else visible))
        elif may_hold_people(name) and plain(name) not in self._background:
            self.ignored_classes[name] += 1
            entry.labels.append(Label(box, True, place))
        elif not name.strip():
            raise ValueError("the box has no class")
        elif "\ufffd" in name and not all(map(str.isascii, self.person_names)):
            raise ValueError(f"the class {name!r:.40} is not UTF-8; save the file as UTF-8")
        else:
            self.other_classes[name] += 1

    def check_score(self, score: float | None, file: Path) -> None:
        """Refuse a detector's results, unless the user pointed at them."""
        if is_score(score) and self.given.is_dir() and not self.given.samefile(file.parent):
            raise ValueError(
                "has a score, as a detector's results do; "
                f"to take those for labels, give {file if file.name == 'gt.txt' else file.parent}"
            )

    def at(self, place: object) -> "_Recorder":
        """Record a fault in the block as an error at `place` and go on, so that all are named."""
        return _Recorder(place, self.errors)


@dataclass(slots=True)
class _Recorder:
    """Entered for every box, where `contextmanager` would cost several times as much."""

    place: object
    errors: list[str]

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if error is None or not isinstance(error, (DetectorError, ValueError, OSError, csv.Error)):
            return False
        named = isinstance(error, DetectorError)
        self.errors.append(str(error) if named else f"{self.place}: {error}")
        return True


def from_corner(left: float, top: float, width: float, height: float) -> Box:
    return left, top, left + width, top + height


def from_centre(x: float, y: float, width: float, height: float) -> Box:
    return from_corner(x - width / 2, y - height / 2, width, height)


def enclosing(points: Collection[Point]) -> Box:
    if not points:
        return NOWHERE
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def mostly_hidden(visible: float) -> bool:
    """By a visible share, where a negative one means unknown."""
    return 0 <= visible < MIN_VISIBLE


def is_score(value: float | None) -> bool:
    """Labels that have a place for a score fill it with a constant."""
    return value not in (None, -1, 0, 1)


def mark_fractions(entries: Collection[Entry]) -> None:
    """Notice a file whose boxes are all fractions: no person is two pixels from the corner."""
    if all(max(label.box[2:]) < 2 for entry in entries for label in entry.labels):
        for entry in entries:
            entry.relative = True
