"""Telling from a path which label files it stands for, and in which format."""

from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from detector.core.errors import DetectorError
from detector.core.folders import folders_in
from detector.datasets.formats import (
    coco,
    crops,
    crowdhuman,
    cvat,
    kitti,
    labelme,
    mot,
    pascal,
    table,
    voc,
    yolo,
)
from detector.datasets.names import split_of

FORMATS = (pascal, mot, coco, voc, yolo, table, cvat, labelme, crowdhuman, kitti, crops)
"""Where one folder holds labels in several formats, the earliest wins."""

_MAX_DEPTH = 3


class LabelSet(NamedTuple):
    format: ModuleType
    path: Path
    split: str | None


def recognise(path: Path) -> list[LabelSet]:
    if not path.exists():
        raise DetectorError(f"{path}: no such file or folder")
    root = path.resolve() if path.name in ("", "..") else path
    if label_sets := _search(root, root, _MAX_DEPTH):
        return label_sets
    names = ", ".join(format.NAME for format in FORMATS)
    raise DetectorError(f"{path}: found no labels in a known layout ({names})")


def _search(root: Path, path: Path, depth: int) -> list[LabelSet]:
    for format in FORMATS:
        if found := format.find(path):
            return [LabelSet(format, each, _split(root, each)) for each in found]
    label_sets = []
    for folder in mot.without_copies(folders_in(path)) if depth else []:
        with suppress(PermissionError):  # such as a drive's lost+found
            label_sets += _search(root, folder, depth - 1)
    return _of_one_dataset(path, label_sets)


def _split(root: Path, labels: Path) -> str | None:
    """By the names below the root. Its own name says nothing of its parts."""
    root, labels = root.absolute(), labels.absolute()
    below = labels.relative_to(root).parts if labels.is_relative_to(root) else ()
    return split_of([*below[:-1], labels.stem] if below and labels.is_file() else below)


def _of_one_dataset(root: Path, label_sets: list[LabelSet]) -> list[LabelSet]:
    boxed = {labels.format.NAME: labels.path for labels in label_sets if labels.format is not crops}
    if len(boxed) > 1:
        found = ", ".join(f"{name} in {path}" for name, path in boxed.items())
        raise DetectorError(f"{root}: holds several datasets ({found}); give the ones to use")
    # INRIA's root also holds crops of its own photographs, which must not count twice.
    return [s for s in label_sets if not boxed or s.format is not crops or s.path.parent == root]
