"""KITTI's object labels, a text file per image. Pixels count from 0.

A line is class, truncation, occlusion, angle, left, top, right, bottom, and seven values in 3D.
Results add a score.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from detector.core.folders import files_in
from detector.core.text import lines, opening, spaced_numbers
from detector.datasets.finder import image_folders
from detector.datasets.formats.common import folders_with
from detector.datasets.labels import Entry, Reading, mostly_hidden
from detector.datasets.lists import listed_in
from detector.datasets.names import is_split

NAME = "KITTI"

SIGNATURE = re.compile(r"(?m)^[^\W\d][^\d\n:]{0,60}([ \t]+-?[\d.,]+){7}")
_LINE = re.compile(r"(.*?)\s+(?=[-+.\d])(.*)")
_LARGELY_OCCLUDED = 2


def find(path: Path) -> list[Path]:
    if path.is_file():
        return [path] if path.suffix.lower() == ".txt" and SIGNATURE.search(opening(path)) else []
    return folders_with(path, ".txt", SIGNATURE)


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    home = source if source.is_dir() else source.parent
    folders, held_out = image_folders(home), _validation(home)
    for file in files_in(source, [".txt"]) or [source]:
        if is_split(file.stem) and not SIGNATURE.search(opening(file)):
            continue  # a list of images
        with reading.at(file):
            entry = Entry(reading.images.find([file.stem], folders), str(file))
            entry.split = "val" if file.stem in held_out else None
            for place, line in lines(file):
                with reading.at(place):
                    _add(entry, line, file, place, reading)
            yield entry


def _add(entry: Entry, line: str, file: Path, place: str, reading: Reading) -> None:
    parts = _LINE.fullmatch(line)
    if not parts or len(values := spaced_numbers(parts[2])) not in (7, 14, 15):
        raise ValueError("expected a class and 14 numbers, of which the 4th to 7th are the box")
    truncated, occluded, _, left, top, right, bottom = values[:7]
    reading.check_score(values[14] if values[14:] else None, file)
    ignore = occluded >= _LARGELY_OCCLUDED or mostly_hidden(1 - truncated)
    reading.label(entry, parts[1], (left, top, right, bottom), place, ignore)


def _validation(labels: Path) -> set[str]:
    """KITTI publishes no test labels, so people hold a part of training/ out in a list."""
    training = labels.absolute().parent
    file = training.parent / "ImageSets" / "val.txt"
    return set(listed_in(file)) if training.name == "training" and file.is_file() else set()
