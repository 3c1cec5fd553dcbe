"""What to do with the sources, and what came of each video."""

from dataclasses import dataclass
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.files import PathLike


@dataclass(frozen=True, kw_only=True)
class Job:
    output: PathLike | None = None
    """A picture, a video or a folder, for copies with the people marked."""
    results: PathLike | None = None
    track: bool = False
    stride: int = 1
    """Search every Nth frame."""
    show: bool = False
    threads: int | None = None
    timeout: float = 10
    """Seconds to wait for a stream to answer, or to come back."""

    def __post_init__(self) -> None:
        for name in ("stride", "threads"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise DetectorError(f"{name} must be at least 1, not {value}")
        if not self.timeout > 0:
            raise DetectorError(f"timeout must be above 0 seconds, not {self.timeout}")

    @property
    def writes_mot(self) -> bool:
        return Path(self.results or "").suffix.lower() == ".txt"


@dataclass
class Summary:
    source: str
    frames: int = 0
    detections: int = 0
    passed: int | None = None
    """How many people were tracked."""
    dropped: int | None = None
    """How many frames of a live source went unseen."""

    def __str__(self) -> str:
        parts = [counted(self.frames, "frame"), counted(self.detections, "detection")]
        if self.passed is not None:
            parts.append(f"{counted(self.passed, 'person', 'people')} passed")
        if self.dropped is not None:
            parts.append(f"{counted(self.dropped, 'frame')} dropped")
        return f"{self.source}: {', '.join(parts)}"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
