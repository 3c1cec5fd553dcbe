"""What a run reports besides its results: a summary of each video, and a line for each failure."""

from dataclasses import dataclass
from pathlib import Path

from detector.core.detections import Detections
from detector.core.errors import DetectorError, explain_import
from detector.results import Result


@dataclass
class Summary:
    source: str
    frames: int = 0
    detections: int = 0
    passed: int | None = None
    """How many people were tracked."""
    dropped: int | None = None
    """How many frames of a live source went unseen."""

    def add(self, found: Detections | None) -> None:
        self.frames += 1
        if found is not None:
            self.detections += len(found)
            if found.ids is not None:
                self.passed = max([self.passed or 0, *found.ids.tolist()])  # ids count up from 1

    def __str__(self) -> str:
        parts = [counted(self.frames, "frame"), counted(self.detections, "detection")]
        if self.passed is not None:
            parts.append(f"{counted(self.passed, 'person', 'people')} passed")
        if self.dropped is not None:
            parts.append(f"{counted(self.dropped, 'frame')} dropped")
        return f"{self.source}: {', '.join(parts)}"


Update = Result | Summary | DetectorError


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def failure(source: str, error: Exception, alias: Path | str = "") -> DetectorError:
    """Whatever a source raised, as one line that starts with its name rather than its `alias`."""
    if isinstance(error, DetectorError):
        cause = str(error)
    elif isinstance(error, OSError) and error.strerror:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    else:
        cause = explain_import(error) or f"{type(error).__name__}: {error}"
    cause = cause.removeprefix(f"{alias}: ").removeprefix(f"{source}: ")
    named = DetectorError(" ".join(f"{source}: {cause}".splitlines()))
    named.__cause__ = error
    return named
