"""The files in which detectors leave their results: COCO JSON, MOT text and JSON Lines."""

import csv
import logging
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError

from detector.core.errors import DetectorError
from detector.core.text import lines, opening, read_text
from detector.datasets.formats import mot
from detector.datasets.labels import PERSON_NAMES
from detector.evaluation.lookup import ImageId, ImageName, Reference, VideoFrame

Row = tuple[float, float, float, float, float]
"""x0, y0, x1, y1 and the score."""
Results = dict[Reference, list[Row]]
Parsed = TypeVar("Parsed")

_Length = Annotated[FiniteFloat, Field(ge=0)]
_log = logging.getLogger("detector")


def read_results(path: Path, categories: Collection[int], chosen: int | None) -> Results:
    """Recognise the format by the content, since each goes by several extensions.

    Of COCO's categories the `chosen` one is read, or else the file's or the dataset's for people.
    """
    start = opening(path).lstrip()
    if not start.startswith(("[", "{")):
        return _read_mot(path)
    if start.startswith("{") and re.search(r'"detections"\s*:', start):
        return _read_json_lines(path)
    if start.startswith("{"):
        file = _parse(TypeAdapter(_CocoFile), read_text(path), path)
    else:
        file = _CocoFile(_parse(TypeAdapter(list[_CocoResult]), read_text(path), path))
    return _from_coco(file, _person_categories(file, categories, chosen, path), path)


def _parse(shape: TypeAdapter[Parsed], text: str, place: object) -> Parsed:
    try:
        return shape.validate_json(text)
    except ValidationError as error:
        fault = error.errors(include_url=False, include_input=False)[0]
        key = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"])
        raise DetectorError(f"{place}: {key.lstrip('.') or 'content'}: {fault['msg']}") from None


def _reference(source: str, frame: int, time: float | None) -> Reference:
    return ImageName(source) if time is None else VideoFrame(source, frame + 1)


def _read_mot(path: Path) -> Results:
    frames: dict[float, list[Row]] = defaultdict(list)
    for place, line in lines(path):
        try:
            if values := mot.row_values(line):
                frame, row = _mot_row(values)
                frames[frame].append(row)
        except (ValueError, csv.Error) as error:
            raise DetectorError(f"{place}: neither JSON nor a row of MOT text: {error}") from None
    return {VideoFrame(str(path), int(frame)): rows for frame, rows in frames.items()}


def _mot_row(values: list[float]) -> tuple[float, Row]:
    """Frames and pixels count from 1. A tracker's row may end before the score."""
    if not 6 <= len(values) <= 10:
        raise ValueError("expected frame, id, left, top, width, height, score and up to three more")
    frame, _, left, top, width, height, score = [*values, 1][:7]
    if frame < 1 or not frame.is_integer():
        raise ValueError(f"frames count 1, 2, 3, so {frame:g} is not one")
    if width < 0 or height < 0:
        raise ValueError("the box has a negative size")
    return frame, (left - 1, top - 1, left - 1 + width, top - 1 + height, score)


@dataclass(slots=True)
class _Person:
    box: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    score: FiniteFloat


@dataclass(slots=True)
class _Line:
    source: str
    detections: list[_Person]
    frame: int = 0
    time: float | None = None


def _read_json_lines(path: Path) -> Results:
    shape = TypeAdapter(_Line)
    results: Results = {}
    for place, text in lines(path):
        line = _parse(shape, text, place)
        image = _reference(line.source, line.frame, line.time)
        if image in results:
            raise DetectorError(f"{place}: {image} has an earlier line too")
        results[image] = rows = [(*person.box, person.score) for person in line.detections]
        if any(x1 < x0 or y1 < y0 for x0, y0, x1, y1, _ in rows):
            raise DetectorError(f"{place}: a box is not x0, y0, x1, y1 with the near corner first")
    return results


@dataclass(slots=True)
class _CocoResult:
    image_id: int | str
    bbox: tuple[FiniteFloat, FiniteFloat, _Length, _Length]
    score: FiniteFloat
    category_id: int | None = None


@dataclass(slots=True)
class _CocoImage:
    id: int | str
    file_name: str
    frame: int = 0
    time: float | None = None


@dataclass(slots=True)
class _CocoFile:
    """COCO's results are a bare list. A whole file also names its own images and categories."""

    annotations: list[_CocoResult]
    images: list[_CocoImage] = field(default_factory=list)
    categories: list[dict[str, Any]] = field(default_factory=list)


def _from_coco(file: _CocoFile, categories: Collection[int | None], path: Path) -> Results:
    by_id: dict[int | str, list[Row]] = defaultdict(list, {image.id: [] for image in file.images})
    for result in file.annotations:
        if result.category_id is None or result.category_id in categories:
            left, top, width, height = result.bbox
            by_id[result.image_id].append((left, top, left + width, top + height, result.score))
    named = {str(i.id): _reference(i.file_name, i.frame, i.time) for i in file.images}
    if len(set(named.values())) < len(file.images):
        raise DetectorError(f"{path}: two of its images have the same id or the same name")
    results: Results = defaultdict(list)
    for id, rows in by_id.items():
        results[named.get(str(id), ImageId(str(id)))] += rows
    return results


def _person_categories(
    file: _CocoFile, of_dataset: Collection[int], chosen: int | None, path: Path
) -> Collection[int | None]:
    present = sorted(
        {each.category_id for each in file.annotations if each.category_id is not None}
    )
    own = [c.get("id") for c in file.categories if str(c.get("name")).lower() in PERSON_NAMES]
    wanted = [chosen] if chosen is not None else own or of_dataset
    listed = ", ".join(map(str, present[:20]))
    if not wanted and len(present) > 1:
        raise DetectorError(f"{path}: has the categories {listed}; name one with --category")
    if wanted and present and not set(present) & set(wanted):
        _log.warning("%s: no result is a person; choose among %s with --category", path, listed)
    return wanted or present
