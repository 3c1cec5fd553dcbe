"""The last step of training: the threshold, the probabilities and the model's card."""

import logging
from dataclasses import replace
from pathlib import Path

from detector.evaluation import Evaluation
from detector.model import Detector
from detector.model.card import Calibration, Provenance
from detector.training.calibration import calibrate
from detector.training.validation import HeldOut, in_words, is_telling, miss_rate

log = logging.getLogger("detector")

_SELF_CHECK_IMAGES = 100


def finish(
    model: Detector, data: str, seen: HeldOut, held_out: HeldOut, init: Detector | None
) -> Detector:
    """The threshold is the score at which a box is as likely a person as not."""
    own = seen.with_people().measure(model, _SELF_CHECK_IMAGES)
    result = held_out.measure(model)
    telling = result if result and is_telling(result) else None

    if init and not telling:
        calibration = init.card.calibration
    else:
        calibration = calibrate(basis) if (basis := result or own) else Calibration()
    if own and (recall := replace(own, threshold=calibration.midpoint).recall) < 0.5:
        log.warning(
            "warning: the model misses %.0f%% of the people it was trained on; check that the "
            "boxes fit, and that what they hold looks alike",
            100 * (1 - recall),
        )
    if result:
        before = held_out.measure(init) if init else None
        _report(replace(result, threshold=calibration.midpoint), before)

    trained_on = Provenance(
        data=" + ".join(map(_without_home, data.split(" + "))),
        images=len(seen.samples),
        people=sum(len(sample.people) for sample in seen.samples),
        adapted_from=init.name if init else None,
        validation_images=len(held_out.samples),
        validation_miss_rate=miss_rate(telling) if telling else None,
    )
    facts = {
        "threshold": calibration.midpoint,
        "calibration": calibration,
        "trained_on": trained_on,
    }
    return replace(model, card=model.card.model_copy(update=facts))


def _report(after: Evaluation, before: Evaluation | None) -> None:
    if before is None:
        log.info("The model: %s.", in_words(after))
        return
    log.info("Before adapting: %s.", in_words(before))
    log.info("After adapting: %s.", in_words(after))
    # On a few images, a tie says nothing.
    if miss_rate(after) > miss_rate(before) or (
        is_telling(after) and miss_rate(after) == miss_rate(before)
    ):
        log.warning("warning: adapting did not help on the held-out images")


def _without_home(path: str) -> str:
    """Models get shared, so they name their data's folder and not the whole way to it."""
    return "/".join(Path(path).parts[-2:])
