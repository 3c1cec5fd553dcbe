"""From each frame's tracks to what happened in it. Only the people of late are remembered."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from detector.core.boxes import heights
from detector.core.shapes import feet
from detector.counting.crossing import Gate, Passage, Place
from detector.counting.events import Event, Kind
from detector.counting.scene import Scene
from detector.counting.visiting import Area, Visit
from detector.output.tracking.roster import MEMORY_SECONDS
from detector.results import Result

_GONE_SECONDS = MEMORY_SECONDS + 1
"""After this long unseen, the tracker has forgotten someone too."""
_PAUSE_SECONDS = 5.0
"""A longer gap between frames, as in an outage or a recording of motion alone, was not watched."""


@dataclass
class Step:
    """What one frame adds."""

    seconds: float = 0.0
    events: list[Event] = field(default_factory=list)
    inside: dict[str, int] = field(default_factory=dict)
    stayed: dict[str, float] = field(default_factory=dict)
    """The seconds that all its visitors spent in each zone."""


@dataclass
class _Person:
    id: int
    first: float
    place: Place
    passages: dict[str, Passage]
    visits: dict[str, Visit] = field(default_factory=dict)
    last: float = 0.0
    clock: float | None = None
    watched: float = 0.0
    """How long the source had been watched at the last sighting."""


class Tally:
    """`period` is the seconds that the first frame stands for."""

    def __init__(self, source: str, scene: Scene, period: float) -> None:
        self._source, self._period = source, period
        self._gates = {name: Gate(line) for name, line in scene.lines.items()}
        self._areas = {name: Area(polygon) for name, polygon in scene.zones.items()}
        self._people: dict[int, _Person] = {}
        self._time, self._watched = -math.inf, 0.0

    def update(self, result: Result) -> Step:
        found, time, size = result.detections, result.time, (result.width, result.height)
        assert time is not None and found.ids is not None
        nobody = dict.fromkeys(self._areas, 0)
        step = Step(self._advance(time), [], nobody, dict(nobody))
        ids = found.ids.tolist()
        for person in list(self._people.values()):
            if time - person.last > _GONE_SECONDS and person.id not in ids:
                self._leave(person, step)
        if not ids:
            return step
        points = feet(found.xyxy, size)
        insides = {
            name: shapely.intersects_xy(area.polygon, *points.T).tolist()
            for name, area in self._areas.items()
        }
        places = np.column_stack([points, np.maximum(heights(found.xyxy), 1)]).tolist()
        for row, (id, place) in enumerate(zip(ids, map(Place._make, places), strict=True)):
            if is_new := id not in self._people:
                passages = {name: Passage(gate, place) for name, gate in self._gates.items()}
                self._people[id] = _Person(id, time, place, passages)
            person = self._people[id]
            unseen = self._watched - person.watched
            person.place, person.last, person.clock = place, time, result.clock
            person.watched = self._watched
            if is_new:
                self._note(step, "appear", person)
            for name, passage in person.passages.items():
                if direction := passage.move(place):
                    self._note(step, "cross", person, line=name, direction=direction)
            for name, inside in insides.items():
                if inside[row] or name in person.visits:
                    self._visit(person, name, inside[row], unseen, step)
        return step

    def finish(self) -> Step:
        """Everyone leaves."""
        step = Step()
        for person in list(self._people.values()):
            self._leave(person, step)
        return step

    def _advance(self, time: float) -> float:
        seconds, self._time = time - self._time, time
        if seconds > max(_PAUSE_SECONDS, 2 * self._period):
            seconds = self._period
        self._watched += seconds
        return seconds

    def _visit(self, person: _Person, zone: str, inside: bool, unseen: float, step: Step) -> None:
        visit = person.visits.get(zone)
        # Someone who was inside both before and after being hidden has been there all along.
        seconds = unseen if visit and visit.inside else step.seconds
        visit = person.visits[zone] = visit or Visit(self._areas[zone])
        had_entered, stay = visit.entered, visit.stay
        goes_on = visit.move(person.place, inside, seconds if inside else 0)
        if visit.entered:
            step.inside[zone] += inside
            step.stayed[zone] += visit.stay - (stay if had_entered else 0)
            if not had_entered:
                self._note(step, "enter", person, zone=zone)
        if not goes_on:
            self._exit(person, zone, step)

    def _exit(self, person: _Person, zone: str, step: Step) -> None:
        if (visit := person.visits.pop(zone)).entered:
            self._note(step, "exit", person, zone=zone, stay=round(visit.stay, 2))

    def _leave(self, person: _Person, step: Step) -> None:
        for name, passage in person.passages.items():
            if direction := passage.end():
                self._note(step, "cross", person, line=name, direction=direction)
        for zone in list(person.visits):
            self._exit(person, zone, step)
        self._note(step, "leave", person, stay=round(person.last - person.first, 2))
        del self._people[person.id]

    def _note(self, step: Step, kind: Kind, person: _Person, **details: Any) -> None:
        when = round(person.last, 3), person.clock
        where = round(person.place.x, 1), round(person.place.y, 1)
        step.events.append(Event(self._source, kind, person.id, *when, *where, **details))
