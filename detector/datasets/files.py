"""Finding and reading the files of a dataset, forgiving what other computers do to them."""

import math
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from detector.core.errors import DetectorError
from detector.media.images import IMAGE_SUFFIXES

MAX_LABEL_BYTES = 2 * 2**30
"""The largest label file. COCO's own largest is a quarter of this."""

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


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_LABEL_BYTES:
        raise DetectorError(f"{path}: is over the limit of {MAX_LABEL_BYTES >> 30} GiB")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise DetectorError(f"{path}: is not UTF-8 text; save it as UTF-8")
    return text


def opening(path: Path) -> str:
    """Enough of a file to tell whether it holds labels."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(2**16)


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


def cell_number(text: str, separator: str) -> float:
    """A number from a table. Where commas do not separate the cells, one is a decimal point."""
    if separator == ",":
        return number(text)
    # Semicolons come from the countries that group thousands with a point.
    if re.fullmatch("[1-9][.,][0-9]{3}" if separator == ";" else "[1-9],[0-9]{3}", text):
        raise ValueError(f"{text!r} could have thousands or decimals; save numbers as 1234.56")
    return number(text.replace(",", "."))


def flag(value: object) -> bool:
    """A yes or no, however it is spelt. Nothing at all means no."""
    word = str(value).strip().lower()
    if word in ("", "none", "false", "no", "unspecified"):
        return False
    return word in ("true", "yes") or number(value) > 0


def listing(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, without the hidden files that macOS and editors leave."""
    if not folder.is_dir():
        return []
    with os.scandir(folder) as found:
        return [each for each in found if not each.name.startswith((".", "__MACOSX"))]


def names_in(folder: Path, suffixes: Collection[str]) -> list[str]:
    endings = tuple(suffixes)
    found = (each for each in listing(folder) if each.name.lower().endswith(endings))
    return sorted(each.name for each in found if not each.is_dir())


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    return [folder / name for name in names_in(folder, suffixes)]


def stem(name: str) -> str:
    """What an image's name and its label file's have in common."""
    return name.rpartition(".")[0].lower()


def images_in(folder: Path) -> list[Path]:
    return files_in(folder, IMAGE_SUFFIXES)


def folders_in(folder: Path) -> list[Path]:
    return sorted(folder / each.name for each in listing(folder) if each.is_dir())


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
    """The split that a name stands for: `instances_val2017` does, `train_station` does not."""
    words = [word for word in re.findall("[a-z]{2,}", name.lower()) if word not in _FILLER_WORDS]
    return _SPLIT_WORDS.get(words[-1]) if words else None


def natural_order(text: str) -> str:
    """A sort key that puts frame9 before frame10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), text)
