"""Telling from a path which label files it stands for, and in which format."""

from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from detector.core.errors import DetectorError
from detector.datasets.files import folders_in, split_named
from detector.datasets.formats import coco, crops, mot, pascal, table, voc, yolo

FORMATS = (pascal, mot, coco, voc, yolo, table, crops)
"""Where one folder holds labels in several formats, the earliest wins."""

_MAX_DEPTH = 3


class Source(NamedTuple):
    format: ModuleType
    path: Path
    split: str | None


def recognise(path: Path) -> list[Source]:
    if not path.exists():
        raise DetectorError(f"{path}: no such file or folder")
    if sources := _search(path.resolve() if path.name in ("", "..") else path, _MAX_DEPTH):
        return sources
    names = ", ".join(format.NAME for format in FORMATS)
    raise DetectorError(f"{path}: found no labels in a known layout ({names})")


def _search(path: Path, depth: int) -> list[Source]:
    for format in FORMATS:
        if found := format.find(path):
            return [Source(format, each, split_named(each.stem)) for each in found]
    sources = []
    for folder in folders_in(path) if depth else []:
        with suppress(PermissionError):  # such as a drive's lost+found
            for source in _search(folder, depth - 1):
                sources.append(source._replace(split=source.split or split_named(folder.name)))
    return _of_one_dataset(path, sources)


def _of_one_dataset(root: Path, sources: list[Source]) -> list[Source]:
    boxed = {source.format.NAME: source.path for source in sources if source.format is not crops}
    if len(boxed) > 1:
        found = ", ".join(f"{name} in {path}" for name, path in boxed.items())
        raise DetectorError(f"{root}: holds several datasets ({found}); give the ones to use")
    # INRIA's root also holds crops of its own photographs, which must not count twice.
    return [s for s in sources if not boxed or s.format is not crops or s.path.parent == root]
