"""Rebuild the bundled models from their presets, and from the images that data/ lists.

python scripts/build_models.py data [default fast classic]
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

from detector import Detector, load_dataset, train
from detector.core.settings import PRESETS
from detector.datasets.dataset import Dataset
from detector.model.detector import BUNDLED

LISTS = Path(__file__).parents[1] / "data"
INRIA, OTHERS = "INRIAPerson/Train", ("VOC2012", "COCO", "CCP")
THRESHOLDS = {"default": -0.35, "fast": -0.3}
"""Each raises a false alarm in about one of 50 held-out images without people."""


def listed(root: Path) -> Dataset:
    """All of INRIA Train, and the listed images of the other sets."""
    dataset = load_dataset(*(root / name for name in (INRIA, *OTHERS)))
    names = {name for each in OTHERS for name in (LISTS / f"{each}.txt").read_text().split()}
    samples = (s for s in dataset.samples if s.path.name in names or "INRIAPerson" in s.path.parts)
    return replace(dataset, samples=tuple(samples))


def with_threshold(model: Detector, threshold: float) -> Detector:
    calibration = model.card.calibration.model_copy(update={"midpoint": threshold})
    facts = {"threshold": threshold, "calibration": calibration}
    return replace(model, card=model.card.model_copy(update=facts))


def built(name: str, root: Path) -> Detector:
    if name not in THRESHOLDS:
        return train(load_dataset(root / INRIA), name)
    return with_threshold(train(listed(root), name), THRESHOLDS[name])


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
