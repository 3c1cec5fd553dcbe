"""What the labels say about the thing to be found, and settings that suit it."""

import logging
import math
from typing import Any

import numpy as np
from pydantic import ValidationError

from detector.core.boxes import PERSON_ASPECT, are_standing, as_boxes, heights, widths
from detector.core.errors import DetectorError
from detector.core.settings import (
    PRESETS,
    SMALLEST_OBJECT,
    SMALLEST_PERSON,
    Config,
    StageSettings,
    explain,
)
from detector.datasets.dataset import Dataset
from detector.model.card import Card, Subject

_ASPECTS = (0.1, 8.0)
"""Beyond these, a window would be under two cells across."""


def card_for(config: Config, dataset: Dataset) -> Card:
    subject = subject_of(dataset)
    card = checked_card(suited(config, subject), subject)
    if subject.aspect != PERSON_ASPECT:
        logging.getLogger("detector").info(
            "The labels are %g times as wide as tall. The model will search from %g px tall.",
            subject.aspect,
            card.config.search.min_height,
        )
    return card


def checked_card(config: Config, subject: Subject) -> Card:
    try:
        return Card(config=config, subject=subject)
    except ValidationError as error:
        raise DetectorError(explain(error)) from None


def subject_of(dataset: Dataset) -> Subject:
    """The labels' usual shape, and the height at which it has the area of the smallest person."""
    boxes = np.vstack([as_boxes(), *(sample.people for sample in dataset.samples)])
    if are_standing(boxes):
        return Subject(name=dataset.class_name)
    aspect = round(float(np.median(widths(boxes) / heights(boxes))), 2)
    if not _ASPECTS[0] <= aspect <= _ASPECTS[1]:
        raise DetectorError(
            f"{dataset.name}: the boxes are {aspect:g} times as wide as tall, and a model can "
            f"learn {_ASPECTS[0]:g} to {_ASPECTS[1]:g}"
        )
    smallest = max(round(SMALLEST_PERSON * _shrink(aspect)), SMALLEST_OBJECT)
    return Subject(name=dataset.class_name, aspect=aspect, smallest=smallest)


def suited(config: Config, subject: Subject) -> Config:
    """Redraw for the subject whatever was drawn for a standing person, keeping its area."""
    if subject.aspect == PERSON_ASPECT:
        return config
    config = config.updated(search={"cut_off": 0})  # that credit is for legs
    if config.search.min_height in {
        Config.load(path).search.min_height for path in PRESETS.glob("*.toml")
    }:
        search = config.search.scaled(_shrink(subject.aspect))
        lowest = max(round(search.min_height), subject.smallest)
        config = config.updated(search={"min_height": lowest, "denser_from": search.denser_from})
    width, height = config.stages[0].window
    drawn = math.log(width / height)
    if abs(drawn - math.log(PERSON_ASPECT)) > abs(drawn - math.log(subject.aspect)) + 0.2:
        return config
    return config.updated(stages=[_redrawn(stage, subject.aspect) for stage in config.stages])


def _shrink(aspect: float) -> float:
    """The height of this shape over that of a person with the same area."""
    return math.sqrt(PERSON_ASPECT / aspect)


def _redrawn(stage: StageSettings, aspect: float) -> dict[str, Any]:
    """The same margins, in pixels, around the new shape."""
    stride = stage.features.stride
    tall = max(round(stage.person * _shrink(aspect)), 16)
    margins = np.subtract(stage.window, (PERSON_ASPECT * stage.person, stage.person))
    sides = np.array([aspect * tall, tall]) + margins
    if margins[1] < 0:  # a close look at a part, which stays the same part of the height
        sides[1] = stage.window[1] * tall / stage.person
    window = [max(round(side / stride), 2) * stride for side in sides.tolist()]
    return stage.model_dump() | {"window": window, "person": tall}
