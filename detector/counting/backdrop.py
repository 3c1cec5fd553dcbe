"""A frame that stands for the scene."""

from detector.media.frames import Frame

_SECONDS = 1.0
"""The very first frames may be black, or half decoded."""


class Backdrop:
    def __init__(self) -> None:
        self.frame: Frame | None = None

    def offer(self, frame: Frame) -> bool:
        """Whether it was taken. After the first that is not, none is."""
        if taken := self.frame is None or frame.time <= _SECONDS:
            self.frame = frame
        return taken
