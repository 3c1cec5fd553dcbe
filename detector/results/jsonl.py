"""JSON Lines: a line for each picture or frame, with or without people."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field, FiniteFloat

from detector.core.errors import DetectorError
from detector.core.text import lines, opening
from detector.results.result import Result
from detector.results.saved import Row, Saved, checked_row, parse_json, reference
from detector.results.writing import LineWriter

TrackId = Annotated[int, Field(gt=-(2**63), lt=2**63)]


class JsonLinesWriter(LineWriter[Result]):
    def is_log(self, path: Path) -> bool:
        return bool(re.match(r'\{"source": .*, "clock": [^,]+, "detections": ', opening(path)))

    def _lines(self, result: Result) -> str:
        place = result.place()
        if self.live:
            place.setdefault("clock")
        return json.dumps(place | {"detections": list(result.people())}) + "\n"


@dataclass(slots=True)
class _Person:
    box: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    score: FiniteFloat
    probability: FiniteFloat | None = None
    id: TrackId | None = None


@dataclass(slots=True)
class _Line:
    source: str
    detections: list[_Person]
    frame: int = 0
    time: float | None = None


def recognises(start: str) -> bool:
    return start.startswith("{") and bool(re.search(r'"detections"\s*:', start))


def read(path: Path) -> Saved:
    saved: Saved = {}
    for place, text in lines(path):
        line = parse_json(_Line, text, place)
        image = reference(line.source, line.frame, line.time)
        if image in saved:
            raise DetectorError(f"{place}: {image} has an earlier line too")
        try:
            saved[image] = [
                checked_row(Row(one.box, one.score, one.probability, one.id))
                for one in line.detections
            ]
        except ValueError as error:
            raise DetectorError(f"{place}: {error}") from None
    return saved
