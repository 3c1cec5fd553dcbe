"""The per-window test of Dalal and Triggs (CVPR 2005).

    python scripts/per_window.py data/INRIAPerson [--model classic]

Positives are the middle windows of the test crops. Negatives are all windows of the person-free
test images, 8 px apart, at scales 1.2 apart. Tested are a window classifier trained here as in the
paper, the model, and under OpenCV 4 that library's own weights.
"""

import argparse
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

from detector import Config, DetectorError, load_dataset
from detector.cli.export import export
from detector.core.arrays import Floats
from detector.core.boxes import heights
from detector.core.parallel import each
from detector.datasets.dataset import Sample
from detector.features import Picture
from detector.media.images import IMAGE_SUFFIXES, read_image
from detector.opencv import HOGDescriptor
from detector.search.window import Window
from detector.svm import LinearSVM

RATES = (1e-5, 1e-4, 1e-3, 1e-2)
"""False positives per window."""
SCALE, C, RANDOM_PER_IMAGE = 1.2, 0.01, 10
DROP = 0.02
"""How far the makers' crops sit below the labelled boxes, in heights. On the training images, this
is where OpenCV's weights, which learnt from such crops, score highest."""


def people(sample: Sample) -> Floats:
    """Descriptors of each person and their mirror image."""
    window = Window(Config.load("classic").stages[0], slides=False)
    picture, height = Picture(read_image(sample.path)), heights(sample.people)[:, None]
    boxes = sample.people + height * (0, DROP, 0, DROP)
    rows = np.vstack([window.describe(picture, boxes, mirrored) for mirrored in (False, True)])
    return rows.reshape(-1, *window.shape).transpose(0, 3, 2, 1).reshape(len(rows), -1)


def random_windows(job: tuple[int, Path]) -> Floats:
    image, hog = read_image(job[1]), HOGDescriptor()
    room = np.subtract(image.shape[1::-1], hog.winSize)
    corners = np.random.default_rng(job[0]).integers(room + 1, size=(RANDOM_PER_IMAGE, 2))
    return np.reshape(hog.compute(image, locations=corners), (len(corners), -1))


def false_positives(hog: HOGDescriptor, path: Path) -> Floats:
    image, found = read_image(path), [np.empty((0, hog.getDescriptorSize()), np.float32)]
    size = np.array(image.shape[1::-1], float)
    while (size >= hog.winSize).all():
        level = cv2.resize(image, size.round().astype(int), interpolation=cv2.INTER_LINEAR_EXACT)
        if len(corners := hog.detect(level)[0]):
            found.append(np.reshape(hog.compute(level, locations=corners), (len(corners), -1)))
        size /= SCALE
    return np.vstack(found)


def fit(positives: Floats, negatives: Floats) -> HOGDescriptor:
    labels = np.repeat([1, -1], [len(positives), len(negatives)])
    svm, hog = LinearSVM(C).fit(np.vstack([positives, negatives]), labels), HOGDescriptor()
    hog.setSVMDetector(np.append(svm.coef_, svm.intercept_))
    return hog


def trained(folder: Path) -> HOGDescriptor:
    """On people and random background, then once more with its false positives added."""
    samples = load_dataset(folder).samples
    labelled = [sample for sample in samples if len(sample.people)]
    empty = [sample.path for sample in samples if not len(sample.people)]

    positives = gather(people, labelled, "Cutting out people")
    negatives = gather(random_windows, list(enumerate(empty)), "Sampling")
    mistakes = gather(partial(false_positives, fit(positives, negatives)), empty, "Mining")
    return fit(positives, np.vstack([negatives, mistakes]))


def gather(function: Callable[[Any], Floats], items: list[Any], description: str) -> Floats:
    return np.concatenate(list(each(function, items, description)))


def middle_score(hog: HOGDescriptor, path: Path) -> Floats:
    crop = read_image(path)
    corner = np.subtract(crop.shape[1::-1], hog.winSize) // 2
    if corner.min() < 0:
        raise DetectorError(f"{path}: is smaller than the model's window")
    return np.asarray(hog.detect(crop, -math.inf, searchLocations=[corner])[1])


def all_scores(hog: HOGDescriptor, path: Path) -> Floats:
    return np.asarray(hog.detectMultiScale(path, -math.inf, scale=SCALE, groupThreshold=0)[1])


def miss_rates(positives: Floats, negatives: Floats) -> list[float]:
    """At the lowest thresholds that let through no more than each rate of the negatives."""
    falling = np.sort(negatives)[::-1]
    return [float(np.mean(positives <= falling[int(rate * len(falling))])) for rate in RATES]


def images(folder: Path) -> list[Path]:
    found = sorted(path for path in folder.glob("*") if path.suffix.lower() in IMAGE_SUFFIXES)
    if not found:
        raise DetectorError(f"{folder}: has no images; see data/README.md")
    return found


def ready_made(model: str) -> dict[str, HOGDescriptor]:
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
    cv2.setNumThreads(1)  # images run in parallel instead
    hogs = ready_made(arguments.model)
    hogs["Trained as in the paper"] = trained(arguments.inria / "Train")

    rates = " | ".join(f"Missed at {rate:.0e}".replace("-0", "-") for rate in RATES)
    print(f"| Model | People | Windows | {rates} |\n" + "| --- " * (3 + len(RATES)) + "|")
    for name, hog in hogs.items():
        positives = gather(partial(middle_score, hog), crops, "Scoring people")
        negatives = gather(partial(all_scores, hog), backgrounds, "Scoring background")
        missed = " | ".join(f"{rate:.1%}" for rate in miss_rates(positives, negatives))
        print(f"| {name} | {len(positives):,} | {len(negatives):,} | {missed} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except DetectorError as error:
        raise SystemExit(f"error: {error}") from None
