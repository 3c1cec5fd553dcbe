"""Rebuild the bundled models from their presets.

python scripts/build_models.py data/INRIAPerson/Train [default fast classic]
"""

import argparse
import logging
from pathlib import Path

from detector import Config, load_dataset, train
from detector.core.settings import PRESETS
from detector.model.detector import BUNDLED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="INRIAPerson/Train")
    parser.add_argument("names", nargs="*", help="the presets to build, if not all")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    dataset = load_dataset(arguments.data)
    for name in arguments.names or sorted(path.stem for path in PRESETS.glob("*.toml")):
        logging.info("Building %s", name)
        train(dataset, Config.load(name)).save(BUNDLED / f"{name}.npz")


if __name__ == "__main__":
    main()
