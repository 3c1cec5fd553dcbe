"""Whom a program finds with OpenCV's default people detector, and after changing its import.

Needs opencv-python 4.x.
"""

from pathlib import Path
from typing import Any

import cv2
import cyclopts
import numpy as np

from detector import Detections, load_dataset
from detector.core.boxes import PERSON_ASPECT, around, as_boxes
from detector.datasets.split import split
from detector.evaluation import score
from detector.media.images import read_image
from detector.opencv import HOGDescriptor

DENSE = {"winStride": (4, 4), "padding": (8, 8)}
PERSON = 0.75
"""The person's part of a window's height."""


def main(
    *data: Path, dense: bool = False, held_out: bool = False, thresholds: list[float] | None = None
) -> None:
    """Print the recall and false alarms of `detectMultiScale`, by Dollár's matching.

    Parameters
    ----------
    data
        Labelled datasets, each of which gets its own rows.
    dense
        Pass winStride=(4, 4) and padding=(8, 8), as most tutorials do.
    held_out
        Use only the tenth that training keeps for validation.
    thresholds
        The stand-in's values of hitThreshold, if not 0 alone. OpenCV's is always 0.
    """
    cv2.setNumThreads(1)
    contenders = [(f"OpenCV {cv2.__version__}", cv2.HOGDescriptor(), 0.0)]
    contenders += [("Stand-in", HOGDescriptor(), each) for each in thresholds or [0.0]]
    print("| Data | Detector | `hitThreshold` | Recall | False alarms |\n" + "| --- " * 5 + "|")
    for path in data:
        dataset = load_dataset(path).for_evaluation()
        if held_out:
            dataset = split(dataset, 0.1, seed=0)[1]
        for name, hog, threshold in contenders:
            hog.setSVMDetector(hog.getDefaultPeopleDetector())
            options = {"hitThreshold": threshold} | (DENSE if dense else {})
            found = [
                people(*hog.detectMultiScale(read_image(sample.path), **options))
                if sample.counted
                else people((), ())
                for sample in dataset.samples
            ]
            scored = score(found, dataset)
            cells = f"{threshold:g} | {scored.recall:.1%} | {len(scored.false_positives())}"
            print(f"| {path} | {name} | {cells} |", flush=True)


def people(windows: Any, scores: Any) -> Detections:
    corners, sizes = np.hsplit(as_boxes(windows), 2)
    height = PERSON * sizes[:, 1]
    return Detections(around(corners + sizes / 2, PERSON_ASPECT * height, height), np.ravel(scores))


if __name__ == "__main__":
    cyclopts.run(main)
