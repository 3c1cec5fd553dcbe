"""CrowdHuman's odgt, a line of JSON per image. Boxes are left, top, width and height, from 0."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from detector.core.parsing import from_json
from detector.core.text import lines, opening
from detector.datasets.finder import image_folders
from detector.datasets.formats.common import JsonBox, files_at
from detector.datasets.labels import Entry, Reading, from_corner

NAME = "CrowdHuman odgt"


@dataclass(slots=True)
class _Extra:
    ignore: bool = False


@dataclass(slots=True)
class _Object:
    tag: str
    fbox: JsonBox
    """The full body."""
    vbox: JsonBox | None = None
    """Its visible part."""
    extra: _Extra = field(default_factory=_Extra)


@dataclass(slots=True)
class _Line:
    ID: str
    gtboxes: list[_Object]


def find(path: Path) -> list[Path]:
    if path.is_file():
        return [path] if path.suffix.lower() == ".odgt" else []
    return [file for file in files_at(path, ".odgt") if '"dtboxes"' not in opening(file)]


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    folders = image_folders(source)
    for place, text in lines(source):
        with reading.at(place):
            line = from_json(_Line, text, "a line of odgt")
            entry = Entry(reading.images.find([line.ID], folders), place, photograph=True)
            for each in line.gtboxes:
                # A mask covers a crowd, a reflection or a picture of people.
                name = "ignore" if each.tag == "mask" else each.tag
                box, visible = from_corner(*each.fbox), _visible_share(each)
                reading.label(entry, name, box, place, each.extra.ignore, visible=visible)
            yield entry


def _visible_share(person: _Object) -> float:
    full = person.fbox[2] * person.fbox[3]
    return person.vbox[2] * person.vbox[3] / full if person.vbox and full else 1
