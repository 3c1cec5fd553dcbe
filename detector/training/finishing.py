"""The last step of training: the threshold, the probabilities and the model's card."""

import logging
import math
from dataclasses import replace
from pathlib import Path

from detector.datasets.dataset import Dataset
from detector.model import Detector
from detector.model.card import Card, Provenance
from detector.training.sampling import count_people, usable_people
from detector.training.validation import calibrate, validate

_SELF_CHECK_IMAGES = 100
_ENOUGH_TO_RECALIBRATE = 30
"""With fewer held-out people than this, an adapted model keeps the calibration it came with."""


def finish(
    model: Detector,
    training: Dataset,
    validation: Dataset,
    init: Detector | None,
    workers: int | None,
) -> Detector:
    """The threshold is the score at which a box is as likely a person as not."""
    with_people = [sample for sample in training.samples if len(usable_people(sample))]
    some = with_people[:: math.ceil(len(with_people) / _SELF_CHECK_IMAGES)]
    own = validate(model, replace(training, samples=tuple(some)), workers)
    held_out = validate(model, validation, workers) if validation else None

    if init and count_people(validation) < _ENOUGH_TO_RECALIBRATE:
        calibration = init.card.calibration
    else:
        calibration = calibrate(held_out or own)
    if (recall := replace(own, threshold=calibration.midpoint).recall) < 0.5:
        logging.getLogger("detector").warning(
            "warning: the model misses %.0f%% of the people it was trained on; check that the "
            "boxes fit upright people",
            100 * (1 - recall),
        )
    trained_on = Provenance(
        data=" + ".join(map(_without_home, training.name.split(" + "))),
        images=len(training),
        people=count_people(training),
        adapted_from=init.name if init else None,
        validation_images=len(validation),
        validation_miss_rate=held_out.log_average_miss_rate if held_out else None,
    )
    card = Card(
        config=model.config,
        threshold=calibration.midpoint,
        calibration=calibration,
        trained_on=trained_on,
    )
    return replace(model, card=card)


def _without_home(path: str) -> str:
    """Models get shared, so they name their data's folder and not the whole way to it."""
    return "/".join(Path(path).parts[-2:])
