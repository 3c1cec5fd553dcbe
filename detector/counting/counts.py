"""The figures for a stretch of time, whose size does not grow with it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from detector.counting.scene import Scene
from detector.counting.tally import Step
from detector.results.result import clock_text


@dataclass
class _Zone:
    visits: int = 0
    peak: int = 0
    stayed: float = 0.0
    stays: Counter[float] = field(default_factory=Counter)
    """How many ended after each length, to three digits."""

    def median_stay(self) -> float | None:
        if not self.stays:
            return None
        lengths, counts = np.array(sorted(self.stays.items())).T
        total = self.stays.total()
        middle = counts.cumsum().searchsorted([(total + 1) // 2, total // 2 + 1])
        return round(float(lengths[middle].mean()), 2)


class Counts:
    """`start` and `end` are seconds into a recording or, if `live`, POSIX seconds."""

    def __init__(
        self, source: str, scene: Scene | None = None, start: float = 0, *, live: bool = False
    ) -> None:
        self.source, self.live = source, live
        self.start = self.end = start
        self.seconds = 0.0
        """How long was watched."""
        self.people = 0
        self.lines = {name: {"in": 0, "out": 0} for name in (scene.lines if scene else ())}
        self._zones = defaultdict(_Zone, {name: _Zone() for name in (scene.zones if scene else ())})
        self.recordings: list[Counts] = []
        """What these are the total of, if anything."""

    @classmethod
    def total(cls, source: str, recordings: Iterable["Counts"]) -> "Counts":
        total = cls(source)
        total.recordings = list(recordings)
        for counts in total.recordings:
            total.merge(counts)
        total.end = total.seconds
        return total

    @property
    def zones(self) -> dict[str, dict[str, Any]]:
        return {
            name: {
                "visits": zone.visits,
                "median_stay": zone.median_stay(),
                "peak": zone.peak,
                # Time that someone spent hidden is added late, and may not fit a short interval.
                "mean_inside": round(min(zone.stayed / (self.seconds or 1), float(zone.peak)), 3),
            }
            for name, zone in self._zones.items()
        }

    def add(self, step: Step) -> None:
        self.seconds += step.seconds
        for name, inside in step.inside.items():
            zone = self._zones[name]
            zone.peak, zone.stayed = max(zone.peak, inside), zone.stayed + step.stayed[name]
        for event in step.events:
            self.people += event.event == "appear"
            if event.line and event.direction:
                self.lines[event.line][event.direction] += 1
            elif event.zone and event.stay is not None:
                self._zones[event.zone].stays[float(f"{event.stay:.3g}")] += 1
            elif event.zone:
                self._zones[event.zone].visits += 1

    def merge(self, later: "Counts") -> None:
        self.end = later.end
        self.seconds += later.seconds
        self.people += later.people
        for name, theirs in later.lines.items():
            ours = self.lines.get(name, {})
            self.lines[name] = {way: ours.get(way, 0) + count for way, count in theirs.items()}
        for name, other in later._zones.items():
            zone = self._zones[name]
            zone.visits, zone.stayed = zone.visits + other.visits, zone.stayed + other.stayed
            zone.peak = max(zone.peak, other.peak)
            zone.stays.update(other.stays)

    def span(self) -> tuple[Any, Any]:
        """The start and end as they are written."""
        if self.live:
            return clock_text(self.start), clock_text(self.end)
        return round(self.start, 3), round(self.end, 3)

    def to_json(self) -> str:
        when = dict(zip(("start", "end"), self.span(), strict=True)) if self.live else {}
        figures = {"people": self.people, "lines": self.lines, "zones": self.zones}
        return json.dumps(
            {"source": self.source, **when, "seconds": round(self.seconds, 3), **figures}
        )

    def __repr__(self) -> str:
        return f"Counts({self.to_json()})"
