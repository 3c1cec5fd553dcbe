"""A CSV file with a header and a row per box. Pixels count from 0, and far edges are exclusive."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from detector.core.text import cell_number, flag, opening, read_text
from detector.datasets.finder import image_folders
from detector.datasets.formats.common import files_at
from detector.datasets.labels import (
    Box,
    Entry,
    Reading,
    from_centre,
    from_corner,
    mark_fractions,
)
from detector.datasets.names import split_named
from detector.media.images import IMAGE_SUFFIXES

NAME = "CSV"

_SUFFIXES = (".csv", ".tsv")
_TITLE_LINES = 20
"""How many lines may come before the header."""

# Headings are compared in lower case, without spaces, punctuation, units or a leading "bbox".
_HEADINGS = {
    "image": "filename file imagepath imagefile imagename image img filepath path imageid",
    "class": "class classname label labelname category categoryname name type classid categoryid",
    "ignore": "ignore ignored",
    "difficult": "difficult",
    "crowd": "iscrowd crowd isgroupof",
    "visible": "visibility visible visratio",
    "split": "split subset set",
    "score": "score scores confidence conf probability prob",
    "image width": "imagewidth imgwidth width",
    "image height": "imageheight imgheight height",
}
_BOX_HEADINGS: list[tuple[tuple[str, ...], Callable[..., Box]]] = [
    (("xmin", "ymin", "xmax", "ymax"), lambda *corners: corners),
    (("x1", "y1", "x2", "y2"), lambda *corners: corners),
    (("x0", "y0", "x1", "y1"), lambda *corners: corners),
    (("left", "top", "right", "bottom"), lambda *corners: corners),
    (
        ("cx xcenter xcentre centerx", "cy ycenter ycentre centery", "w width", "h height"),
        from_centre,
    ),
    (("x left xmin x0 x1", "y top ymin y0 y1", "w width", "h height"), from_corner),
]


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    cells: list[str]
    columns: dict[str, int]
    box_columns: list[int]
    to_box: Callable[..., Box]

    def number(self, cell: str) -> float:
        return cell_number(cell, self.delimiter)


def find(path: Path) -> list[Path]:
    if path.is_file():
        return [path] if path.suffix.lower() in _SUFFIXES else []
    return [file for file in files_at(path, *_SUFFIXES) if _holds_labels(opening(file))]


def _holds_labels(start: str) -> bool:
    """A table with scores is some detector's results, unless all are 1, as in Open Images."""
    if not (header := _header(start)) or "score" not in header.columns:
        return header is not None
    rows = csv.reader(start.splitlines()[header.line :], delimiter=header.delimiter)
    scores = {row[header.columns["score"]] for row in rows if len(row) == len(header.cells)}
    return bool(scores - {""}) and scores <= {"", "1", "1.0"}


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    text = read_text(source)
    if not (header := _header(text)):
        raise ValueError("found no header such as filename,xmin,ymin,xmax,ymax or image,x,y,w,h")
    folders = image_folders(source)
    entries: dict[tuple[str, str], Entry] = {}
    for line, cells in _rows(text, header):
        with reading.at(place := f"{source}:{line}"):
            row = _named(cells, header)
            key = row["image"], row["split"]
            if key not in entries:
                entries[key] = _entry(row, header, place, folders, reading)
            if any(written := [cells[column] for column in header.box_columns]):
                box = header.to_box(*map(header.number, written))
                name = row["class"] if "class" in header.columns else None
                visible = header.number(row["visible"] or "1")
                reading.label(entries[key], name, box, place, _flagged(row), visible=visible)
    mark_fractions(entries.values())
    yield from entries.values()


def _header(text: str) -> _Header | None:
    titles_only = True
    for line, content in enumerate(text[: 2**16].split("\n")[:_TITLE_LINES], 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([content], delimiter=delimiter), [])
            if titles_only and _is_retinanet_row(cells):
                return _as_header(line - 1, delimiter, ["image", "x1", "y1", "x2", "y2", "class"])
            if header := _as_header(line, delimiter, cells):
                return header
            titles_only &= sum(map(bool, cells)) < 5
    return None


def _as_header(line: int, delimiter: str, cells: list[str]) -> _Header | None:
    headings = [re.sub(r"^(bbox|box|bb)|\(.*\)|[\W_]", "", c.strip().lower()) for c in cells]
    for spellings, to_box in _BOX_HEADINGS:
        box = _columns(dict(zip("abcd", spellings, strict=True)), headings)
        rest = ["" if i in box.values() else each for i, each in enumerate(headings)]
        columns = _columns(_HEADINGS, rest)
        if len(box) == 4 and "image" in columns:
            return _Header(line, delimiter, cells, columns, list(box.values()), to_box)
    return None


def _is_retinanet_row(cells: list[str]) -> bool:
    """keras-retinanet's tables have no header. A class by name in the sixth place marks them."""
    if len(cells) < 6 or any(cells[6:]):
        return False
    pictured = cells[0].strip().lower().endswith(tuple(IMAGE_SUFFIXES))
    return pictured and (any(map(str.isalpha, cells[5])) or not any(cells[1:]))


def _columns(wanted: dict[str, str], headings: list[str]) -> dict[str, int]:
    """The column of each wanted thing that is present, by its earliest spelling."""
    return {
        name: headings.index(spelling)
        for name, spellings in wanted.items()
        for spelling in reversed(spellings.split())
        if spelling in headings
    }


def _rows(text: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row of data."""
    content = io.StringIO(text)
    for _ in range(header.line):
        content.readline()
    reader = csv.reader(content, delimiter=header.delimiter, skipinitialspace=True)
    headings = [cell.strip() for cell in header.cells]
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and cells != headings:
                yield header.line + reader.line_num, cells
    except csv.Error as error:
        raise ValueError(f"line {header.line + reader.line_num}: {error}") from None


def _named(cells: list[str], header: _Header) -> dict[str, str]:
    width = len(header.cells)
    needed = max(header.columns["image"], *header.box_columns) + 1
    if any(cells[width:]) or (len(cells) < needed and any(cells[1:])):
        raise ValueError(f"has {len(cells)} values where the header has {width}")
    cells += [""] * (width - len(cells))
    return dict.fromkeys(_HEADINGS, "") | {name: cells[i] for name, i in header.columns.items()}


def _entry(
    row: dict[str, str], header: _Header, place: str, folders: list[Path], reading: Reading
) -> Entry:
    size = header.number(row["image width"] or "0"), header.number(row["image height"] or "0")
    path = reading.images.find([row["image"]], folders)
    return Entry(path, place, stated_size=size, split=split_named(row["split"]))


def _flagged(row: dict[str, str]) -> bool:
    return any(flag(row[name]) for name in ("ignore", "difficult", "crowd") if row[name])
