"""What happens to a person."""

import json
from dataclasses import asdict, dataclass
from typing import Literal

from detector.counting.crossing import Direction
from detector.results.result import clock_text

Kind = Literal["appear", "cross", "enter", "exit", "leave"]


@dataclass(frozen=True)
class Event:
    source: str
    event: Kind
    id: int
    time: float
    """Seconds into the video."""
    clock: float | None
    """For a live source, POSIX seconds."""
    x: float
    y: float
    line: str | None = None
    direction: Direction | None = None
    zone: str | None = None
    stay: float | None = None
    """Seconds in the zone on an exit, or in view on leaving."""
    snapshot: str | None = None

    def to_json(self) -> str:
        values = asdict(self) | {"clock": None if self.clock is None else clock_text(self.clock)}
        return json.dumps({name: value for name, value in values.items() if value is not None})
