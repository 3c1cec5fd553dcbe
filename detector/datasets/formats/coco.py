"""COCO JSON. A box is left, top, width and height, in pixels that count from 0."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import FiniteFloat, TypeAdapter, ValidationError

from detector.core.folders import files_in, subfolder
from detector.core.text import opening, read_text
from detector.datasets.finder import image_folders
from detector.datasets.labels import Entry, Reading, from_corner, mostly_hidden

NAME = "COCO JSON"

_SIGNATURE = re.compile(r'"(images|annotations|categories)"\s*:\s*\[')
_OTHER_TASKS = ("captions_", "image_info_", "panoptic_", "stuff_")


@dataclass(slots=True)
class _Image:
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


@dataclass(slots=True)
class _Annotation:
    image_id: int | str
    category_id: int
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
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


def find(path: Path) -> list[Path]:
    if path.is_file():
        return [path] if path.suffix.lower() == ".json" else []
    files = [
        file
        for folder in (path, subfolder(path, "annotations"))
        for file in (files_in(folder, [".json"]) if folder else [])
        if not file.name.startswith(_OTHER_TASKS) and _SIGNATURE.search(opening(file))
    ]
    # COCO's own keypoint files repeat the people of its instance files.
    return [file for file in files if file.name.startswith("instances")] or files


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    try:
        file = TypeAdapter(_File).validate_json(read_text(source))
    except ValidationError as error:
        reading.errors += _explained(source, error)
        return
    names = {category.id: category.name for category in file.categories}
    reading.person_category_ids |= {id for id, name in names.items() if reading.is_person(name)}
    entries = _entries(source, file.images, reading)
    for index, each in enumerate(file.annotations):
        place = f"{source}: annotations[{index}]"
        if str(each.image_id) not in entries:
            reading.errors.append(f"{place}: no image has the id {each.image_id!r}")
        elif each.category_id not in names:
            reading.errors.append(f"{place}: no category has the id {each.category_id}")
        elif entry := entries[str(each.image_id)]:
            hidden = mostly_hidden(each.vis_ratio) or mostly_hidden(each.visibility)
            ignore = each.iscrowd or each.ignore or hidden
            reading.label(entry, names[each.category_id], from_corner(*each.bbox), place, ignore)
    yield from filter(None, entries.values())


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
            path = reading.images.find([image.file_name], folders)
            size = image.width or 0, image.height or 0
            entries[str(image.id)] = Entry(path, place, stated_size=size, image_id=image.id)
    return entries


def _explained(source: Path, error: ValidationError) -> Iterator[str]:
    for fault in error.errors(include_url=False, include_input=False):
        key = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"])
        yield f"{source}: {key.lstrip('.') or 'not a COCO label file'}: {fault['msg']}"
