"""COCO JSON. A box is left, top, width and height, in pixels that count from 0."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import FiniteFloat

from detector.core.errors import DetectorError
from detector.core.parsing import from_json
from detector.core.text import opening, read_text
from detector.datasets.finder import image_folders
from detector.datasets.formats import labelme
from detector.datasets.formats.common import files_at
from detector.datasets.labels import (
    NOWHERE,
    Entry,
    Reading,
    from_corner,
    is_score,
    mark_fractions,
)

NAME = "COCO JSON"

_SIGNATURE = re.compile(r'"(images|annotations|categories)"\s*:\s*\[')
_OUR_RESULTS = re.compile(r'"frame": \d+, "time": ')
"""Where nobody was found, there is no score to tell them by."""
_OTHER_TASKS = ("captions_", "image_info_", "panoptic_", "stuff_")


@dataclass(slots=True)
class _Image:
    id: int | str
    file_name: str = ""
    im_name: str = ""
    """CityPersons' word for it."""
    width: float | None = None
    height: float | None = None


@dataclass(slots=True)
class _Annotation:
    image_id: int | str
    category_id: int
    bbox: list[FiniteFloat] | None = None
    iscrowd: bool | None = None
    ignore: bool | None = None
    vis_ratio: float = 1
    visibility: float = 1


@dataclass(slots=True)
class _Category:
    id: int
    name: str


@dataclass(slots=True)
class _File:
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


@dataclass(slots=True)
class _Scored:
    score: float | None = None


@dataclass(slots=True)
class _Scores:
    annotations: list[_Scored]


def find(path: Path) -> list[Path]:
    if path.is_file():
        return [path] if path.suffix.lower() == ".json" and not labelme.find(path) else []
    files = [
        file
        for file in files_at(path, ".json")
        if not file.name.startswith(_OTHER_TASKS) and _SIGNATURE.search(opening(file))
    ]
    # COCO's own keypoint files repeat the people of its instance files.
    repeats = {
        f.name.replace("instances", "person_keypoints") for f in files if "instances" in f.name
    }
    return [file for file in files if file.name not in repeats and not _holds_results(file)]


def _holds_results(file: Path) -> bool:
    with suppress(ValueError, DetectorError):  # reading it names the fault
        text = read_text(file)
        if _OUR_RESULTS.search(text[:1000]):
            return True
        if '"score"' in text:
            return any(is_score(each.score) for each in from_json(_Scores, text, "").annotations)
    return False


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    file = from_json(_File, read_text(source), "a COCO label file")
    names = {category.id: category.name for category in file.categories}
    reading.person_category_ids |= {id for id, name in names.items() if reading.is_person(name)}
    entries = _entries(source, file.images, reading)
    for index, each in enumerate(file.annotations):
        place = f"{source}: annotations[{index}]"
        with reading.at(place):
            if str(each.image_id) not in entries:
                raise ValueError(f"no image has the id {each.image_id!r}")
            if each.category_id not in names:
                raise ValueError(f"no category has the id {each.category_id}")
            if each.bbox and len(each.bbox) != 4:
                raise DetectorError(f"{place}.bbox: expected left, top, width and height")
            if entry := entries[str(each.image_id)]:
                box = from_corner(*each.bbox) if each.bbox else NOWHERE
                visible = min((s for s in (each.vis_ratio, each.visibility) if s >= 0), default=1)
                ignore = bool(each.iscrowd or each.ignore)
                reading.label(entry, names[each.category_id], box, place, ignore, visible=visible)
    found = list(filter(None, entries.values()))
    mark_fractions(found)
    yield from found


def _entries(source: Path, images: list[_Image], reading: Reading) -> dict[str, Entry | None]:
    """By id, with None for an image that is missing."""
    folders = image_folders(source)
    entries: dict[str, Entry | None] = {}
    for index, image in enumerate(images):
        place = f"{source}: images[{index}]"
        with reading.at(place):
            if str(image.id) in entries:
                raise ValueError(f"an earlier image has the id {image.id!r} too")
            entries[str(image.id)] = None
            path = reading.images.find(_spellings(image), folders)
            size = image.width or 0, image.height or 0
            entries[str(image.id)] = Entry(path, place, stated_size=size, image_id=image.id)
    return entries


def _spellings(image: _Image) -> list[str]:
    if not (name := image.file_name or image.im_name):
        raise ValueError("has no file_name")
    # Cityscapes keeps each image in the folder of the city that its name begins with.
    city = re.fullmatch("([a-z-]+)_[0-9_]+leftImg8bit.png", name)
    return [name, f"{city[1]}/{name}"] if city else [name]
