"""MOTChallenge sequences.

A row of gt.txt is frame, id, left, top, width, height, confidence, and then either class and
visibility (2016 onwards) or three world coordinates (2015). Frames and pixels count from 1.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from detector.datasets.files import images_in, lines, number
from detector.datasets.labels import MIN_VISIBLE, Entry, Label, Reading, from_corner

NAME = "MOTChallenge"

_PEDESTRIAN = (1, -1)
_DISTRACTORS = (2, 7, 8, 12, 13)
"""Person on a vehicle, static person, distractor, reflection and crowd."""


def find(path: Path) -> list[Path]:
    if path.name == "gt.txt":
        return [path]
    truth = path / "gt" / "gt.txt"
    # MOT17 ships each sequence three times, differing only in the public detections.
    first_copy = path.parent / re.sub("-(FRCNN|SDP)$", "-DPM", path.name)
    return [truth] if truth.is_file() and first_copy else []


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    frames = _frames(source.absolute().parent.parent)
    for place, line in lines(source):
        with reading.at(place):
            row = [number(value) for value in re.split(r"\s*[,;]\s*|\s+", line.rstrip(",; "))]
            if len(row) < 6:
                raise ValueError("expected frame, id, left, top, width, height")
            if row[0] not in frames:
                raise ValueError(f"the image of frame {row[0]:g} is missing")
            confidence = row[6] if len(row) > 6 else 1
            kind, visible = row[7:9] if len(row) == 9 else (1, 1)
            ignore = confidence == 0 or kind in _DISTRACTORS or 0 <= visible < MIN_VISIBLE
            box = from_corner(row[2] - 1, row[3] - 1, row[4], row[5])
            if kind in _PEDESTRIAN or ignore:
                frames[int(row[0])].labels.append(Label(box, ignore, place))
    yield from frames.values()


def _frames(folder: Path) -> dict[int, Entry]:
    images = images_in(folder / "img1")
    return {
        int(i.stem): Entry(i, str(i), sequence=folder.name, image_id=int(i.stem)) for i in images
    }
