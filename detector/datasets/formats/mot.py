"""MOTChallenge sequences.

A row of gt.txt is frame, id, left, top, width, height, confidence, and then either class and
visibility (2016 onwards) or three world coordinates (2015). Frames and pixels count from 1.
"""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.folders import folders_in
from detector.core.text import cell_number, lines, number
from detector.datasets.labels import Entry, Label, Reading, from_corner, mostly_hidden
from detector.datasets.names import images_in

NAME = "MOTChallenge"

_CLASSES = (
    *("pedestrian", "person on vehicle", "car", "bicycle", "motorbike", "non motorized vehicle"),
    *("static person", "distractor", "occluder", "occluder on the ground", "occluder full"),
    *("reflection", "crowd"),
)
_DISTRACTORS = {"person on vehicle", "static person", "distractor", "reflection", "crowd"}


def find(path: Path) -> list[Path]:
    if path.name == "gt.txt":
        return [path]
    # MOT17 ships each sequence three times, differing only in the public detections.
    copies = [folder for folder in folders_in(path) if re.search("-(DPM|FRCNN|SDP)$", folder.name)]
    sequences = {folder.name.rpartition("-")[0]: folder for folder in reversed(copies)}
    truths = (folder / "gt" / "gt.txt" for folder in sorted(sequences.values()) or [path])
    return [truth for truth in truths if truth.is_file()]


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    frames = _frames(source.absolute().parent.parent)
    own_classes = source.with_name("labels.txt")  # CVAT's addition
    names = [name for _, name in lines(own_classes)] if own_classes.is_file() else _CLASSES
    classes: dict[float, str] = {-1: names[0], **dict(enumerate(names, 1))} if names else {}
    place = None
    for place, line in lines(source):
        with reading.at(place):
            if row := row_values(line):
                _add(row, place, frames, classes, reading)
    if place is None:
        raise ValueError("has no rows")
    yield from frames.values()


def row_values(line: str) -> list[float]:
    separator = next((each for each in ";\t," if each in line), " ")
    cells = next(csv.reader([line.rstrip(",;\t ")], delimiter=separator, skipinitialspace=True))
    return [cell_number(cell.strip(", "), separator) for cell in cells]


def _add(
    row: list[float],
    place: str,
    frames: dict[float, Entry],
    classes: dict[float, str],
    reading: Reading,
) -> None:
    if not 6 <= len(row) <= 10:
        raise ValueError("expected frame, id, left, top, width, height and up to four more values")
    frame, _, left, top, width, height, *rest = row
    if frame not in frames:
        raise ValueError(f"the image of frame {frame:g} is missing")
    confidence, kind, visible = [*rest[: 1 if len(rest) == 4 else 3], 1, 1, 1][:3]
    name = classes.get(kind, f"{kind:g}")
    box = from_corner(left - 1, top - 1, width, height)
    if confidence == 0 or (name in _DISTRACTORS and not reading.is_person(name)):
        frames[frame].labels.append(Label(box, True, place))
    else:
        # Other datasets loaded alongside may have needed other person names.
        known = name == "pedestrian"
        reading.label(frames[frame], None if known else name, box, place, mostly_hidden(visible))


def _frames(sequence: Path) -> dict[float, Entry]:
    info = sequence / "seqinfo.ini"
    pairs = (line.partition("=") for _, line in lines(info)) if info.is_file() else ()
    stated = {key.strip().lower(): value.strip(' "') for key, _, value in pairs}
    try:
        size = number(stated.get("imwidth") or 0), number(stated.get("imheight") or 0)
    except ValueError as error:
        raise DetectorError(f"{info}: imWidth and imHeight: {error}") from None
    folder = sequence / (stated.get("imdir") or "img1")
    numbered = {
        int(digits[-1]): image
        for image in images_in(folder)
        if (digits := re.findall("[0-9]+", image.stem))
    }
    if not numbered:
        raise ValueError(f"found no numbered frames in {folder}")
    shift = 1 if 0 in numbered else 0
    return {
        n + shift: Entry(
            image, str(info), stated_size=size, sequence=sequence.name, image_id=n + shift
        )
        for n, image in numbered.items()
    }
