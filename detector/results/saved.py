"""What every reader gives: boxes, under whatever the file calls their image."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from detector.core.boxes import as_boxes
from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.core.parsing import Shape, from_json
from detector.media.addresses import is_url
from detector.media.images import IMAGE_SUFFIXES


@dataclass(frozen=True, slots=True)
class ImageName:
    path: str

    def __str__(self) -> str:
        return self.path


@dataclass(frozen=True, slots=True)
class ImageId:
    id: str

    def __str__(self) -> str:
        return f"image id {self.id}"


@dataclass(frozen=True, slots=True)
class VideoFrame:
    video: str
    number: int
    """From 1."""

    def __str__(self) -> str:
        return f"frame {self.number} of {self.video}"


Reference = ImageName | ImageId | VideoFrame


class Row(NamedTuple):
    box: tuple[float, float, float, float]
    score: float
    probability: float | None = None
    id: int | None = None


Saved = dict[Reference, list[Row]]


def reference(source: str, frame: int, time: float | None) -> Reference:
    """A picture goes by its name, even where it was searched as a frame of a film."""
    is_picture = PurePath(source).suffix.lower() in IMAGE_SUFFIXES and not is_url(source)
    if is_picture or (time is None and not frame):
        return ImageName(source)
    return VideoFrame(source, frame + 1)


def checked_row(row: Row) -> Row:
    x0, y0, x1, y1 = row.box
    if x1 < x0 or y1 < y0:
        raise ValueError("a box is not x0, y0, x1, y1 with the near corner first")
    return row


def as_detections(rows: list[Row], *, tracked: bool) -> Detections:
    """Best first. Of a `tracked` file, a row without an id gets -1."""
    rows = sorted(rows, key=lambda row: -row.score)
    chances = [row.probability for row in rows]
    ids = [-1 if row.id is None else row.id for row in rows]
    return Detections(
        as_boxes([row.box for row in rows]),
        np.array([row.score for row in rows], np.float64),
        None if None in chances else np.array(chances, np.float64),
        np.array(ids, np.int64) if tracked else None,
    )


def parse_json(shape: type[Shape], text: str, place: object) -> Shape:
    try:
        return from_json(shape, text, "results")
    except ValueError as error:
        raise DetectorError(f"{place}: {error}") from None
