"""A window that shows pictures as they are done.

It lives in a process of its own, which runs this file: OpenCV's window hangs in a process that
loaded PyAV first, and aborts the process where there is no display.
"""

import pickle
import subprocess
import sys
from contextlib import suppress
from time import monotonic

import cv2

from detector.core.arrays import Pixels
from detector.core.errors import DetectorError

_LARGEST = (1280, 800)
_QUIT_KEYS = (ord("q"), 27)


class Preview:
    def __init__(self, title: str) -> None:
        self._window = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, title],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        if not self._answered():
            self.close()
            raise DetectorError(
                "no display to show a preview on; save the pictures with -o instead"
            )

    def show(self, image: Pixels, gap: float | None) -> bool:
        """Show RGB `image` no sooner than `gap` seconds after the last; with None, until a key.

        False means that the viewer pressed Q or Escape, or closed the window.
        """
        assert self._window.stdin
        shrink = min(_LARGEST[0] / image.shape[1], _LARGEST[1] / image.shape[0], 1)
        size = [max(1, round(side * shrink)) for side in image.shape[1::-1]]
        small = cv2.resize(
            image, size, interpolation=cv2.INTER_AREA if gap is None else cv2.INTER_LINEAR
        )
        with suppress(BrokenPipeError):
            pickle.dump((small, gap), self._window.stdin)
            self._window.stdin.flush()
        return self._answered()

    def dismiss(self) -> None:
        """End a `show` that is waiting, from another thread."""
        self._window.kill()

    def close(self) -> None:
        self.dismiss()
        self._window.communicate()

    def _answered(self) -> bool:
        assert self._window.stdout
        return bool(self._window.stdout.readline())


def _serve(title: str) -> None:
    """Show each picture that arrives, and answer with a line. Leave when the viewer has enough."""
    cv2.namedWindow(title, cv2.WINDOW_AUTOSIZE | cv2.WINDOW_GUI_NORMAL)
    shown = monotonic()
    while True:
        print(flush=True)
        image, gap = pickle.load(sys.stdin.buffer)
        cv2.imshow(title, cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
        shown = max(shown + (gap or 0), monotonic())
        while True:
            key = cv2.waitKey(5 if gap != 0 else 1)
            if key in _QUIT_KEYS or cv2.getWindowProperty(title, cv2.WND_PROP_VISIBLE) < 1:
                return
            if key >= 0 if gap is None else monotonic() >= shown:
                break


if __name__ == "__main__":
    _serve(sys.argv[1])
