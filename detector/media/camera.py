"""Webcams, through OpenCV, which numbers them the same way on every system."""

from collections.abc import Iterator

import cv2
import numpy as np

from detector.core.arrays import Pixels
from detector.core.errors import DetectorError
from detector.media.frames import DEFAULT_RATE


class Camera:
    """One connection to a camera. It stands where a `Decoder` would."""

    live = True
    still = False
    length = fingerprint = None

    def __init__(self, number: int) -> None:
        # OpenCV would print a warning for each driver that it tries.
        level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        self._capture = cv2.VideoCapture(number)
        cv2.utils.logging.setLogLevel(level)
        if not self._capture.isOpened():
            raise DetectorError(f"camera {number}: absent, in use, or not permitted")
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate if rate > 0 else DEFAULT_RATE

    def __iter__(self) -> Iterator[tuple[Pixels, None]]:
        while (image := self._capture.read()[1]) is not None:
            yield np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)), None

    def close(self) -> None:
        self._capture.release()
