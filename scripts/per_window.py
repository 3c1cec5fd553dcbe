"""The per-window test of Dalal and Triggs (CVPR 2005), for any model that OpenCV could run.

    python scripts/per_window.py data/INRIAPerson [--model classic]

Positives are the middle windows of the test crops. Negatives are all windows of the person-free
test images, 8 px apart, at scales 1.2 apart. Under OpenCV 4, its own weights are tested too.
"""

import argparse
import math
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from detector.cli.export import export
from detector.core.arrays import Floats
from detector.core.errors import DetectorError
from detector.core.parallel import each
from detector.media.images import IMAGE_SUFFIXES, read_image
from detector.opencv import HOGDescriptor

RATES = (1e-5, 1e-4, 1e-3, 1e-2)
"""False positives per window."""


def middle_score(hog: HOGDescriptor, path: Path) -> Floats:
    crop = read_image(path)
    corner = np.subtract(crop.shape[1::-1], hog.winSize) // 2
    if corner.min() < 0:
        raise DetectorError(f"{path}: is smaller than the model's window")
    return np.asarray(hog.detect(crop, -math.inf, searchLocations=[corner])[1])


def all_scores(hog: HOGDescriptor, path: Path) -> Floats:
    return np.asarray(hog.detectMultiScale(path, -math.inf, (8, 8), scale=1.2, groupThreshold=0)[1])


def miss_rates(positives: Floats, negatives: Floats) -> list[float]:
    """At the lowest thresholds that let through no more than each rate of the negatives."""
    falling = np.sort(negatives)[::-1]
    return [float(np.mean(positives <= falling[int(rate * len(falling))])) for rate in RATES]


def images(folder: Path) -> list[Path]:
    found = sorted(path for path in folder.glob("*") if path.suffix.lower() in IMAGE_SUFFIXES)
    if not found:
        raise DetectorError(f"{folder}: has no images; see data/README.md")
    return found


def descriptors(model: str) -> dict[str, HOGDescriptor]:
    with TemporaryDirectory() as folder:
        export(model, output=Path(folder, "model.xml"))
        found = {model: HOGDescriptor(Path(folder, "model.xml"))}
    if hasattr(cv2, "HOGDescriptor"):
        found["OpenCV's weights"] = theirs = HOGDescriptor()
        theirs.setSVMDetector(cv2.HOGDescriptor.getDefaultPeopleDetector())
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("inria", type=Path, help="the INRIAPerson folder")
    parser.add_argument("--model", default="classic", help="a name or a file (default classic)")
    arguments = parser.parse_args()
    crops = images(arguments.inria / "70X134H96/Test/pos")
    backgrounds = images(arguments.inria / "Test/neg")
    hogs = descriptors(arguments.model)
    cv2.setNumThreads(1)  # images run in parallel instead

    rates = " | ".join(f"Missed at {rate:.0e}".replace("-0", "-") for rate in RATES)
    print(f"| Model | People | Windows | {rates} |\n" + "| --- " * (3 + len(RATES)) + "|")
    for name, hog in hogs.items():
        positives = np.concatenate(list(each(partial(middle_score, hog), crops, "People")))
        negatives = np.concatenate(list(each(partial(all_scores, hog), backgrounds, "Background")))
        missed = " | ".join(f"{rate:.1%}" for rate in miss_rates(positives, negatives))
        print(f"| {name} | {len(positives):,} | {len(negatives):,} | {missed} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except DetectorError as error:
        raise SystemExit(f"error: {error}") from None
