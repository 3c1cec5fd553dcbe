"""What training costs and gains with more, worse and other data. Each case takes minutes.

python -m scripts.benchmark_training data CASE [--seed N] [--threads N] [--set KEY=VALUE]

It needs the datasets of data/README.md.
"""

import argparse
import logging
import resource
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from detector import Config, Detector, evaluate, load_dataset, train
from detector.core.boxes import around, centres, heights
from detector.datasets.dataset import Dataset, Sample
from detector.datasets.split import split
from detector.training import loop, positives, scout
from detector.training.validation import validate
from scripts.build_models import INRIA, listed
from tests.training.carts import write_carts

STRIDES = {"PennFudanPed": 1, "MOT/TUD-Campus": 1, "MOT/PETS09-S2L1": 5, "MOT/MOT16-11": 1}
"""The validation sets, and which of their frames to take."""
CASES = ("inria", "mixed", "spoilt", "large", "heads", "carts")


def spoilt(sample: Sample, random: np.random.Generator) -> Sample:
    """A fifth of the labels deleted, and a tenth shifted by a third of their height, any way."""
    luck, angle = (
        random.random(len(sample.people)),
        random.uniform(0, 2 * np.pi, len(sample.people)),
    )
    shift = (
        np.column_stack([np.cos(angle), np.sin(angle)] * 2) * heights(sample.people)[:, None] / 3
    )
    people = sample.people + shift * (luck > 0.9)[:, None]
    return replace(sample, people=people[luck > 0.2], ids=None)


def heads(dataset: Dataset) -> Dataset:
    """Squares on the top 0.3 of each person, with nothing to say that some are unlabelled."""

    def cut(sample: Sample) -> Sample:
        side = 0.3 * heights(sample.people)
        middle = np.column_stack([centres(sample.people)[:, 0], sample.people[:, 1] + side / 2])
        return replace(sample, people=around(middle, side, side), exhaustive=True)

    return replace(dataset, samples=tuple(map(cut, dataset.samples)))


def data_for(case: str, root: Path, scratch: Path, seed: int) -> tuple[Dataset, Dataset | None]:
    """What to train on, and what to test on if not people."""
    if case == "carts":
        seen, unseen = (
            load_dataset(write_carts(scratch / name, seeds), person_names="cart")
            for name, seeds in {"seen": range(150), "unseen": range(1000, 1050)}.items()
        )
        return seen, unseen
    if case == "heads":
        return heads(load_dataset(root / INRIA)), heads(load_dataset(root / "INRIAPerson/Test"))
    dataset = load_dataset(root / INRIA) if case == "inria" else listed(root)
    samples, random = dataset.samples, np.random.default_rng(seed)
    if case == "spoilt":
        samples = tuple(s if "INRIA" in s.source else spoilt(s, random) for s in samples)
    if case == "large":
        samples = tuple(replace(sample) for sample in islice(cycle(samples), 40_000))
    return replace(dataset, samples=samples), None


def miss_rates(model: Detector, root: Path, seed: int, workers: int | None) -> str:
    rates = {}
    for name, stride in STRIDES.items():
        dataset = load_dataset(root / name)
        dataset = replace(dataset, samples=dataset.samples[::stride])
        rates[name] = evaluate(model, dataset, threads=workers).log_average_miss_rate
    rates["mean"] = np.mean(list(rates.values()))
    held_out = split(load_dataset(root / INRIA), 0.1, seed)[1]
    rates["INRIA held out"] = validate(model, held_out, workers).log_average_miss_rate
    return ", ".join(f"{name} {rate:.1%}" for name, rate in rates.items())


def timed(function: Callable, seconds: list[float]) -> Callable:
    def wrapped(*arguments, **options):
        start = time.thread_time()
        result = function(*arguments, **options)
        seconds.append(time.thread_time() - start)
        return result

    return wrapped


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder of public datasets")
    parser.add_argument("case", choices=CASES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--save", type=Path, help="where to keep the model")
    given = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    config = Config().updated(training={"seed": given.seed})
    for assignment in given.set:
        config = config.assigned(assignment)

    # While these run, the other threads have nothing to do.
    serial: list[float] = []
    for owner, name in ((loop, "fit"), (positives.BoxRegression, "fit"), (scout, "_without_fold")):
        setattr(owner, name, timed(getattr(owner, name), serial))
    with tempfile.TemporaryDirectory() as scratch:
        seen, unseen = data_for(given.case, given.data, Path(scratch), given.seed)
        wall, cpu = time.perf_counter(), time.process_time()
        model = train(seen, config, threads=given.threads)
        print(
            f"{given.case}, seed {given.seed}: {time.perf_counter() - wall:.0f} s, "
            f"{time.process_time() - cpu:.0f} CPU s of which {sum(serial):.0f} serial, "
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB",
            flush=True,
        )
        if given.save:
            model.save(given.save)
        if unseen:
            result = evaluate(model, unseen, threads=given.threads)
            print(f"COCO AP at IoU 0.5: {result.coco_average_precision_50:.3f}")
        elif given.case != "large":
            print(miss_rates(model, given.data, given.seed, given.threads))


if __name__ == "__main__":
    main()
