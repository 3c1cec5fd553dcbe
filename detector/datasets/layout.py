"""Telling from a path which label files it stands for, and in which format."""

from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from detector.core.errors import DetectorError
from detector.datasets.files import folders_in, split_named
from detector.datasets.formats import mot, pascal

FORMATS = (pascal, mot)
"""Where a folder holds labels in several formats, the earliest wins."""

_MAX_DEPTH = 3


class Source(NamedTuple):
    format: ModuleType
    path: Path
    split: str | None


def recognise(path: Path) -> list[Source]:
    if not path.exists():
        raise DetectorError(f"{path}: no such file or folder")
    if sources := _search(path, _MAX_DEPTH):
        return sources
    names = ", ".join(format.NAME for format in FORMATS)
    raise DetectorError(f"{path}: found no labels in a known layout ({names})")


def _search(path: Path, depth: int) -> list[Source]:
    for format in FORMATS:
        if found := format.find(path):
            return [Source(format, each, split_named(each.stem)) for each in found]
    below = {each: _search(each, depth - 1) for each in folders_in(path)} if depth else {}
    below = {folder: sources for folder, sources in below.items() if sources}
    splits = [
        source._replace(split=split_named(folder.name))
        for folder, sources in below.items()
        for source in sources
        if split_named(folder.name)
    ]
    return splits or [source for sources in below.values() for source in sources]
