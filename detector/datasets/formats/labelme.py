"""LabelMe JSON, a file per image. A shape is a list of points, in pixels that count from 0."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import FiniteFloat

from detector.core.folders import files_in
from detector.core.parsing import from_json
from detector.core.text import opening, read_text
from detector.datasets.finder import image_folders
from detector.datasets.formats.common import folders_with, image_names
from detector.datasets.labels import IGNORE_FLAGS, Entry, Point, Reading, enclosing

NAME = "LabelMe JSON"

_SIGNATURE = re.compile(r'"(shapes|imagePath|imageData)"\s*:')


@dataclass(slots=True)
class _Shape:
    label: str
    points: list[tuple[FiniteFloat, FiniteFloat]]
    shape_type: str | None = None
    group_id: int | str | None = None
    flags: dict[str, bool] | None = None
    difficult: bool | None = None
    score: float | None = None


@dataclass(slots=True)
class _File:
    shapes: list[_Shape]
    imagePath: str = ""
    imageWidth: float | None = None
    imageHeight: float | None = None


def find(path: Path) -> list[Path]:
    if path.is_file():
        return [path] if path.suffix.lower() == ".json" and _SIGNATURE.search(opening(path)) else []
    return folders_with(path, ".json", _SIGNATURE)


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    folders = image_folders(source if source.is_dir() else source.parent)
    for file in files_in(source, [".json"]) or [source]:
        with reading.at(file):
            if _SIGNATURE.search(text := read_text(file)):
                yield _entry(file, from_json(_File, text, "a LabelMe file"), folders, reading)


def _entry(file: Path, content: _File, folders: list[Path], reading: Reading) -> Entry:
    path = reading.images.find(image_names(file, content.imagePath), folders)
    entry = Entry(path, str(file), stated_size=(content.imageWidth or 0, content.imageHeight or 0))
    # Shapes of one class and group are parts of one person, as on both sides of a lamp post.
    objects = defaultdict(list)
    for index, shape in enumerate(content.shapes):
        reading.check_score(shape.score, file)
        key = index if shape.group_id is None else (shape.label, shape.group_id)
        objects[key].append((index, shape))
    for parts in objects.values():
        index, first = parts[0]
        box = enclosing([point for _, shape in parts for point in _outline(shape)])
        flagged = any(
            on and name.lower() in IGNORE_FLAGS for name, on in (first.flags or {}).items()
        )
        ignore = flagged or bool(first.difficult)
        reading.label(entry, first.label, box, f"{file}: shapes[{index}]", ignore)
    return entry


def _outline(shape: _Shape) -> list[Point]:
    if shape.shape_type in ("point", "points", "line", "linestrip"):
        return []
    if shape.shape_type == "circle" and len(shape.points) == 2:
        (x, y), radius = shape.points[0], math.dist(*shape.points)
        return [(x - radius, y - radius), (x + radius, y + radius)]
    return shape.points
