"""CSV: a row for each person."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.text import cell_number, opening, read_text
from detector.results.result import Result
from detector.results.saved import Row, Saved, checked_row, reference
from detector.results.writing import LineWriter

_COLUMNS = "source,frame,time,width,height,x0,y0,x1,y1,score,probability,id"
_LOG_COLUMNS = f"{_COLUMNS},clock"
_NEEDED = ("source", "x0", "y0", "x1", "y1", "score")
_HEADER = re.compile(r"^(?=.*\bsource\b)(?=.*\bx0\b).*", re.IGNORECASE | re.MULTILINE)


class CsvWriter(LineWriter[Result]):
    def is_log(self, path: Path) -> bool:
        return opening(path).startswith(f"{_LOG_COLUMNS}\n")

    def _header(self) -> str:
        # Without the byte order mark, Excel garbles names that are not ASCII.
        return f"\ufeff{_LOG_COLUMNS if self.live else _COLUMNS}\r\n"

    def _lines(self, result: Result) -> str:
        place = result.place()
        clock = [place.pop("clock", None)] if self.live else []
        source, *numbers = list(place.values())[:5]
        source = source_cell(source)
        return csv_text(
            [source, *numbers, *one["box"], *map(one.get, ("score", "probability", "id")), *clock]
            for one in result.people()
        )


def source_cell(source: str) -> str:
    """A spreadsheet would run some names as formulas. With ./ one is text, and the same path."""
    return f"./{source}" if source.startswith(tuple("=+-@ \t\r\n")) else source


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()


def recognises(start: str) -> bool:
    return bool(_HEADER.search(start))


def read(path: Path) -> Saved:
    """Also as a spreadsheet saves it again: under a title, reordered, with other separators."""
    text = read_text(path)
    header = _HEADER.search(text)
    assert header
    above = text.count("\n", 0, header.start())
    separator = max(",;\t|", key=header[0].count)
    table = io.StringIO(text[header.start() :])
    rows = csv.reader(table, delimiter=separator, skipinitialspace=True, strict=True)
    saved: Saved = defaultdict(list)
    try:
        columns = [name.strip().lower() for name in next(rows)]
        if missing := [name for name in _NEEDED if name not in columns]:
            raise ValueError(f"has no column {missing[0]}")
        if twice := [name for name in _COLUMNS.split(",") if columns.count(name) > 1]:
            raise ValueError(f"has two columns {twice[0]}")
        for row in rows:
            if "".join(row[len(columns) :]).strip():
                raise ValueError("has more cells than the header")
            if "".join(row).strip():
                _add(saved, dict(zip(columns, row, strict=False)), separator)
    except (ValueError, csv.Error) as error:
        raise DetectorError(f"{path}:{above + rows.line_num}: {error}") from None
    return saved


def _add(saved: Saved, cells: dict[str, str], separator: str) -> None:
    def optional(name: str) -> float | None:
        return needed(name) if cells.get(name, "").strip() else None

    def needed(name: str) -> float:
        text = cells.get(name, "").strip()
        if name in ("score", "probability", "time"):  # which never reach a thousand by 1,234
            text = text.replace(",", ".")
        try:
            return cell_number(text, separator if name[0] in "xy" else ",")
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None

    if not cells.get("source"):
        raise ValueError("names no source")
    if re.fullmatch("(grand |sub)?totals?|sum|average|mean", cells["source"].strip(": "), re.I):
        raise ValueError(f"{cells['source']!r} is no source; remove the row")
    track = optional("id")
    if track is not None and (not track.is_integer() or abs(track) >= 2**53):
        raise ValueError(f"id: {track:g} is not a track's number")
    box = needed("x0"), needed("y0"), needed("x1"), needed("y1")
    row = Row(box, needed("score"), optional("probability"), None if track is None else int(track))
    image = reference(cells["source"], int(optional("frame") or 0), optional("time"))
    saved[image].append(checked_row(row))
