"""Telling from a path which label files it stands for, and in which format."""

from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from detector.core.errors import DetectorError
from detector.core.folders import folders_in
from detector.datasets.formats import coco, crops, mot, pascal, table, voc, yolo
from detector.datasets.names import split_named

FORMATS = (pascal, mot, coco, voc, yolo, table, crops)
"""Where one folder holds labels in several formats, the earliest wins."""

_MAX_DEPTH = 3


class LabelSet(NamedTuple):
    format: ModuleType
    path: Path
    split: str | None


def recognise(path: Path) -> list[LabelSet]:
    if not path.exists():
        raise DetectorError(f"{path}: no such file or folder")
    if label_sets := _search(path.resolve() if path.name in ("", "..") else path, _MAX_DEPTH):
        return label_sets
    names = ", ".join(format.NAME for format in FORMATS)
    raise DetectorError(f"{path}: found no labels in a known layout ({names})")


def _search(path: Path, depth: int) -> list[LabelSet]:
    for format in FORMATS:
        if found := format.find(path):
            return [LabelSet(format, each, split_named(each.stem)) for each in found]
    label_sets = []
    for folder in folders_in(path) if depth else []:
        with suppress(PermissionError):  # such as a drive's lost+found
            for labels in _search(folder, depth - 1):
                label_sets.append(labels._replace(split=labels.split or split_named(folder.name)))
    return _of_one_dataset(path, label_sets)


def _of_one_dataset(root: Path, label_sets: list[LabelSet]) -> list[LabelSet]:
    boxed = {labels.format.NAME: labels.path for labels in label_sets if labels.format is not crops}
    if len(boxed) > 1:
        found = ", ".join(f"{name} in {path}" for name, path in boxed.items())
        raise DetectorError(f"{root}: holds several datasets ({found}); give the ones to use")
    # INRIA's root also holds crops of its own photographs, which must not count twice.
    return [s for s in label_sets if not boxed or s.format is not crops or s.path.parent == root]
