"""One of the things that a run does side by side: a camera, or all its files in turn."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from detector.core.arrays import Pixels
from detector.core.parallel import Stop, Turns
from detector.pipeline.audience import Onlookers
from detector.pipeline.job import Job
from detector.pipeline.search import Search

if TYPE_CHECKING:
    from detector.output.preview import Preview

Item = TypeVar("Item")


@dataclass(frozen=True)
class Lane:
    search: Search
    job: Job
    stop: Stop
    threads: int | None
    """Its share of the cores."""
    turns: Turns | None
    """Where there are other lanes, what they queue on."""
    preview: "Preview | None"
    onlookers: Onlookers | None = None
    quiet: bool = False
    """Others share the terminal, so there is no progress bar."""

    def show(self, image: Pixels, gap: float | None) -> None:
        """Closing any window ends the run."""
        if self.preview and not self.stop and not self.preview.show(image, gap):
            self.stop.request()

    def progress(self, items: Iterable[Item], total: int | None, unit: str) -> Iterator[Item]:
        if self.quiet:  # even a hidden bar makes a lock, which a killed worker would leak
            return iter(items)
        from tqdm import tqdm

        return iter(tqdm(items, "Detecting", total, leave=False, disable=None, unit=unit))
