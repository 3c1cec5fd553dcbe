"""What was found in each picture, and the files that it can be saved as."""

import csv
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.core.files import PathLike, atomic, check_writable


@dataclass(frozen=True, eq=False)
class Result:
    """The people in one picture or frame."""

    source: str
    frame: int
    time: float | None
    """Seconds into the video, and None for a still picture."""
    width: int
    height: int
    found: Detections

    def to_json(self) -> str:
        return json.dumps(self.place() | {"detections": list(self.people())})

    def place(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "frame": self.frame,
            "time": None if self.time is None else round(self.time, 6),
            "width": self.width,
            "height": self.height,
        }

    def people(self) -> Iterator[dict[str, Any]]:
        found = self.found
        for row, box in enumerate(found.xyxy.tolist()):
            person = {
                "box": [round(edge, 2) for edge in box],
                "score": round(float(found.scores[row]), 5),
            }
            if found.probabilities is not None:
                person["probability"] = round(float(found.probabilities[row]), 5)
            if found.ids is not None:
                person["id"] = int(found.ids[row])
            yield person


def open_results(path: PathLike) -> "ResultsFile":
    """A writer for the format that the extension names. Nothing is touched before a result."""
    path = Path(path)
    if path.suffix.lower() not in _FORMATS:
        raise DetectorError(
            f"{path}: results are .jsonl (JSON Lines), .csv, .json (COCO) or .txt (MOT)"
        )
    check_writable(path)
    return _FORMATS[path.suffix.lower()](path)


class ResultsFile:
    """A file that grows by whole results, so that it is valid and can be followed at any moment."""

    encoding = "utf-8"

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: TextIO | None = None

    def write(self, result: Result) -> None:
        if self._file is None:
            self._file = self.path.open(
                "w", encoding=self.encoding, errors="backslashreplace", newline=""
            )
            self._begin(self._file)
        self._append(self._file, result)
        self._file.flush()

    def close(self) -> None:
        if self._file is not None:
            self._file.close()

    def _begin(self, file: TextIO) -> None:
        """Write the header, if the format has one."""

    def _append(self, file: TextIO, result: Result) -> None:
        file.write(result.to_json() + "\n")


class Csv(ResultsFile):
    encoding = "utf-8-sig"  # without the mark, Excel garbles names that are not ASCII

    def _begin(self, file: TextIO) -> None:
        file.write("source,frame,time,width,height,x0,y0,x1,y1,score,probability,id\r\n")

    def _append(self, file: TextIO, result: Result) -> None:
        source, *place = result.place().values()
        # A spreadsheet would run such a name as a formula. With ./ it is text, and the same path.
        if source.startswith(tuple("=+-@ \t\r\n")):
            source = f"./{source}"
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
            [source, *place, *one["box"], one["score"], one.get("probability"), one.get("id")]
            for one in result.people()
        )


class Mot(ResultsFile):
    """MOTChallenge counts frames and pixels from 1, and has -1 for what is unknown."""

    def _append(self, file: TextIO, result: Result) -> None:
        for person in result.people():
            x, y, width, height = _corner_and_size(person["box"])
            file.write(
                f"{result.frame + 1},{person.get('id', -1)},{x + 1:.2f},{y + 1:.2f},"
                f"{width},{height},{person.get('probability', person['score'])},-1,-1,-1\n"
            )


class Coco(ResultsFile):
    """One document, which appears on closing. Its two lists wait on disk until then."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._spools = ExitStack()
        self._lists = {name: self._spool() for name in ("images", "annotations")}
        self._counts = dict.fromkeys(self._lists, 0)

    def write(self, result: Result) -> None:
        place = result.place()
        image = self._add("images", {"file_name": place.pop("source"), **place})
        for person in result.people():
            box = _corner_and_size(person.pop("box"))
            if "id" in person:
                person["track_id"] = person.pop("id")
            fields = {"image_id": image, "category_id": 1, "bbox": box, "iscrowd": 0}
            self._add("annotations", fields | {"area": round(box[2] * box[3], 2)} | person)

    def close(self) -> None:
        with self._spools:
            if not self._counts["images"]:
                return
            with atomic(self.path) as draft, draft.open("w") as file:
                file.write('{"info": {}, "categories": [{"id": 1, "name": "person"}]')
                for name, spool in self._lists.items():
                    file.write(f',\n"{name}": [')
                    spool.seek(0)
                    shutil.copyfileobj(spool, file)
                    file.write("]")
                file.write("}\n")

    def _spool(self) -> TextIO:
        return self._spools.enter_context(tempfile.TemporaryFile("w+", dir=self.path.parent))

    def _add(self, name: str, fields: dict[str, Any]) -> int:
        number = self._counts[name] = self._counts[name] + 1
        self._lists[name].write(
            (",\n" if number > 1 else "\n") + json.dumps({"id": number} | fields)
        )
        return number


def _corner_and_size(box: list[float]) -> list[float]:
    x0, y0, x1, y1 = box
    return [x0, y0, round(x1 - x0, 2), round(y1 - y0, 2)]


_FORMATS = {".jsonl": ResultsFile, ".ndjson": ResultsFile, ".csv": Csv, ".json": Coco, ".txt": Mot}
