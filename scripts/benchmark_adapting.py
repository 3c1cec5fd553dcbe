"""What adapting `default` gains on other frames of the same camera, and loses on INRIA.

python -m scripts.benchmark_adapting data
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from detector import Detector, evaluate, load_dataset, train
from detector.datasets.dataset import Dataset
from detector.datasets.split import split
from detector.training.validation import validate
from tests.training.negatives import as_negatives

CASES = [
    ("TUD-Campus", slice(0, 45), slice(50, 71)),
    ("TUD-Campus", slice(26, 71), slice(0, 21)),
    ("MOT16-11", slice(0, 18), slice(18, 30)),
    ("PETS09-S2L1", slice(0, 400, 5), slice(450, 795, 5)),
]


def changes(start: Detector, seen: Dataset, unseen: Dataset, inria: Dataset) -> str:
    models = start, train(seen, init=start)
    there = [evaluate(model, unseen) for model in models]
    pairs = (
        [result.log_average_miss_rate for result in there],
        [result.coco_average_precision for result in there],
        [validate(model, inria).log_average_miss_rate for model in models],
    )
    return " | ".join(f"{before:.1%} → {after:.1%}" for before, after in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder of public datasets")
    root, start = parser.parse_args().data, Detector.load()
    inria = split(load_dataset(root / "INRIAPerson/Train"), 0.1, seed=0)[1]
    for name, *parts in CASES:
        frames = " | ".join(f"{part.start + 1} to {part.stop}" for part in parts)
        plain = load_dataset(root / "MOT" / name)
        with tempfile.TemporaryDirectory() as folder:
            for kind, whole in (("", plain), (", negative", as_negatives(plain, Path(folder)))):
                seen, unseen = (replace(whole, samples=whole.samples[part]) for part in parts)
                row = changes(start, seen, unseen, inria)
                print(f"| {name}{kind} | {frames} | {row} |", flush=True)


if __name__ == "__main__":
    main()
