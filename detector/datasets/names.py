"""What the names of a dataset's files and folders say."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from detector.core.folders import files_in
from detector.media.images import IMAGE_SUFFIXES

IMAGE_FOLDERS = (
    *("images", "jpegimages", "pngimages", "img", "imgs", "frames", "data"),
    *("image_2", "leftimg8bit"),  # KITTI and CityPersons
)
LABEL_FOLDERS = ("annotations", "labels", "xml", "xmls", "json", "jsons", "label_2")
HELD_OUT = ("val", "test")

_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validate", "validation", "eval", "evaluation"), "val"),
    **dict.fromkeys(("test", "tests", "testing", "holdout", "heldout"), "test"),
    "trainval": "trainval",
}
_FILLER_WORDS = {
    "boxes",
    "coco",
    "dev",
    "gt",
    "half",
    "list",
    "set",
    *IMAGE_FOLDERS,
    *LABEL_FOLDERS,
}
_RUN_TOGETHER = re.compile("^(mini|coco)|(set|data|dataset|dev|images|labels|list|no)$")
"""As in minival, testset and trainvalno5k."""


def folded(name: str) -> str:
    """A file name without differences of case, or of how macOS spells accents."""
    return unicodedata.normalize("NFC", name).lower()


def stem(name: str) -> str:
    """What an image's name and its label file's have in common."""
    return folded(name.rpartition(".")[0])


def images_in(folder: Path) -> list[Path]:
    return files_in(folder, IMAGE_SUFFIXES)


def telling_words(name: str) -> list[str]:
    """The words and numbers of a name, but for those such as `images` that any dataset has."""
    name = re.sub(r"(?i)(h[eo]ld)[ _-]?out", r"\1out", name)
    words = map(str.lower, re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", name))
    return [word for word in words if word not in _FILLER_WORDS]


@lru_cache(maxsize=4096)
def split_named(name: str) -> str | None:
    """The split whose word stands anywhere in a name. Of two, the held-out one is safer."""
    found = {_SPLIT_WORDS.get(_RUN_TOGETHER.sub("", word)) for word in telling_words(name)}
    if re.search(r"(?i)train[\W_]?val", name) and "test" not in found:
        return "trainval"
    return next((split for split in ("test", "val", "train") if split in found), None)


def is_split(name: str) -> bool:
    """Whether a name says nothing but its split: `val2017` does, `train_station` does not."""
    words = [word for word in telling_words(name) if not word.isdigit()]
    return bool(words) and all(word in _SPLIT_WORDS for word in words)


def split_of(names: Sequence[str]) -> str | None:
    """The split of a path: the innermost name's, except that test/train_station is a test."""
    deciding = [name for name in names if is_split(name)] or names
    return next(filter(None, map(split_named, reversed(deciding))), None)
