"""The images to train on and to validate on, bounded whatever the size of the dataset."""

import logging
from dataclasses import replace

import numpy as np

from detector.core.boxes import heights
from detector.core.errors import DetectorError
from detector.datasets.dataset import Dataset
from detector.datasets.split import split
from detector.model.card import Card

log = logging.getLogger("detector")

_MOST_HELD_OUT = 1000
"""More would hardly sharpen the figure or the threshold."""
_WITH_PEOPLE = 2 / 3
"""Of the images drawn from a large dataset, where it has enough of each kind."""


def parts(dataset: Dataset, card: Card) -> tuple[Dataset, Dataset]:
    settings, smallest = card.config.training, card.subject.smallest

    def people(part: Dataset) -> int:
        return sum(int(np.sum(heights(sample.people) >= smallest)) for sample in part.samples)

    if not people(dataset):
        raise DetectorError(f"{dataset.name}: has no people {smallest} px tall or more")
    fraction = min(settings.validation, _MOST_HELD_OUT / len(dataset))
    training, validation = split(dataset, fraction, settings.seed)
    if not (people(validation) and people(training)):
        training, validation = dataset, replace(dataset, samples=())
    if len(training) > settings.max_images:
        log.info("Drawing %d of %d images; see max_images.", settings.max_images, len(training))
        training = _drawn(training, settings.max_images, settings.seed)
    log.info("Training on %d images, validating on %d.", len(training), len(validation))
    if not validation:
        log.warning("warning: nothing is held out, so the threshold comes from training images")
    return training, validation


def _drawn(dataset: Dataset, count: int, seed: int) -> Dataset:
    order = np.random.default_rng(seed).permutation(len(dataset))
    peopled = np.array([len(dataset.samples[number].people) > 0 for number in order])
    first = order[peopled][: max(round(_WITH_PEOPLE * count), count - np.sum(~peopled))]
    numbers = np.sort(np.r_[first, order[~peopled][: count - len(first)]])
    return replace(dataset, samples=tuple(dataset.samples[number] for number in numbers))
