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
    rows = {}
    for place, line in lines(source):
        with reading.at(place):
            if row := row_values(line):
                rows[place] = _checked(row, frames)
    if not rows and not reading.errors:
        raise ValueError("has no rows")
    tracks = {row[1] for row in rows.values()}
    tracked = min(tracks, default=-1) >= 0
    for place, (frame, track, *rest) in rows.items():
        track = int(track) + (0 in tracks) if tracked else 0
        _add(frames[frame], track, rest, place, classes, reading)
    for entry in frames.values():
        entry.tracked = tracked
        yield entry


def frame_rate(frames: Path) -> float | None:
    """The rate of a folder of frames, if a seqinfo.ini in it or its parent states one."""
    for folder in frames, frames.resolve().parent:
        if rate := _stated_number(_stated(folder), "frameRate", folder):
            return rate if rate > 0 else None
    return None


def row_values(line: str) -> list[float]:
    separator = next((each for each in ";\t," if each in line), " ")
    cells = next(csv.reader([line.rstrip(",;\t ")], delimiter=separator, skipinitialspace=True))
    return [cell_number(cell.strip(", "), separator) for cell in cells]


def _checked(row: list[float], frames: dict[float, Entry]) -> list[float]:
    if not 6 <= len(row) <= 10:
        raise ValueError("expected frame, id, left, top, width, height and up to four more values")
    if row[0] not in frames:
        raise ValueError(f"the image of frame {row[0]:g} is missing")
    if abs(row[1]) >= 2**53:
        raise ValueError(f"the id {row[1]:g} is too large")
    return row


def _add(
    frame: Entry,
    track: int,
    values: list[float],
    place: str,
    classes: dict[float, str],
    reading: Reading,
) -> None:
    left, top, width, height, *rest = values
    confidence, kind, visible = [*rest[: 1 if len(rest) == 4 else 3], 1, 1, 1][:3]
    name = classes.get(kind, f"{kind:g}")
    box = from_corner(left - 1, top - 1, width, height)
    if name in _DISTRACTORS and not reading.is_person(name):
        frame.labels.append(Label(box, True, place))
        return
    # Other datasets loaded alongside may have needed other person names.
    known = name == "pedestrian"
    ignore = confidence == 0 or mostly_hidden(visible)
    reading.label(frame, None if known else name, box, place, ignore, track if confidence else 0)


def _stated(sequence: Path) -> dict[str, str]:
    """What seqinfo.ini says, by keys in lower case."""
    info = sequence / "seqinfo.ini"
    pairs = (line.partition("=") for _, line in lines(info)) if info.is_file() else ()
    return {key.strip().lower(): value.strip(' "') for key, _, value in pairs}


def _stated_number(stated: dict[str, str], key: str, sequence: Path) -> float:
    try:
        return number(stated.get(key.lower()) or 0)
    except ValueError as error:
        raise DetectorError(f"{sequence / 'seqinfo.ini'}: {key}: {error}") from None


def _frames(sequence: Path) -> dict[float, Entry]:
    info, stated = sequence / "seqinfo.ini", _stated(sequence)
    size = _stated_number(stated, "imWidth", sequence), _stated_number(stated, "imHeight", sequence)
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
