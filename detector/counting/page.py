"""The page: totals, bars over time and a heat map. It is plain HTML, so names stay text."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from detector.core.files import PathLike, Seal
from detector.counting.clerk import Outcome
from detector.counting.counts import Counts
from detector.counting.intervals import Timeline
from detector.counting.tables import duration, shape_tables, source_table
from detector.output.pages import write_page

_TICKS = 6


@dataclass(frozen=True)
class _Chart:
    title: str
    series: dict[str, list[float]]
    """A value for each bar."""

    @property
    def top(self) -> int:
        return math.ceil(max(max(values) for values in self.series.values())) or 1


def write_report(path: PathLike, outcomes: Sequence[Outcome], seal: Seal) -> None:
    sources = [outcome.counts for outcome in outcomes]
    write_page(
        path,
        seal,
        __package__,
        "page.html",
        title="People counted",
        overview=source_table(sources) if len(sources) > 1 else None,
        sections=[_section(one, one.timeline) for one in outcomes if one.timeline],
        duration=duration,
    )


def _section(outcome: Outcome, timeline: Timeline) -> dict[str, object]:
    counts, every = outcome.counts, timeline.every
    starts = [timeline.start_of(bar.start) for bar in timeline.bars]
    first = min(starts)
    slots = [round((start - first) / every) for start in starts]
    width = max(slots) + 1
    long = counts.live and counts.end - counts.start >= 24 * 3600
    form = "%d %b %H:%M" if long else "%H:%M" if every >= 60 else "%H:%M:%S"

    def moment(slot: int) -> str:
        if counts.live:
            return time.strftime(form, time.localtime(first + slot * every))
        return str(timedelta(seconds=first + slot * every)).removeprefix("0:")

    return {
        "counts": counts,
        "period": _period(counts),
        "tables": shape_tables(counts),
        "heat_map": outcome.heat_map,
        "charts": list(_charts(counts, timeline.bars)),
        "every": every,
        "width": width,
        "bars": [(slot, moment(slot)) for slot in slots],
        "ticks": [(slot, moment(slot)) for slot in range(0, width, math.ceil(width / _TICKS))],
    }


def _period(counts: Counts) -> str:
    if not counts.live:
        return ""
    start, end = map(time.localtime, (counts.start, counts.end))
    return time.strftime("%d %b %Y, %H:%M to ", start) + time.strftime("%d %b %Y, %H:%M %Z", end)


def _charts(counts: Counts, bars: list[Counts]) -> Iterator[_Chart]:
    yield _Chart("People who came into view", {"people": [bar.people for bar in bars]})
    for name, ways in counts.lines.items():
        crossings = {way: [float(bar.lines[name][way]) for bar in bars] for way in ways}
        yield _Chart(f"{name}: crossings", crossings)
    for name in counts.zones:
        inside = [round(bar.zones[name]["mean_inside"], 2) for bar in bars]
        yield _Chart(f"{name}: people inside, on average", {"inside": inside})
