"""Time the bundled models against their peers, on one core, at 640x480 and 1920x1080.

    python scripts/benchmark_detect.py VIDEO_OR_FOLDER...

Needs opencv-python 4.x. dlib is timed too if it is installed (`pip install dlib-bin`).
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from skimage.feature import hog

from detector import Detector, read_video
from detector.core.arrays import Pixels
from detector.datasets.names import images_in
from detector.media.images import read_image

SIZES = {(640, 480): 8, (1920, 1080): 3}
"""And how many frames are timed at each."""
ROUNDS = 3
PEER = "OpenCV `detectMultiScale`"

Contenders = dict[str, Callable[[Pixels], object]]


def contenders() -> Contenders:
    cv2.setNumThreads(1)
    opencv = cv2.HOGDescriptor()
    opencv.setSVMDetector(opencv.getDefaultPeopleDetector())
    calls: Contenders = {PEER: partial(opencv.detectMultiScale, winStride=(8, 8), scale=1.05)}
    for name in ("default", "fast", "classic"):
        calls[f"`{name}`"] = partial(Detector.load(name).detect, min_height=96, threads=1)
    calls["`default`, two threads"] = partial(Detector.load().detect, min_height=96, threads=2)
    calls["`default`, from 56 px"] = partial(Detector.load().detect, threads=1)
    if find_spec("dlib"):
        import dlib

        # dlib ships no people detector. This one has five 80x80 templates and a scale step of 1.2.
        calls["dlib's HOG face detector"] = dlib.get_frontal_face_detector()
    calls["scikit-image `hog`, one scale, no search"] = partial(
        hog, cells_per_block=(2, 2), channel_axis=-1
    )
    return calls


def frames(source: Path, count: int) -> list[Pixels]:
    if source.is_dir():
        paths = images_in(source)
        return [read_image(paths[k * len(paths) // count]) for k in range(count)]
    return [frame.image.copy() for frame in islice(read_video(source), 0, 90 * count, 90)]


def milliseconds(calls: Contenders, images: list[Pixels]) -> dict[str, float]:
    """The mean over images of the best of several rounds, in which all take turns."""
    times = np.empty((ROUNDS, len(calls), len(images)))
    for attempt, contender, number in np.ndindex(times.shape):
        start = time.perf_counter()
        list(calls.values())[contender](images[number])
        times[attempt, contender, number] = time.perf_counter() - start
    return dict(zip(calls, 1000 * times.min(axis=0).mean(axis=1), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sources", nargs="+", type=Path, help="videos, or folders of frames")
    sources = parser.parse_args().sources
    if not hasattr(cv2, "HOGDescriptor"):
        parser.error("OpenCV 5 has no HOGDescriptor: pip install 'opencv-python==4.14.*'")
    calls, columns = contenders(), {}
    for size, count in SIZES.items():
        for source in sources:
            name = source.parent.name if source.name == "img1" else source.name
            images = [
                cv2.resize(f, size, interpolation=cv2.INTER_AREA) for f in frames(source, count)
            ]
            columns[f"{name}, {size[0]}x{size[1]}"] = milliseconds(calls, images)
    print(f"| | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for name in calls:
        cells = (f"{ms[name]:.3g} ms, {ms[PEER] / ms[name]:.1f}x" for ms in columns.values())
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
