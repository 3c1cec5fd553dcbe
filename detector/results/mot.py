"""MOTChallenge's text, which counts frames and pixels from 1, and has -1 for what is unknown."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.folders import names_in
from detector.core.text import lines
from detector.media.images import IMAGE_SUFFIXES
from detector.results.result import Result, corner_and_size
from detector.results.saved import Row, Saved, VideoFrame
from detector.results.writing import ImageIds, LineWriter

_MOST_FRAMES = 10**7
"""A larger number in a name is a date or a time."""


class MotWriter(LineWriter[Result]):
    def __init__(self, path: Path, ids: ImageIds, *, live: bool = False) -> None:
        super().__init__(path, live=live)
        self._ids = ids

    def _lines(self, result: Result) -> str:
        frame, found = self._ids.get(result.source, result.frame + 1), result.detections
        confidences = found.scores if found.probabilities is None else found.probabilities
        text = ""
        for person, confidence in zip(result.people(), confidences.tolist(), strict=True):
            x, y, width, height = corner_and_size(person["box"])
            # Probabilities crowd towards 1, and keep their order only with many digits.
            text += (
                f"{frame},{person.get('id', -1)},{x + 1:.2f},{y + 1:.2f},"
                f"{width},{height},{confidence:.10g},-1,-1,-1\n"
            )
        return text


def frame_numbers(pictures: Sequence[Path]) -> list[int] | None:
    """The rising numbers in the names of one folder's pictures, if they have such.

    As in MOTChallenge labels, they are one higher where the folder counts from 0.
    """
    numbers = [_number(picture.name) for picture in pictures]
    if len({picture.parent for picture in pictures}) != 1 or min(numbers) < 0:
        return None
    if numbers[-1] >= _MOST_FRAMES or any(a >= b for a, b in pairwise(numbers)):
        return None
    from_zero = numbers[0] == 0 or 0 in map(_number, names_in(pictures[0].parent, IMAGE_SUFFIXES))
    return [number + from_zero for number in numbers]


def _number(name: str) -> int:
    return int([-1, *re.findall("[0-9]+", name.rpartition(".")[0])][-1])


def read(path: Path) -> Saved:
    from detector.datasets.formats.mot import row_values

    frames: dict[int, list[Row]] = defaultdict(list)
    for place, line in lines(path):
        try:
            if values := row_values(line):
                frame, row = _row(values)
                frames[frame].append(row)
        except (ValueError, csv.Error) as error:
            cause = f"neither JSON, CSV with a source and x0, nor a row of MOT text: {error}"
            raise DetectorError(f"{place}: {cause}") from None
    return {VideoFrame(str(path), frame): rows for frame, rows in frames.items()}


def _row(values: list[float]) -> tuple[int, Row]:
    """A tracker's row may end before the score."""
    if not 6 <= len(values) <= 10:
        raise ValueError("expected frame, id, left, top, width, height, score and up to three more")
    frame, track, left, top, width, height, score = [*values, 1][:7]
    if frame < 1 or not frame.is_integer():
        raise ValueError(f"frames count 1, 2, 3, so {frame:g} is not one")
    if not track.is_integer() or track >= 2**53:
        raise ValueError(f"{track:g} is not a track's number")
    if width < 0 or height < 0:
        raise ValueError("the box has a negative size")
    box = (left - 1, top - 1, left - 1 + width, top - 1 + height)
    return int(frame), Row(box, score, id=int(track) if track >= 0 else None)
