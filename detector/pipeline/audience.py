"""How code above the pipeline takes part in a run, on each source's own thread."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from detector.core.arrays import Pixels
from detector.media.frames import Frame
from detector.pipeline.planning import Part
from detector.results import Result

if TYPE_CHECKING:
    from detector.media.video import Video
    from detector.pipeline.reel import Reel
    from detector.search.ignoring import Ignored


class Onlooker(Protocol):
    """Follows one video. An error that it raises ends that video alone."""

    ignore: "Ignored"
    needs_pixels: bool

    def glance(self, frame: Frame) -> None:
        """Each frame as it is read, which may be seconds before its result."""

    def see(self, frame: Frame, result: Result) -> None: ...

    def wait(self) -> None:
        """Each second that a live source sends nothing."""

    def draw(self, marked: Pixels) -> None:
        """Add to the marked copy, in place."""

    def close(self) -> None: ...


Onlookers = Callable[[Part, "Video | Reel"], Onlooker]


class Audience(Protocol):
    def begin(self, parts: list[Part], *, live: bool) -> Onlookers:
        """Called before any work, which it may refuse."""
