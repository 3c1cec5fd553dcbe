"""YOLO, a text file per image, with or without a data.yaml.

A line is the class number, then the centre, width and height as fractions of the image. An image
with no file, or an empty one, has nobody in it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from detector.core.errors import DetectorError
from detector.core.folders import files_in, names_in, subfolder, tree
from detector.core.text import lines, number, opening, read_text
from detector.datasets.finder import tails
from detector.datasets.labels import Box, Entry, Reading, from_centre
from detector.datasets.names import images_in, split_named, stem
from detector.media.images import IMAGE_SUFFIXES

NAME = "YOLO"

_YAML = (".yaml", ".yml")
_CLASS_LISTS = ("classes.txt", "classes.names", "obj.names", "_darknet.labels", "labels.txt")
_NOT_LABELS = {"classes", "labels", "readme", "train", "val", "valid", "test"}
_MAX_FRACTION = 2
"""A box may overhang the image, but a larger value is surely in pixels."""

Splits = dict[str | None, list[Path]]


@dataclass(frozen=True)
class _Classes:
    names: dict[int, str]
    keypoints: bool = False
    """Values after the box are a pose, not more corners of an outline."""


def find(path: Path) -> list[Path]:
    if path.is_file():
        return [path] if path.suffix.lower() in _YAML else []
    if description := _description_in(path):
        return [description]
    images = subfolder(path, "images") or _counterpart(path, "labels", "images") or path
    labels = _counterpart(images, "images", "labels")
    if labels and any(names_in(folder, [".txt"]) for folder in tree(labels)):
        return [images]
    stems = set(map(stem, names_in(images, [".txt"])))
    return [images] if stems & set(map(stem, names_in(images, IMAGE_SUFFIXES))) else []


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    if source.is_dir():
        classes, splits = _classes_near(source), _splits_below(source)
    else:
        description = _parsed(source)
        classes = _classes_in(description) or _classes_near(source.parent)
        splits = _splits_listed(source, description, reading)
    for split, images in splits.items():
        entries = list(_entries(images, split, classes, reading))
        if any(entry.place != str(entry.path) for entry in entries):
            yield from entries
        elif images:
            # Far likelier unlabelled than a whole split with nobody in it.
            reading.problems.append(f"{images[0].parent}: has no label files; left out")
    if not classes and reading.other_classes and reading.is_person("person"):
        reading.problems.append(f"{source}: nothing names the classes, so 0 is taken as person")


def _entries(
    images: list[Path], split: str | None, classes: _Classes | None, reading: Reading
) -> Iterator[Entry]:
    by_folder = defaultdict(list)
    for image in images:
        by_folder[image.parent].append(image)
    for folder, among in by_folder.items():
        homes = [folder, *filter(None, [_counterpart(folder, "images", "labels")])]
        files = {stem(file.name): file for home in homes for file in files_in(home, [".txt"])}
        for image in among:
            file = files.get(stem(image.name)) or files.get(image.name.lower())
            entry = Entry(image, str(file or image), relative=True, split=split)
            if file:
                with reading.at(file):
                    _add_labels(entry, file, classes, reading)
            yield entry
        names = names_in(folder, IMAGE_SUFFIXES)
        for orphan in sorted(files.keys() - map(stem, names) - set(map(str.lower, names))):
            if not _NOT_LABELS & {orphan.partition(".")[0]}:
                reading.errors.append(f"{files[orphan]}: its image is missing from {folder}")


def _add_labels(entry: Entry, file: Path, classes: _Classes | None, reading: Reading) -> None:
    for place, line in lines(file):
        with reading.at(place):
            # Spaces separate the values, so a comma inside one is a decimal comma.
            kind, *values = (number(word.rstrip(",").replace(",", ".")) for word in line.split())
            box = _box(values, classes is not None and classes.keypoints)
            reading.label(entry, _class_name(kind, classes, reading), box, place)


def _box(values: list[float], keypoints: bool) -> Box:
    if len(values) < 4:
        raise ValueError("expected a class, then the centre's x and y, the width and the height")
    outline = len(values) > 4 and len(values) % 2 == 0 and not keypoints
    if max(map(abs, values if outline else values[:4])) > _MAX_FRACTION:
        raise ValueError("expected fractions of the image's size, from 0 to 1")
    if outline:
        return min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])
    return from_centre(*values[:4])


def _class_name(kind: float, classes: _Classes | None, reading: Reading) -> str:
    if kind < 0 or not kind.is_integer() or (classes and kind not in classes.names):
        raise ValueError(f"no class has the number {kind:g}")
    digits = str(int(kind))
    if reading.is_person(digits):
        return digits
    return (classes.names if classes else {0: "person"}).get(int(kind), digits)


def _counterpart(folder: Path, old: str, new: str) -> Path | None:
    """The folder whose path has `new` in place of the last `old`, such as labels/train."""
    parts = folder.absolute().parts
    for index in reversed(range(len(parts))):
        if parts[index].lower() == old:
            other = subfolder(Path(*parts[:index]), new)
            other = other and other.joinpath(*parts[index + 1 :])
            return other if other and other.is_dir() else None
    return None


def _description_in(folder: Path) -> Path | None:
    files = [f for f in files_in(folder, _YAML) if re.search(r"(?m)^\W*names\W*:", opening(f))]
    return min(files, key=lambda file: file.stem not in ("data", "dataset"), default=None)


def _parsed(file: Path) -> dict[str, Any]:
    try:
        description = yaml.safe_load(read_text(file))
    except (yaml.YAMLError, RecursionError) as error:
        raise DetectorError(f"{file}: not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(description, dict):
        raise DetectorError(f"{file}: expected the keys names, train and val")
    return {str(key).lower(): value for key, value in description.items()}


def _classes_in(description: dict[str, Any]) -> _Classes | None:
    if not (names := description.get("names")):
        return None
    if not isinstance(names, dict):
        names = dict(enumerate(names if isinstance(names, list) else [names]))
    return _Classes({int(number(k)): str(v) for k, v in names.items()}, "kpt_shape" in description)


def _classes_near(images: Path) -> _Classes | None:
    """The class names that a folder of images, its labels or the root above them hold."""
    images = images.absolute()
    labels = _counterpart(images, "images", "labels")
    depth = 2 if split_named(images.name) or split_named(images.parent.name) else 1
    for folder in filter(None, (labels, images, *images.parents[:depth])):
        if description := _description_in(folder):
            return _classes_in(_parsed(description))
        for name in _CLASS_LISTS:
            if (folder / name).is_file():
                return _classes_in({"names": [line for _, line in lines(folder / name)]})
    return None


def _splits_below(root: Path) -> Splits:
    splits: Splits = defaultdict(list)
    for folder in tree(root):
        named = filter(None, map(split_named, folder.relative_to(root).parts))
        splits[next(named, None)] += images_in(folder)
    return splits


def _splits_listed(file: Path, description: dict[str, Any], reading: Reading) -> Splits:
    listed = {split: value for key, value in description.items() if (split := split_named(key))}
    if not any(listed.values()):
        return _splits_below(subfolder(file.parent, "images") or file.parent)
    root = _located(str(description.get("path") or "."), [file.parent])
    roots = [*filter(None, [root]), file.parent]
    splits: Splits = defaultdict(list)
    for split, value in listed.items():
        for written in map(str, filter(None, value if isinstance(value, list) else [value])):
            if found := _located(written, roots):
                splits[split] += _images_of(found, roots, reading)
            else:
                # Exports name a test split whether or not they have one.
                faults = reading.problems if split == "test" else reading.errors
                faults.append(f"{file}: the {split} images {written!r} are missing")
    return splits


def _located(written: str, roots: list[Path]) -> Path | None:
    # Roboflow writes ../train/images for a folder that lies beside the file.
    spellings = [written.removeprefix("../"), written]
    tried = [root / each for each in spellings for root in roots]
    tried += [root / below / name for below, name in tails(written) for root in roots]
    return next((path for path in tried if path.exists()), None)


def _images_of(source: Path, roots: Iterable[Path], reading: Reading) -> Iterator[Path]:
    """The images below a folder, or those that a text file lists."""
    if source.is_dir():
        yield from (image for folder in tree(source) for image in images_in(folder))
        return
    folders = [source.parent, *roots]
    for place, line in lines(source):
        with reading.at(place):
            yield reading.images.find([line], folders)
