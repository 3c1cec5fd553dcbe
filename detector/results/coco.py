"""COCO's JSON: a whole file that lists its own images, or the bare list that holds a dataset's ids.

Either is one document, so each result is written over the closing brackets and ends with new ones.
"""

import json
import logging
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from io import FileIO
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, FiniteFloat

from detector.core.errors import DetectorError
from detector.core.files import atomic
from detector.core.text import read_text
from detector.results.jsonl import TrackId
from detector.results.result import Result, corner_and_size
from detector.results.saved import ImageId, ImageName, Reference, Row, Saved, parse_json, reference
from detector.results.writing import ImageIds, Writer, append, write_all

_OPENING = b'{"info": {}, "categories": [{"id": 1, "name": "person"}],\n"images": ['
_BETWEEN = b'],\n"annotations": ['
_PAGE, _CHUNK = 2**12, 2**20

_Length = Annotated[FiniteFloat, Field(ge=0)]
_log = logging.getLogger("detector")


class CocoWriter(Writer[Result]):
    """The images grow into blank space before the annotations, which doubles as it runs out."""

    _CLOSING = b"]}\n"

    def __init__(self, path: Path, *, live: bool = False) -> None:
        super().__init__(path, live=live)
        self._images = self._annotations = 0
        self._images_end = self._space_end = len(_OPENING)

    def close(self) -> None:
        with self._lock:
            if self._file is not None and not self._file.closed:
                with suppress(DetectorError), self._writing():  # with its blanks, it is valid too
                    self._rewrite(space=0)
            super().close()

    def _add(self, result: Result) -> None:
        place, number = result.place(), self._images + 1
        image = _items([{"id": number, "file_name": place.pop("source"), **place}], self._images)
        people = [
            {"id": self._annotations + row, **person, "iscrowd": 0, "area": _area(person)}
            for row, person in enumerate(_people(result, number, 1), 1)
        ]
        if self._images_end + len(image) > self._space_end:
            self._rewrite(space=len(image) + max(self._images_end, _PAGE))
        assert self._file
        _overwrite(self._file, self._images_end, image)
        try:
            _extend(self._file, _items(people, self._annotations), self._CLOSING)
        except OSError:
            _overwrite(self._file, self._images_end, b" " * len(image))
            raise
        self._images_end += len(image)
        self._images, self._annotations = number, self._annotations + len(people)

    def _rewrite(self, space: int) -> None:
        old = self._file
        with atomic(self.path) as draft, draft.open("wb") as new:
            new.writelines(_span(old, 0, self._images_end) if old else [_OPENING])
            new.write(b" " * space)
            new.writelines(_span(old, self._space_end) if old else [_BETWEEN, self._CLOSING])
            if old:
                old.close()  # Windows replaces no open file
        self._file, self._space_end = FileIO(self.path, "r+"), self._images_end + space


class CocoListWriter(Writer[Result]):
    """What pycocotools' `loadRes` takes, beside the labels that `ids` and `category` are from."""

    _CLOSING = b"]\n"

    def __init__(self, path: Path, ids: ImageIds, category: int) -> None:
        super().__init__(path)
        self._ids, self._category, self._count = ids, category, 0

    def _add(self, result: Result) -> None:
        if self._file is None:
            self._file = FileIO(self.path, "w")
            write_all(self._file, b"[" + self._CLOSING)
        people = list(_people(result, self._ids[result.source], self._category))
        _extend(self._file, _items(people, self._count), self._CLOSING)
        self._count += len(people)


def _people(result: Result, image: int | str, category: int) -> Iterator[dict[str, Any]]:
    for person in result.people():
        box = corner_and_size(person.pop("box"))
        if "id" in person:
            person["track_id"] = person.pop("id")
        yield {"image_id": image, "category_id": category, "bbox": box} | person


def _area(person: dict[str, Any]) -> float:
    return round(person["bbox"][2] * person["bbox"][3], 2)


def _items(items: list[dict[str, Any]], earlier: int) -> bytes:
    text = "".join(f",\n{json.dumps(item)}" for item in items)
    return (text if earlier else text[1:]).encode()


def _extend(file: FileIO, items: bytes, closing: bytes) -> None:
    """Make room first, with blanks, so that a full disk cannot cost the closing brackets."""
    end = append(file, b" " * len(items))
    _overwrite(file, end - len(closing), items + closing)


def _overwrite(file: FileIO, position: int, data: bytes) -> None:
    file.seek(position)
    write_all(file, data)


def _span(file: FileIO, start: int, end: int | None = None) -> Iterator[bytes]:
    end = file.seek(0, os.SEEK_END) if end is None else end
    for position in range(file.seek(start), end, _CHUNK):
        yield file.read(min(_CHUNK, end - position))


@dataclass(slots=True)
class _Person:
    image_id: int | str
    bbox: tuple[FiniteFloat, FiniteFloat, _Length, _Length]
    score: FiniteFloat
    category_id: int | None = None
    file_name: str | None = None
    probability: FiniteFloat | None = None
    track_id: TrackId | None = None


@dataclass(slots=True)
class _Image:
    id: int | str
    file_name: str
    frame: int = 0
    time: float | None = None


@dataclass(slots=True)
class _Category:
    id: int
    name: str = ""


@dataclass(slots=True)
class _File:
    annotations: list[_Person]
    images: list[_Image] = field(default_factory=list)
    categories: list[_Category] = field(default_factory=list)


def read(path: Path, categories: Collection[int], chosen: int | None) -> Saved:
    """Read the `chosen` category, or else the file's own for people, or else `categories`."""
    text = read_text(path)
    if text.lstrip().startswith("{"):
        file = parse_json(_File, text, path)
    else:
        file = _File(parse_json(list[_Person], text, path))
    named = {str(i.id): reference(i.file_name, i.frame, i.time) for i in file.images}
    saved: Saved = defaultdict(list, {image: [] for image in named.values()})
    if len(saved) < len(file.images):
        raise DetectorError(f"{path}: two of its images have the same id or the same name")
    wanted = _person_categories(file, categories, chosen, path)
    for person in file.annotations:
        if person.category_id is None or person.category_id in wanted:
            left, top, width, height = person.bbox
            box = (left, top, left + width, top + height)
            row = Row(box, person.score, person.probability, person.track_id)
            saved[_image_of(person, named, path)].append(row)
    return saved


def _image_of(person: _Person, named: dict[str, Reference], path: Path) -> Reference:
    """A name comes first, and a file's own ids are never taken for the dataset's."""
    id = str(person.image_id)
    if not named:
        return ImageName(person.file_name) if person.file_name else ImageId(id)
    if id not in named:
        raise DetectorError(f"{path}: has a box for image id {id}, which is not among its images")
    return named[id]


def _person_categories(
    file: _File, of_dataset: Collection[int], chosen: int | None, path: Path
) -> Collection[int | None]:
    from detector.datasets.classes import PERSON_NAMES

    present = sorted(
        {each.category_id for each in file.annotations if each.category_id is not None}
    )
    own = [each.id for each in file.categories if each.name.lower() in PERSON_NAMES]
    wanted = [chosen] if chosen is not None else own or of_dataset
    listed = ", ".join(map(str, present[:20]))
    if not wanted and len(present) > 1:
        raise DetectorError(f"{path}: has the categories {listed}; name one with --category")
    if wanted and present and not set(present) & set(wanted):
        _log.warning("%s: no result is a person; choose among %s with --category", path, listed)
    return wanted or present
