"""What each part of the default model buys, on validation data. Takes a few minutes.

python scripts/ablation.py data
"""

import argparse
import math
import time
from collections.abc import Iterator
from pathlib import Path

from detector import Config, Detector, evaluate, load_dataset, train
from detector.datasets.dataset import Dataset
from detector.datasets.split import split
from detector.media.images import read_image
from detector.model.card import Card
from detector.training.validation import validate

PLAIN = dict.fromkeys(("grey", "distant", "tilt", "blurred", "stride", "cut"), 0) | {
    "upside_down": False,
    "vet": False,
    "validation": 0,
}


def first_stages(model: Detector, count: int) -> Detector:
    config = model.config.updated(stages=model.config.stages[:count])
    return Detector(Card(config=config), model.stages[:count])


def variants(data: Dataset) -> Iterator[tuple[str, Detector]]:
    stage = {"move_boxes": False, "features": {"outside": False}}
    search = {"levels_per_octave": 8, "denser_from": None}
    hog = Config().updated(stages=[stage], search=search, training=PLAIN)
    yield "Plain HOG: 64x128, 8 levels per octave", train(data, hog)
    perceptron = hog.updated(training={"classifier": "perceptron"})
    yield "The same with a perceptron in place of the SVM", train(data, perceptron)
    model = Detector.load()
    yield "Stage 1 of `default` alone", first_stages(model, 1)
    for count in range(2, len(model.stages) + 1):
        yield f"+ stage {count}", first_stages(model, count)


def milliseconds(model: Detector, dataset: Dataset) -> float:
    images = [read_image(sample.path) for sample in dataset.samples]
    start = time.thread_time()
    for image in images:
        model.detect(image, -math.inf, min_height=96, threads=1)
    return 1000 * (time.thread_time() - start) / len(images)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder of public datasets")
    root = parser.parse_args().data
    training, held_out = split(load_dataset(root / "INRIAPerson/Train"), 0.1, seed=0)
    fudan, campus, mall = (
        load_dataset(root / name) for name in ("PennFudanPed", "MOT/TUD-Campus", "MOT/MOT16-11")
    )
    print("| | INRIA held out | Fudan | TUD-Campus | MOT16-11 | ms per frame |")
    print("|" + " --- |" * 6)
    for name, model in variants(training):
        results = [validate(model, held_out, min_height=96), evaluate(model, fudan)]
        results += [evaluate(model, dataset, min_height=96) for dataset in (campus, mall)]
        rates = " | ".join(f"{result.log_average_miss_rate:.1%}" for result in results)
        print(f"| {name} | {rates} | {milliseconds(model, campus):.1f} |", flush=True)


if __name__ == "__main__":
    main()
