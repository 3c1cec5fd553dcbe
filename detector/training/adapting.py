"""Adapting a model to new footage without forgetting people in general.

One camera's frames repeat a few people and one background, so they deserve far less trust than
their number suggests. Each window costs less, and only part of the learnt change is taken,
unless the model has much to learn.
"""

import logging
import math
from collections.abc import Sequence

import numpy as np

from detector.core.arrays import Array, Floats, Mask
from detector.core.boxes import areas, intersections
from detector.core.errors import DetectorError
from detector.core.settings import Config
from detector.datasets.dataset import Dataset, Sample
from detector.model import Detector
from detector.model.card import Card, Subject
from detector.search.stage import OUTPUTS, Stage
from detector.training.shape import checked_card, subject_of
from detector.training.validation import HeldOut
from detector.training.verdicts import Reason, by_geometry

COST = 0.1
"""Of a window's slack, as a part of C."""
_SUCCESS, _TAKEN = (0.4, 0.85), (1, 0.1)
"""At these values of the lower of recall and precision, how much of an SVM's change is taken."""
_TAKEN_MOVES = 0.75
_TRIAL_IMAGES = 100
_HIDDEN = 0.4
"""The part of a person that a nearer one may cover."""
_OTHER_SHAPE = 1.7
"""The factor between two aspects from which they cannot be of the same thing."""


def card_for(init: Detector, config: Config, dataset: Dataset) -> Card:
    before, after = (
        [stage.model_dump(exclude={"floor"}) for stage in each.stages]
        for each in (init.config, config)
    )
    if before != after:
        raise DetectorError(
            f"{init.name}: adapting a model cannot change its windows, features or rank"
        )
    if config.training.classifier != "svm":
        raise DetectorError(f"{init.name}: only the SVM can adapt a model")
    aspect = subject_of(dataset).aspect
    if abs(math.log(aspect / init.aspect)) > math.log(_OTHER_SHAPE):
        raise DetectorError(
            f"{init.name}: finds things {init.aspect:g} times as wide as tall, and the labels are "
            f"{aspect:g}; train a new model instead of adapting"
        )
    return checked_card(config, init.card.subject)


def share_to_take(init: Detector, seen: HeldOut) -> float:
    """Of each SVM's change: the more, the worse that `init` does on the new frames."""
    result = seen.with_people().measure(init, _TRIAL_IMAGES, init.card.subject.smallest)
    recall, precision = (result.recall, result.precision) if result else (1, 1)
    share = float(np.interp(min(recall, precision), _SUCCESS, _TAKEN))
    logging.getLogger("detector").info(
        "The model's recall here is %.0f%% and its precision %.0f%%: taking %.0f%% of the change.",
        *(100 * part for part in (recall, precision, share)),
    )
    return share


def part_way(start: Stage, fitted: Stage, share: float, last: bool) -> Stage:
    """Only the `last` box follows the new labels. The rest frame people as the templates expect."""
    return start.towards(fitted, np.array([share] + [_TAKEN_MOVES * last] * (OUTPUTS - 1)))


def vet(samples: Sequence[Sample], subject: Subject) -> Array:
    """By geometry alone: what a scout would doubt is what the model is here to learn.

    Video labels follow people even while they are behind others, and those are passed over.
    """
    verdicts = by_geometry(samples, subject, shapes=True)
    hidden = np.concatenate([_hidden(sample.people) for sample in samples])
    verdicts["reason"][hidden & (verdicts["reason"] == Reason.FITS)] = Reason.HIDDEN
    return verdicts


def _hidden(people: Floats) -> Mask:
    nearer = people[:, 3] > people[:, 3:]
    return (intersections(people, people) * nearer).max(axis=1, initial=0) > _HIDDEN * areas(people)
