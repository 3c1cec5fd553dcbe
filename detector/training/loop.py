"""Training a cascade, one stage after another: fit, mine, refit."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from detector.core.arrays import Floats
from detector.core.errors import DetectorError
from detector.core.files import PathLike
from detector.core.parallel import each, serial_blas
from detector.core.settings import SMALLEST_PERSON, Config
from detector.datasets.dataset import Dataset
from detector.datasets.split import split
from detector.model import Detector
from detector.model.card import Card
from detector.search.stage import OUTPUTS, Stage
from detector.training import adapting
from detector.training.checkpoint import Checkpoint
from detector.training.finishing import finish
from detector.training.fitting import fit, settle_C
from detector.training.pool import Pool
from detector.training.regression import BoxRegression
from detector.training.sampling import NumberedSample, Sampler, count_people, usable_people
from detector.training.validation import validate

log = logging.getLogger("detector")

Result = TypeVar("Result")

_FEW = 0.1
"""Mining stops when a round's new negatives are fewer than this part of the pool's."""


@serial_blas()
def train(
    dataset: Dataset,
    config: Config | PathLike | None = None,
    *,
    init: Detector | PathLike | None = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
    workers: int | None = None,
) -> Detector:
    """Train a detector, or adapt `init`. The result does not depend on `workers`.

    Finished stages are saved in the file `checkpoint`, from which `resume` continues.
    """
    if init is not None and not isinstance(init, Detector):
        init = Detector.load(init)
    if not isinstance(config, Config):
        base = init.config if init else Config()
        config = base if config is None else Config.load(config, base)
    if init:
        adapting.check_adaptable(init, config)
    training, validation = _parts(dataset, config)
    if init:
        training = adapting.without_hidden(training)
    run = _Run(training, validation, config, init, workers)
    saved = Checkpoint.of(Path(checkpoint), dataset, config, init) if checkpoint else None

    stages = saved.stages() if saved and resume else ()
    while len(stages) < len(config.stages):
        stages += (run.train_stage(stages),)
        if saved:
            saved.save(run.model(stages))
    return finish(run.model(stages), training, validation, init, workers)


@dataclass(frozen=True)
class _Run:
    training: Dataset
    validation: Dataset
    config: Config
    init: Detector | None
    workers: int | None

    def train_stage(self, earlier: tuple[Stage, ...]) -> Stage:
        settings, training = self.config.stages[len(earlier)], self.config.training
        sampler = Sampler(self.config, earlier, len(self.training))
        pool, weights, biases = self._learn_people(sampler)
        prior = weights[0].reshape(sampler.window.shape).copy()
        jobs = list(enumerate(self.training.samples))

        new = pool.add_negatives(self._each(sampler.easy_negatives, jobs, "Sampling"))
        if not new:
            raise DetectorError(f"{self.training.name}: has no background; add person-free images")
        for round_number in range(training.rounds + 1):
            if round_number == min(1, training.rounds):  # once there are hard negatives to judge by
                training = settle_C(pool, training)
            result = fit(pool, training, prior, settings.rank)
            if result.multipliers.any() or not self.init:  # else the old classifier is flawless
                weights[0], biases[0] = result.weights, result.bias
            stage = Stage(settings, not earlier, weights, biases)
            self._report((*earlier, stage), round_number, new, result.summary)
            if round_number == training.rounds or (round_number and new < _FEW * pool.negatives):
                break
            new = pool.add_negatives(
                self._each(partial(sampler.hard_negatives, stage), jobs, "Mining")
            )
        if self.init:
            return adapting.part_way(self.init.stages[len(earlier)], stage, not earlier)
        return stage

    def model(self, stages: Sequence[Stage]) -> Detector:
        config = self.config.updated(stages=self.config.stages[: len(stages)])
        return Detector(Card(config=config), tuple(stages))

    def _learn_people(self, sampler: Sampler) -> tuple[Pool, Floats, Floats]:
        """A pool of positives, and the stage's weights and biases with the box regression done."""
        index, size, training = len(sampler.earlier), sampler.window.size, self.config.training
        pool = Pool(size, training.max_positives, training.max_negatives)
        regression = BoxRegression(size, training.max_positives)
        random = np.random.default_rng(training.seed)
        jobs = [job for job in enumerate(self.training.samples) if len(usable_people(job[1]))]
        for image, examples in self._each(sampler.examples, jobs, "Cutting out people"):
            pool.add_positives(image, examples.positives, random)
            regression.add(examples.displaced, examples.moves, random)

        weights, biases = np.zeros((OUTPUTS, size), np.float32), np.zeros(OUTPUTS)
        if self.init:
            start = self.init.stages[index]
            weights[:], biases[:] = start.weights, start.biases
        if self.config.stages[index].move_boxes:
            weights[1:], biases[1:] = regression.fit(weights[1:])
        return pool, weights, biases

    def _each(
        self,
        function: Callable[[NumberedSample], Result],
        jobs: list[NumberedSample],
        description: str,
    ) -> Iterator[tuple[int, Result]]:
        results = each(function, jobs, description, self.workers)
        return zip((number for number, _ in jobs), results, strict=True)

    def _report(self, stages: Sequence[Stage], round_number: int, new: int, summary: str) -> None:
        line = f"Stage {len(stages)}, round {round_number}: {new:,} new negatives, {summary}"
        if self.validation:
            evaluation = validate(self.model(stages), self.validation, self.workers)
            line += f", validation miss rate {evaluation.log_average_miss_rate:.1%}"
        log.info("%s", line)


def _parts(dataset: Dataset, config: Config) -> tuple[Dataset, Dataset]:
    """The images to train on and to validate on."""
    training, validation = split(dataset, config.training.validation, config.training.seed)
    if not (count_people(validation) and count_people(training)):
        training = replace(training, samples=training.samples + validation.samples)
        validation = replace(validation, samples=())
    people = count_people(training)
    if not people:
        raise DetectorError(f"{dataset.name}: has no people {SMALLEST_PERSON} px tall or more")
    log.info(
        "Training on %d people in %d images, validating on %d images.",
        people,
        len(training),
        len(validation),
    )
    if not validation:
        log.warning("warning: nothing is held out, so the threshold comes from training images")
    if small := sum(len(sample.people) for sample in training.samples) - people:
        log.warning("warning: %d people under %d px tall are left out", small, SMALLEST_PERSON)
    return training, validation
