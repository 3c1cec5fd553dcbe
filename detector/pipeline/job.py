"""What to do with the sources."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from detector.core.errors import DetectorError
from detector.core.files import PathLike, check_name
from detector.media.frames import check_rate
from detector.results.formats import check_results_name

if TYPE_CHECKING:
    from detector.datasets import Dataset


@dataclass(frozen=True, kw_only=True)
class Job:
    output: PathLike | None = None
    """A picture, a video or a folder, for copies with the people marked."""
    results: PathLike | None = None
    dataset: "Dataset | None" = None
    """Labels of the pictures, whose ids the results are to have."""
    overwrite: bool = False
    """Replace files that this product did not write."""
    track: bool = False
    stride: int = 1
    """Search every Nth frame."""
    fps: float | None = None
    """Frames per second, in place of a recording's or a folder's own."""
    show: bool = False
    threads: int | None = None
    timeout: float = 10
    """Seconds to wait for a stream to answer, or to come back."""

    def __post_init__(self) -> None:
        for name in ("stride", "threads"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise DetectorError(f"{name} must be at least 1, not {value}")
        check_rate(self.fps)
        if not self.timeout > 0:
            raise DetectorError(f"timeout must be above 0 seconds, not {self.timeout}")
        if self.output is not None:
            check_name(self.output)
        if self.results is not None:
            check_results_name(self.results)
        if self.dataset is not None and Path(self.results or "").suffix.lower() not in (
            ".json",
            ".txt",
        ):
            raise DetectorError("a dataset's ids are for results as .json (COCO) or .txt (MOT)")

    @property
    def writes_mot(self) -> bool:
        return Path(self.results or "").suffix.lower() == ".txt"
