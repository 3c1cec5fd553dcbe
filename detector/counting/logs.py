"""The two files that grow as the counting goes on. A live run adds to an earlier one's."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.files import PathLike, Seal, holds_data
from detector.core.text import opening
from detector.counting.counts import Counts
from detector.counting.events import Event
from detector.counting.scene import Scene
from detector.results.table import csv_text, source_cell
from detector.results.writing import LineWriter

_ZONE_FIGURES = ("visits", "median_stay", "mean_inside", "peak")
_LIVE_START = '"source","start_clock",'


class EventLog(LineWriter[Sequence[Event]]):
    seal = Seal.COUNTS

    def is_log(self, path: Path) -> bool:
        start = opening(path)
        is_events = re.match(r'\{"source": .*, "event": "', start)
        return bool(is_events and (re.match('.*, "clock": "', start) or Seal.LIVE.is_on(path)))

    def _lines(self, result: Sequence[Event]) -> str:
        return "".join(f"{event.to_json()}\n" for event in result)


class IntervalLog(LineWriter[Counts]):
    """Each shape's heading starts with a word of ours, so that no name becomes a formula."""

    seal = Seal.COUNTS

    def __init__(self, path: Path, scenes: Sequence[Scene], *, live: bool) -> None:
        super().__init__(path, live=live)
        self._columns = dict.fromkeys(
            [("line", name, way) for s in scenes for name in s.lines for way in ("in", "out")]
            + [("zone", name, key) for s in scenes for name in s.zones for key in _ZONE_FIGURES]
        )

    def is_log(self, path: Path) -> bool:
        return opening(path).startswith(_LIVE_START)

    def check(self, inputs: Iterable[PathLike], overwrite: bool) -> None:
        super().check(inputs, overwrite)
        adding = holds_data(self.path) and self.is_log(self.path)
        if adding and opening(self.path).partition("\n")[0] != self._header().strip("\ufeff\r\n"):
            raise DetectorError(f"{self.path}: is a log of other lines or zones; choose a new name")

    def _header(self) -> str:
        span = ("start_clock", "end_clock") if self.live else ("start", "end")
        shapes = map(" ".join, self._columns)
        return "\ufeff" + csv_text([["source", *span, "seconds", "people", *shapes]])

    def _lines(self, result: Counts) -> str:
        figures = {"line": result.lines, "zone": result.zones}
        cells = (figures[kind].get(name, {}).get(key) for kind, name, key in self._columns)
        place = source_cell(result.source), *result.span(), round(result.seconds, 3)
        return csv_text([[*place, result.people, *cells]])
