"""The lowest score to report, given as an SVM margin or as a probability."""

import logging
import math
from functools import lru_cache

from detector.core.errors import DetectorError
from detector.model.card import Card

_HIGHEST_MARGIN = 5
"""Training puts people at a margin of 1, and hardly anyone reaches this."""


def choose_threshold(card: Card, threshold: float | None, probability: float | None) -> float:
    """The margin that was asked for in either way, or else the model's own."""
    check_thresholds(threshold, probability)
    if probability is not None:
        log_odds = math.log(max(probability, 1e-9) / (1 - probability))
        return card.calibration.midpoint + log_odds / card.calibration.slope
    if threshold is None:
        return card.threshold
    if threshold >= _HIGHEST_MARGIN + max(card.threshold, 0):
        _warn_once(threshold)
    return threshold


def check_thresholds(threshold: float | None, probability: float | None) -> None:
    if threshold is not None and math.isnan(threshold):
        raise DetectorError("the threshold must be a number, not NaN")
    if probability is None:
        return
    if threshold is not None:
        raise DetectorError("give a threshold or a probability, not both")
    if not 0 <= probability < 1:
        raise DetectorError(
            f"the probability must be from 0 to below 1, as in 0.9 for 90%, not {probability:g}"
        )


@lru_cache(maxsize=1)
def _warn_once(threshold: float) -> None:
    logging.getLogger("detector").warning(
        "A threshold of %g is beyond the scores of people, which are SVM margins of about 0 to 4. "
        "For the percentages that pictures show, give a probability, as in --probability 0.9.",
        threshold,
    )
