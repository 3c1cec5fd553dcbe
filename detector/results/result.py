"""What was found in one picture or frame."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from detector.core.detections import Detections


@dataclass(frozen=True, eq=False)
class Result:
    """The people in one picture or frame."""

    source: str
    frame: int
    time: float | None
    """Seconds into the video, and None for a still picture."""
    width: int
    height: int
    detections: Detections
    clock: float | None = None
    """When a live frame arrived, in POSIX seconds."""

    def to_json(self) -> str:
        return json.dumps(self.place() | {"detections": list(self.people())})

    def place(self) -> dict[str, Any]:
        place = {
            "source": self.source,
            "frame": self.frame,
            "time": None if self.time is None else round(self.time, 6),
            "width": self.width,
            "height": self.height,
        }
        return place if self.clock is None else place | {"clock": clock_text(self.clock)}

    def people(self) -> Iterator[dict[str, Any]]:
        found = self.detections
        for row, box in enumerate(found.xyxy.tolist()):
            person = {
                "box": [round(edge, 2) for edge in box],
                "score": round(float(found.scores[row]), 5),
            }
            if found.probabilities is not None:
                person["probability"] = round(float(found.probabilities[row]), 5)
            if found.ids is not None:
                person["id"] = int(found.ids[row])
            if found.hidden is not None and found.hidden[row]:
                person["hidden"] = True
            yield person


def clock_text(clock: float) -> str:
    """Local time with its offset, in ISO 8601."""
    return datetime.fromtimestamp(clock, UTC).astimezone().isoformat(timespec="milliseconds")


def corner_and_size(box: list[float]) -> list[float]:
    x0, y0, x1, y1 = box
    return [x0, y0, round(x1 - x0, 2), round(y1 - y0, 2)]
