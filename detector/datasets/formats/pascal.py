"""INRIA Person and Penn-Fudan, which share the PASCAL 1.00 text format.

Corners are inclusive, and each file's header says whether pixels count from 0 or from 1.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from detector.core.folders import files_in, names_in, subfolder
from detector.core.text import lines, number, read_text
from detector.datasets.labels import Entry, Label, Reading
from detector.datasets.names import images_in

NAME = "PASCAL text"

_PAIR = r"\(([^,()]*),([^,()]*)\)"
_ORIGIN = re.compile(rf"top\W+left\W+pixel[^(\n]*{_PAIR}", re.IGNORECASE)
_CORNERS = re.compile(rf"\s*{_PAIR}\s*-\s*{_PAIR}")


def find(path: Path) -> list[Path]:
    labels = subfolder(path, "annotations", "annotation")
    if labels and subfolder(path, "pos", "pngimages") and names_in(labels, [".txt"]):
        return [labels]
    return []


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    folder = subfolder(source.parent, "pos", "pngimages")
    assert folder
    for file in files_in(source, [".txt"]):
        with reading.at(file):
            yield _entry(file, reading.images.find([file.stem], [folder]), reading)
    if negatives := subfolder(source.parent, "neg"):
        for image in images_in(negatives):
            yield Entry(image, str(image), counted=False, photograph=True)


def _entry(file: Path, image: Path, reading: Reading) -> Entry:
    # Both datasets leave some visible people unlabelled.
    entry = Entry(image, str(file), exhaustive=False, photograph=True)
    origin = _ORIGIN.search(read_text(file))
    first_x, first_y = map(number, origin.groups()) if origin else (1, 1)
    stated, written = None, 0
    for place, line in lines(file):
        key, _, value = " ".join(line.lower().split()).partition(":")
        with reading.at(place):
            if key.startswith("image size"):
                width, _, rest = value.partition("x")
                entry.stated_size = number(width), number(rest.partition("x")[0])
            elif key.startswith("objects with ground truth"):
                stated = number(value.partition("{")[0])
            elif key.startswith("bounding box"):
                written += 1
                if not (corners := _CORNERS.fullmatch(value)):
                    raise ValueError("expected a box as (Xmin, Ymin) - (Xmax, Ymax)")
                x0, y0, x1, y1 = map(number, corners.groups())
                box = x0 - first_x, y0 - first_y, x1 - first_x + 1, y1 - first_y + 1
                entry.labels.append(Label(box, False, place))
    if stated is None:
        raise ValueError("has no line 'Objects with ground truth'")
    if stated != written:
        raise ValueError(f"announces {stated:g} objects but has {written} boxes")
    return entry
