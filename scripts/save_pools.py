"""Save the windows that training's first stage fits, first and last, for benchmark_svm.py.

python scripts/save_pools.py data/INRIAPerson/Train FOLDER
"""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np

from detector import Config, load_dataset, train
from detector.training.fitting import fit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    names = iter(["first"])

    def save_and_fit(pool, *rest):
        np.savez(arguments.folder / next(names, "final"), X=pool.features, y=pool.labels)
        return fit(pool, *rest)

    with patch("detector.training.loop.fit", save_and_fit):
        train(
            load_dataset(arguments.data),
            Config().updated(stages=Config().stages[:1], training={"vet": False}),
        )


if __name__ == "__main__":
    main()
