"""Adapting a model to new footage without forgetting people in general.

One camera's frames repeat a few people and one background, so they deserve far less trust than
their number suggests. Each window costs less, and only part of the learnt change is taken.
"""

from dataclasses import replace

import numpy as np

from detector.core.boxes import areas, intersections
from detector.core.errors import DetectorError
from detector.core.settings import Config
from detector.datasets.dataset import Dataset, Sample
from detector.model import Detector
from detector.search.stage import Stage

COST = 0.1
"""Of a window's slack, as a part of C."""
_TAKEN = np.array([0.4, 0.15, 0.15, 0.15, 0.15])
"""Of the change in the classifier, and in the four moves."""
_HIDDEN = 0.4


def check_adaptable(init: Detector, config: Config) -> None:
    before, after = (
        [stage.model_dump(exclude={"floor", "rank"}) for stage in each.stages]
        for each in (init.config, config)
    )
    if before != after:
        raise DetectorError(f"{init.name}: adapting a model cannot change its windows or features")
    if config.training.classifier != "svm":
        raise DetectorError(f"{init.name}: only the SVM can adapt a model")


def part_way(start: Stage, fitted: Stage, slides: bool) -> Stage:
    weights = start.weights + _TAKEN[:, None] * (fitted.weights - start.weights)
    biases = start.biases + _TAKEN * (fitted.biases - start.biases)
    return Stage(fitted.settings, slides, weights, biases)


def without_hidden(dataset: Dataset) -> Dataset:
    """Ignore whoever is behind a nearer person. Video labels follow people right through that."""
    return replace(dataset, samples=tuple(map(_without_hidden, dataset.samples)))


def _without_hidden(sample: Sample) -> Sample:
    people = sample.people
    nearer = people[:, 3] > people[:, 3:]
    covered = (intersections(people, people) * nearer).max(axis=1, initial=0) / areas(people)
    hidden = covered > _HIDDEN
    return replace(
        sample, people=people[~hidden], ignored=np.vstack([sample.ignored, people[hidden]])
    )
