"""Finding and reading the files of a dataset, forgiving what other computers do to them."""

import math
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from detector.core.errors import DetectorError
from detector.media.images import IMAGE_SUFFIXES

MAX_LABEL_BYTES = 2 * 2**30
"""The largest label file. COCO's own largest is a quarter of this."""

_SPLIT_WORDS = {
    "train": ("train", "training", "trainval"),
    "val": ("val", "valid", "validation", "eval"),
    "test": ("test", "testing"),
}


def read_text(path: Path, limit: int = -1) -> str:
    """The text of a label file, or its first `limit` characters."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        if os.fstat(file.fileno()).st_size > MAX_LABEL_BYTES:
            raise DetectorError(f"{path}: is over the limit of {MAX_LABEL_BYTES >> 30} GiB")
        text = file.read(limit)
    if "\0" in text:
        raise DetectorError(f"{path}: is not UTF-8 text; save it as UTF-8")
    return text


def lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is neither blank nor a comment, after its place as `file:line`."""
    for count, line in enumerate(read_text(path).split("\n"), 1):
        if (line := line.strip()) and not line.startswith("#"):
            yield f"{path}:{count}", line


def number(value: object) -> float:
    """A finite number, or a ValueError that quotes what stood in its place."""
    try:
        if math.isfinite(result := float(value)):  # type: ignore[arg-type]
            return result
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"expected a number, found {value!r:.40}")


def listing(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, without the hidden files that macOS and editors leave."""
    if not folder.is_dir():
        return []
    with os.scandir(folder) as found:
        visible = [each for each in found if not each.name.startswith((".", "__MACOSX"))]
    return sorted(visible, key=lambda each: each.name)


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    endings = tuple(suffixes)
    return [folder / each.name for each in listing(folder) if each.name.lower().endswith(endings)]


def images_in(folder: Path) -> list[Path]:
    return files_in(folder, IMAGE_SUFFIXES)


def folders_in(folder: Path) -> list[Path]:
    return [folder / each.name for each in listing(folder) if each.is_dir()]


def tree(folder: Path) -> list[Path]:
    """The folder and all below it. Links are followed, each folder once."""
    found, seen = [folder], {folder.resolve()}
    for parent in found:
        for child in folders_in(parent):
            if child.resolve() not in seen:
                seen.add(child.resolve())
                found.append(child)
    return found


def subfolder(folder: Path, *names: str) -> Path | None:
    """The first of `names` that is a folder inside `folder`, in any letter case."""
    found = {each.name.lower(): each for each in folders_in(folder)}
    return next((found[name] for name in names if name in found), None)


def split_named(name: str) -> str | None:
    """ "train", "val" or "test", if a name such as `instances_val2017` says so."""
    words = set(re.findall("[a-z]+", name.lower()))
    return next((split for split, forms in _SPLIT_WORDS.items() if words & set(forms)), None)


def natural_order(text: str) -> str:
    """A sort key that puts frame9 before frame10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), text)


class ImageFinder:
    """Finds images by the names that label files give them, listing each folder only once."""

    def __init__(self) -> None:
        self._indexes: dict[tuple[Path, str], dict[str, Path]] = {}

    def find(self, name: str, folders: Iterable[Path]) -> Path | None:
        """Try `name` in each folder, then without the leading folders of another computer."""
        *parents, base = name.strip().replace("\\", "/").split("/")
        for start in range(len(parents) + 1):
            for folder in folders:
                index = self._index(folder, "/".join([*parents[start:], ""]))
                if found := index.get(base) or index.get(base.lower()):
                    return found
        return None

    def _index(self, folder: Path, below: str) -> dict[str, Path]:
        if (folder, below) not in self._indexes:
            images = images_in(folder / below)
            self._indexes[folder, below] = (
                {image.stem.lower(): image for image in images}
                | {image.name.lower(): image for image in images}
                | {image.name: image for image in images}
            )
        return self._indexes[folder, below]
