"""Rebuild the bundled models from their presets, and from the images that data/ lists.

python scripts/build_models.py data [default fast classic]
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from detector import Detector, load_dataset, train
from detector.core.settings import PRESETS
from detector.datasets.dataset import Dataset
from detector.model.detector import BUNDLED
from detector.search.stage import OUTPUTS, Stage

LISTS = Path(__file__).parents[1] / "data"
INRIA, OTHERS = "INRIAPerson/Train", ("VOC2012", "COCO", "CCP")
THRESHOLDS = {"default": -0.12, "fast": -0.25}
"""Of the blends. Each raises a false alarm in about one of 50 held-out images without people."""
MIXED_SHARE = 0.4
"""Shares from 0.3 to 0.5 do about as well on the validation sets."""


def listed(root: Path) -> Dataset:
    """All of INRIA Train, and the listed images of the other sets."""
    dataset = load_dataset(*(root / name for name in (INRIA, *OTHERS)))
    names = {name for each in OTHERS for name in (LISTS / f"{each}.txt").read_text().split()}
    samples = (s for s in dataset.samples if s.path.name in names or "INRIAPerson" in s.path.parts)
    return replace(dataset, samples=tuple(samples))


def blended(tidy: Detector, mixed: Detector, threshold: float) -> Detector:
    """The first's scan, later SVMs that lean towards the second's, and that one's final boxes.

    INRIA alone finds more of the hardest people in footage. All four sets raise fewer false
    alarms, and have tighter boxes.
    """
    shares = np.zeros((len(tidy.stages), OUTPUTS))
    shares[1:, 0], shares[-1, 1:] = MIXED_SHARE, 1
    stages = tuple(map(Stage.towards, tidy.stages, mixed.stages, shares))
    calibration = tidy.card.calibration.model_copy(update={"midpoint": threshold})
    # The second's validation figure is not the blend's.
    trained_on = mixed.card.trained_on.model_copy(update={"validation_miss_rate": None})
    facts = {"threshold": threshold, "calibration": calibration, "trained_on": trained_on}
    return Detector(mixed.card.model_copy(update=facts), stages)


def built(name: str, root: Path) -> Detector:
    tidy = train(load_dataset(root / INRIA), name)
    if name not in THRESHOLDS:
        return tidy
    return blended(tidy, train(listed(root), name), THRESHOLDS[name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder of public datasets")
    parser.add_argument("names", nargs="*", help="the presets to build, if not all")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for name in arguments.names or sorted(path.stem for path in PRESETS.glob("*.toml")):
        logging.info("Building %s", name)
        built(name, arguments.data).save(BUNDLED / f"{name}.npz")


if __name__ == "__main__":
    main()
