"""Compare the HOGDescriptor stand-in with OpenCV 4's: agreement, then speed on one core.

    python scripts/benchmark_opencv.py IMAGE...

Both get OpenCV's own people weights. Needs opencv-python 4.x. The first image is the one timed.
"""

import argparse
import time
from collections.abc import Callable
from operator import methodcaller
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from detector.core.arrays import Floats, Pixels
from detector.core.boxes import as_boxes, iou
from detector.media.images import read_image
from detector.opencv import HOGDescriptor

SMALL_WINDOW = ((48, 96), (16, 16), (8, 8), (8, 8), 9)
DENSE = {"winStride": (4, 4), "padding": (8, 8)}
SECONDS = 1.5
"""Spent on each row of timings."""


def people_detectors() -> tuple[Any, HOGDescriptor]:
    pair = cv2.HOGDescriptor(), HOGDescriptor()
    for hog in pair:
        hog.setSVMDetector(cv2.HOGDescriptor.getDefaultPeopleDetector())
    return pair


def corners(rectangles: Any) -> Floats:
    boxes = as_boxes(rectangles)
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def print_agreement(images: list[Pixels]) -> None:
    print(f"| On {len(images)} images | Agreement |\n| --- | --- |")
    for name, arguments in (("64x128", ()), ("48x96", SMALL_WINDOW)):
        theirs, ours = cv2.HOGDescriptor(*arguments), HOGDescriptor(*arguments)
        error = max(
            abs(theirs.compute(i, (40, 80)) - ours.compute(i, (40, 80))).max() for i in images
        )
        print(f"| Largest difference in `compute` at {name} | {error:.5f} |")
    pair = people_detectors()
    overlaps = [iou(*(corners(hog.detectMultiScale(i)[0]) for hog in pair)) for i in images]
    for whose, axis in (("OpenCV's", 1), ("Our", 0)):
        matched = np.concatenate([(each >= 0.9).any(axis=axis) for each in overlaps])
        print(f"| {whose} boxes matched at IoU 0.9 | {matched.sum()} of {len(matched)} |")


def best_times(call: Callable[[Any], Any], pair: tuple[Any, ...]) -> Floats:
    """The least CPU time of each. They take turns, so that both meet the same load."""
    call(pair[1])  # compiles the kernels
    rounds, end = [], time.process_time() + SECONDS
    while len(rounds) < 3 or time.process_time() < end:
        marks = [time.process_time()]
        for hog in pair:
            call(hog)
            marks.append(time.process_time())
        rounds.append(np.diff(marks))
    return np.min(rounds, axis=0)


def print_speed(image: Pixels) -> None:
    crop, small, medium, large = (
        cv2.resize(image, size) for size in ((64, 128), (320, 240), (640, 480), (1920, 1080))
    )
    calls = {
        "`compute`, one crop": methodcaller("compute", crop),
        "`compute`, 640x480": methodcaller("compute", medium),
        "`detectMultiScale`, 320x240": methodcaller("detectMultiScale", small),
        "`detectMultiScale`, 640x480": methodcaller("detectMultiScale", medium),
        "The same with `winStride=(4, 4), padding=(8, 8)`": methodcaller(
            "detectMultiScale", medium, **DENSE
        ),
        "`detectMultiScale`, 1920x1080": methodcaller("detectMultiScale", large),
    }
    print(f"| Call | OpenCV {cv2.__version__} | Stand-in | Ratio |\n| --- | --- | --- | --- |")
    pair = people_detectors()
    for name, call in calls.items():
        theirs, ours = 1000 * best_times(call, pair)
        print(f"| {name} | {theirs:.3g} ms | {ours:.3g} ms | {theirs / ours:.1f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("images", nargs="+", type=Path, help="photographs of 64x128 or more")
    paths = parser.parse_args().images
    if not hasattr(cv2, "HOGDescriptor"):
        parser.error("OpenCV 5 has no HOGDescriptor: pip install 'opencv-python==4.14.*'")
    cv2.setNumThreads(1)
    images = [read_image(path) for path in paths]
    if any(image.shape[0] < 128 or image.shape[1] < 64 for image in images):
        parser.error("an image is smaller than 64x128, which would crash OpenCV")
    print_agreement(images)
    print()
    print_speed(images[0])


if __name__ == "__main__":
    main()
