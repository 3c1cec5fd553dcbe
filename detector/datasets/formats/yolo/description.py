"""What a data.yaml or Darknet's obj.data says: the classes, and the images of each split."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from detector.core.errors import DetectorError
from detector.core.folders import files_in, tree
from detector.core.text import lines, number, opening, read_text
from detector.datasets.finder import spelt_as_on_disk, tails
from detector.datasets.labels import Reading
from detector.datasets.names import images_in, is_split, split_named
from detector.media.images import IMAGE_SUFFIXES

SUFFIXES = (".yaml", ".yml", ".data")
_CLASS_LISTS = ("classes.txt", "classes.names", "obj.names", "_darknet.labels", "labels.txt")

Description = dict[str, Any]
Splits = dict[str | None, list[Path]]


@dataclass(frozen=True)
class Classes:
    names: dict[int, str]
    keypoints: bool = False
    """Values after the box are a pose, not more corners of an outline."""


def description_in(folder: Path) -> Path | None:
    files = [
        f for f in files_in(folder, SUFFIXES) if re.search(r"(?m)^\W*names\W*[:=]", opening(f))
    ]
    return min(
        files, key=lambda f: (f.suffix == ".data", f.stem not in ("data", "dataset")), default=None
    )


def parsed(file: Path) -> Description:
    if file.suffix.lower() == ".data":
        return _darknet(file)
    try:
        description = yaml.safe_load(read_text(file))
    except (yaml.YAMLError, RecursionError) as error:
        raise DetectorError(f"{file}: not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(description, dict):
        raise DetectorError(f"{file}: expected the keys names, train and val")
    return {str(key).lower(): value for key, value in description.items()}


def _darknet(file: Path) -> Description:
    pairs = (line.partition("=") for _, line in lines(file))
    stated = {key.strip().lower(): value.strip(' \t"') for key, _, value in pairs}
    names = _located(stated.get("names", ""), [file.parent])
    # Its `eval` names a metric, and no split.
    lists: Description = {key: stated.get(key) for key in ("train", "valid", "test")}
    return lists | (_class_list(names) if names and names.is_file() else {})


def _class_list(file: Path) -> Description:
    return {"names": [line for _, line in lines(file)]}


def classes_in(description: Description) -> Classes | None:
    if not (names := description.get("names")):
        return None
    if not isinstance(names, dict):
        names = dict(enumerate(names if isinstance(names, list) else [names]))
    return Classes({int(number(k)): str(v) for k, v in names.items()}, "kpt_shape" in description)


def classes_among(folders: list[Path]) -> Classes | None:
    """From the first folder that has a description or a list of names."""
    for folder in folders:
        if (file := description_in(folder)) and (classes := classes_in(parsed(file))):
            return classes
        for name in _CLASS_LISTS:
            if (folder / name).is_file():
                return classes_in(_class_list(folder / name))
    return None


def splits_in(description: Description, file: Path, reading: Reading) -> Splits | None:
    """None if it names none."""
    listed = {key: value for key, value in description.items() if value and is_split(key)}
    root = _located(str(description.get("path") or "."), [file.parent])
    roots = [*filter(None, [root]), file.parent]
    splits: Splits = defaultdict(list)
    for key, value in listed.items():
        split = split_named(key)
        for written in map(str, filter(None, value if isinstance(value, list) else [value])):
            errors = len(reading.errors)
            found = _located(written, roots)
            if images := list(images_of(found, roots, reading)) if found else []:
                splits[split] += images
            elif not found or reading.errors[errors:]:
                del reading.errors[errors:]  # one line for them all
                # Exports name a test split whether or not they have one.
                faults = reading.problems if split == "test" else reading.errors
                faults.append(f"{file}: the {split} images {written!r} are missing")
    return splits if listed else None


def is_image_list(file: Path) -> bool:
    rows = (row for row in opening(file).lower().splitlines()[:20] if not row.startswith("#"))
    return any(row.strip().endswith(tuple(IMAGE_SUFFIXES)) for row in rows)


def images_of(source: Path, roots: list[Path], reading: Reading) -> Iterator[Path]:
    """The images below a folder, those that a text file lists, or one image."""
    if source.is_dir():
        yield from (image for folder in tree(source) for image in images_in(folder))
    elif source.suffix.lower() in IMAGE_SUFFIXES:
        yield source
    else:
        folders = [source.parent, *roots]
        for place, line in lines(source):
            with reading.at(place):
                yield reading.images.find([line], folders)


def _located(written: str, roots: list[Path]) -> Path | None:
    # Roboflow writes ../train/images for a folder that lies beside the file.
    spellings = [written.removeprefix("../"), written]
    tried = [spelt_as_on_disk(root, each) for each in spellings for root in roots]
    tried += [root / below / name for below, name in tails(written) for root in roots]
    return next((path for path in tried if path.exists()), None)
