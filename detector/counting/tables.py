"""Totals as people read them."""

from collections.abc import Sequence

from detector.counting.counts import Counts
from detector.pipeline.events import counted

Table = list[list[str]]
"""The first row is the headings, and the first column the names."""


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds < 59.95:
        return f"{round(seconds, 1):g} s"
    unit, larger, smaller = (1, "min", "s") if seconds < 3599.5 else (60, "h", "min")
    whole, rest = divmod(round(seconds / unit), 60)
    return f"{whole} {larger} {rest} {smaller}" if rest else f"{whole} {larger}"


def shape_tables(counts: Counts) -> list[Table]:
    lines = [[name, f"{ways['in']:,}", f"{ways['out']:,}"] for name, ways in counts.lines.items()]
    zones = [
        [
            name,
            f"{z['visits']:,}",
            duration(z["median_stay"]),
            f"{z['mean_inside']:.2f}",
            f"{z['peak']}",
        ]
        for name, z in counts.zones.items()
    ]
    headings = ["line", "in", "out"], ["zone", "visits", "median stay", "mean inside", "peak"]
    return [[top, *rows] for top, rows in zip(headings, (lines, zones), strict=True) if rows]


def source_table(sources: Sequence[Counts]) -> Table:
    """A row for each, and the total. Sources may have different shapes."""
    total = Counts.total("total", sources)
    table = [["source", "watched", "people"]]
    table[0] += [f"{name} {way}" for name in total.lines for way in ("in", "out")]
    table[0] += [f"{name} {figure}" for name in total.zones for figure in ("visits", "stay")]
    for counts in (*sources, total):
        row = [counts.source, duration(counts.seconds), f"{counts.people:,}"]
        for ways in map(counts.lines.get, total.lines):
            row += [f"{ways['in']:,}", f"{ways['out']:,}"] if ways else ["", ""]
        for zone in map(counts.zones.get, total.zones):
            row += [f"{zone['visits']:,}", duration(zone["median_stay"])] if zone else ["", ""]
        table.append(row)
    return table


def describe(sources: Sequence[Counts]) -> str:
    if len(sources) > 1:
        return _aligned(source_table(sources))
    (counts,) = sources
    people = counted(counts.people, "person", "people")
    title = f"{counts.source}: {people} in {duration(counts.seconds)}"
    return "\n\n".join([title, *map(_aligned, shape_tables(counts))])


def _aligned(table: Table) -> str:
    first, *others = (max(map(len, column)) for column in zip(*table, strict=True))
    rows = ([name.ljust(first), *map(str.rjust, cells, others)] for name, *cells in table)
    return "\n".join("  ".join(row).rstrip() for row in rows)
