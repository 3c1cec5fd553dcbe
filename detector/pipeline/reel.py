"""A run of pictures, read as the frames of one film."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.parallel import overlapped
from detector.media.frames import DEFAULT_RATE, Frame
from detector.media.images import read_image
from detector.pipeline.events import failure


class Reel:
    """Stands in for a `Video`. A frame's index is its picture's place among `addresses`."""

    live = False

    def __init__(self, addresses: list[str], threads: int, fps: float | None) -> None:
        from detector.datasets import frame_rate

        folder = Path(addresses[0]).parent
        self.name = str(folder)
        self.rate = fps or frame_rate(folder) or DEFAULT_RATE
        self.length = len(addresses)
        self.problems: deque[DetectorError] = deque()
        """The pictures that were passed over, for the reader to take."""
        self._addresses, self._threads = addresses, threads

    def __iter__(self) -> Iterator[Frame]:
        for outcome in overlapped(self._read, range(self.length), self._threads):
            if isinstance(outcome, Frame):
                yield outcome
            else:
                self.problems.append(outcome)

    def _read(self, index: int) -> Frame | DetectorError:
        try:
            return Frame(read_image(self._addresses[index]), index, index / self.rate)
        except Exception as error:
            return failure(self._addresses[index], error)
