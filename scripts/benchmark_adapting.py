"""What adapting `default` gains on later frames of the same camera, and loses on INRIA.

python scripts/benchmark_adapting.py data
"""

import argparse
from dataclasses import replace
from pathlib import Path

from detector import Detector, evaluate, load_dataset, train
from detector.datasets.split import split
from detector.training.validation import validate

CASES = [
    ("TUD-Campus", slice(0, 45), slice(50, 71)),
    ("TUD-Campus", slice(26, 71), slice(0, 21)),
    ("MOT16-11", slice(0, 18), slice(18, 30)),
    ("MOT16-11", slice(12, 30), slice(0, 12)),
    ("PETS09-S2L1", slice(0, 400, 5), slice(450, 795, 5)),
    ("PETS09-S2L1", slice(400, 795, 5), slice(0, 350, 5)),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder of public datasets")
    root, start = parser.parse_args().data, Detector.load()
    inria = split(load_dataset(root / "INRIAPerson/Train"), 0.1, seed=0)[1]
    before = validate(start, inria).log_average_miss_rate
    for name, *parts in CASES:
        whole = load_dataset(root / "MOT" / name)
        seen, unseen = (replace(whole, samples=whole.samples[part]) for part in parts)
        adapted = train(seen, init=start)
        there = (evaluate(model, unseen).log_average_miss_rate for model in (start, adapted))
        frames = " | ".join(f"{part.start + 1} to {part.stop}" for part in parts)
        print(
            f"| {name} {frames} | {' → '.join(f'{rate:.1%}' for rate in there)} | "
            f"{before:.1%} → {validate(adapted, inria).log_average_miss_rate:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
