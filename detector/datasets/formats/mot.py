"""MOTChallenge sequences.

A row of gt.txt is frame, id, left, top, width, height, confidence, and then either class and
visibility (2016 onwards) or three world coordinates (2015). Frames and pixels count from 1.
"""

import csv
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.text import cell_number, lines, number
from detector.datasets.labels import Entry, Reading, from_corner, mostly_hidden
from detector.datasets.names import images_in

NAME = "MOTChallenge"

_CLASSES = (
    *("pedestrian", "person on vehicle", "car", "bicycle", "motorbike", "non motorized vehicle"),
    *("static person", "distractor", "occluder", "occluder on the ground", "occluder full"),
    *("reflection", "crowd"),
)


def find(path: Path) -> list[Path]:
    truth = path if path.name == "gt.txt" else path / "gt" / "gt.txt"
    return [truth] if truth.is_file() else []


def without_copies(folders: list[Path]) -> list[Path]:
    """MOT17 ships each sequence three times, differing only in the public detections."""
    kept: dict[str, Path] = {}
    for folder in folders:
        copy = re.fullmatch("(.*-)(DPM|FRCNN|SDP)", folder.name)
        kept.setdefault(copy[1] if copy and find(folder) else folder.name, folder)
    return list(kept.values())


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    sequence = source.absolute().parent.parent
    frames = _frames(sequence)
    own_classes = source.with_name("labels.txt")  # CVAT's addition
    names = [name for _, name in lines(own_classes)] if own_classes.is_file() else []
    classes = _classes(names, sequence)
    rows = {}
    for place, line in lines(source):
        with reading.at(place):
            if row := row_values(line):
                rows[place] = _checked(row, frames)
                reading.check_score(row[6] if row[6:] else None, source)
    if not rows and not reading.errors:
        raise ValueError("has no rows")
    # The last three of ten values are a place in the world, unless they read as classes.
    has_classes = _reads_as_classes(rows.values(), classes)
    if has_classes and not names:
        raise ValueError(
            "the 8th and 9th of ten values could be class and visibility, or a place in the "
            "world; drop the 10th for the first, or the last three for the second"
        )
    tracks = {row[1] for row in rows.values()}
    tracked = min(tracks, default=-1) >= 0
    for place, (frame, track, *rest) in rows.items():
        track = int(track) + (0 in tracks) if tracked else 0
        values = rest[:5] if len(rest) == 8 and not has_classes else rest
        _add(frames[frame], track, values, place, classes, reading)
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


def _classes(own: list[str], sequence: Path) -> dict[float, str]:
    names = own or _CLASSES
    classes: dict[float, str] = {-1: names[0], **dict(enumerate(names, 1))}
    if not own and sequence.name.startswith("MOT20"):
        classes[6] = "distractor"  # prams and the like, which only its protocol excuses
    return classes


def _reads_as_classes(rows: Collection[list[float]], classes: dict[float, str]) -> bool:
    """Whether all rows have ten values, and would be other than plain people with classes."""
    if not all(len(row) == 10 and row[7] in classes and -1 <= row[8] <= 1 for row in rows):
        return False
    return any(row[7] > 1 or mostly_hidden(row[8]) for row in rows)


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
    confidence, kind, visible = [*rest, 1, 1, 1][:3]
    name = classes.get(kind, f"{kind:g}")
    box = from_corner(left - 1, top - 1, width, height)
    # Other datasets loaded alongside may have needed other person names.
    known = name == "pedestrian"
    track = track if confidence else 0
    reading.label(frame, None if known else name, box, place, confidence == 0, track, visible)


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
