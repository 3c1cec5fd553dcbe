"""The bundled models beside YOLOX-Nano: speed on one thread, and miss rates, with no options.

With opencv-python 4.x, OpenCV's own people detector gets a row too.
"""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import cyclopts
import numpy as np
from benchmark_stand_in import people
from yolox import Yolox

from detector import Detections, Detector, load_dataset, read_image
from detector.core.arrays import Pixels
from detector.core.parallel import each
from detector.datasets import Dataset, Sample
from detector.evaluation import score
from detector.search.pyramid import in_range

DATASETS = {
    "INRIA Test": "INRIAPerson/Test",
    "Fudan": "PennFudanPed",
    "TUD-Campus": "MOT/TUD-Campus",
    "PETS09": "MOT/PETS09-S2L1",
    "MOT16-11": "MOT/MOT16-11",
}
TALL = 96
"""INRIA leaves smaller people unlabelled, so it is also searched from this height."""
TIMED = {"640x480": ("TUD-Campus", 8), "1920x1080": ("MOT16-11", 4)}
"""The sequence of each size, and how many of its frames are timed."""
ROUNDS = 3

Detect = Callable[..., Detections]
"""From BGR pixels."""


def main(data: Path, weights: Path, *, only: list[str] | None = None) -> None:
    """Print a Markdown table.

    Parameters
    ----------
    data
        The folder of public data.
    weights
        yolox_nano.onnx.
    only
        The rows to measure, if not all: default, fast, classic, YOLOX-Nano or OpenCV.
    """
    rows = {name: pair for name, pair in contenders(weights).items() if not only or name in only}
    datasets = {name: load_dataset(data / path) for name, path in DATASETS.items()}
    datasets["PETS09"] = replace(datasets["PETS09"], samples=datasets["PETS09"].samples[::5])
    usual = [pair[0] for pair in rows.values()]
    times = [milliseconds(usual, datasets[name], count) for name, count in TIMED.values()]
    print(f"| | {' | '.join([*TIMED, *DATASETS])} |\n{'| --- ' * (len(TIMED | DATASETS) + 1)}|")
    for (name, (_, eager)), speeds in zip(rows.items(), np.transpose(times), strict=True):
        cells = [f"{speed:.3g} ms" for speed in speeds]
        cells += [f"{miss_rate(eager, dataset):.1%}" for dataset in datasets.values()]
        print(f"| {f'`{name}`' if name.islower() else name} | {' | '.join(cells)} |", flush=True)
    print(f"\n| INRIA Test | From {TALL} px | The same, in grey | False alarms |\n{'| --- ' * 4}|")
    for name in (name for name in rows if name != "OpenCV"):
        print(f"| {name} | {' | '.join(on_inria(name, rows[name][1], datasets['INRIA Test']))} |")


def on_inria(name: str, eager: Detect, inria: Dataset) -> list[str]:
    """False alarms are in the person-free images, with no options, or at 0.3 for the network."""

    def tall(image: Pixels) -> Detections:
        if name.islower():
            return eager(image, min_height=TALL)
        found = eager(image)
        return found[in_range(found.xyxy, TALL, math.inf)]

    def grey(image: Pixels) -> Detections:
        return tall(cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR))

    threshold = Detector.load(name).threshold if name.islower() else 0.3
    empty = [sample for sample in inria.samples if not len(sample.people)]
    alarms = sum(each(lambda sample: int(np.sum(eager(bgr(sample)).scores >= threshold)), empty))
    return [f"{miss_rate(tall, inria):.1%}", f"{miss_rate(grey, inria):.1%}", str(alarms)]


def contenders(weights: Path) -> dict[str, tuple[Detect, Detect]]:
    """Each as it is timed, and with the low threshold that a whole curve needs."""
    rows: dict[str, tuple[Detect, Detect]] = {}
    for name in ("default", "fast", "classic"):
        detect = partial(Detector.load(name).detect, threads=1)
        rows[name] = detect, partial(detect, threshold=-math.inf)
    network = Yolox(weights)
    rows["YOLOX-Nano"] = (
        lambda image: Detections(*network.detect(image)),
        lambda image: Detections(*network.detect(image, lowest=0.01)),
    )
    if hasattr(cv2, "HOGDescriptor"):
        hog = cv2.HOGDescriptor()
        hog.setSVMDetector(hog.getDefaultPeopleDetector())
        rows["OpenCV"] = (lambda image: people(*hog.detectMultiScale(image)),) * 2
    return rows


def bgr(sample: Sample) -> Pixels:
    return cv2.cvtColor(read_image(sample.path), cv2.COLOR_RGB2BGR)


def milliseconds(calls: list[Detect], dataset: Dataset, count: int) -> list[float]:
    """The mean over frames of the least CPU time in several rounds, in which all take turns."""
    images = [bgr(dataset.samples[k * len(dataset) // count]) for k in range(count)]
    times = np.empty((ROUNDS, len(calls), count))
    for attempt, contender, number in np.ndindex(times.shape):
        start = time.process_time()
        calls[contender](images[number])
        times[attempt, contender, number] = time.process_time() - start
    return list(1000 * times.min(axis=0).mean(axis=1))


def miss_rate(detect: Detect, dataset: Dataset) -> float:
    counted = Dataset(dataset.name, tuple(sample for sample in dataset.samples if sample.counted))
    found = list(each(lambda sample: detect(bgr(sample)), counted.samples))
    return score(found, counted).log_average_miss_rate


if __name__ == "__main__":
    cyclopts.run(main)
