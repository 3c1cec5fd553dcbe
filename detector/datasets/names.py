"""What the names of a dataset's files and folders say."""

import re
from pathlib import Path

from detector.core.folders import files_in
from detector.media.images import IMAGE_SUFFIXES

_SPLIT_WORDS = {
    "train": "train",
    "training": "train",
    "trainval": "trainval",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "eval": "val",
    "test": "test",
    "testing": "test",
}
_FILLER_WORDS = {"annotations", "boxes", "coco", "data", "dev", "half", "images", "labels", "set"}


def stem(name: str) -> str:
    """What an image's name and its label file's have in common."""
    return name.rpartition(".")[0].lower()


def images_in(folder: Path) -> list[Path]:
    return files_in(folder, IMAGE_SUFFIXES)


def split_named(name: str) -> str | None:
    """The split that a name stands for: `instances_val2017` does, `train_station` does not."""
    words = [word for word in re.findall("[a-z]{2,}", name.lower()) if word not in _FILLER_WORDS]
    return _SPLIT_WORDS.get(words[-1]) if words else None
