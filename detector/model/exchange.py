"""Between our models and OpenCV's.

OpenCV's files say nothing of where the person is in the window, of the search or of probabilities.
An exported file carries the model's card for that. Any other gets the conventions below.
"""

import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from detector.core.errors import DetectorError
from detector.core.settings import SMALLEST_PERSON, BlockSettings, Config, explain
from detector.model.card import Card
from detector.model.hog_file import SUFFIXES, Hog, read_hog
from detector.model.migrations import SEARCH_BEFORE_4
from detector.search.stage import OUTPUTS, Stage

_PERSON = 0.75
"""The person's part of the window's height, as in both of OpenCV's own people detectors."""


def to_opencv(card: Card, stages: Sequence[Stage]) -> Hog:
    stage, features = stages[0], stages[0].settings.features
    obstacles = {
        f"it is a cascade of {len(stages)} stages": len(stages) > 1,
        'its features are not of the kind "blocks"': features.kind != "blocks",
        "it moves its boxes by regression": stage.settings.move_boxes,
    }
    if reasons := [reason for reason, applies in obstacles.items() if applies]:
        raise DetectorError(
            f"OpenCV cannot run this model: {'; '.join(reasons)}. "
            "Export classic, or a model trained with --config classic"
        )
    assert isinstance(features, BlockSettings)
    return Hog(
        winSize=stage.settings.window,
        blockSize=(features.block, features.block),
        blockStride=(features.stride, features.stride),
        cellSize=(features.cell, features.cell),
        nbins=features.bins,
        winSigma=features.sigma or -1,
        L2HysThreshold=features.clip,
        gammaCorrection=features.gamma,
        signedGradient=features.signed,
        SVMDetector=(*stage.template.T.ravel().tolist(), stage.biases[0]),
        # OpenCV limits a string's length, and the names of the training data have no bound.
        card=card.model_dump_json(exclude={"trained_on"}),
    )


def is_opencv_model(path: Path) -> bool:
    """Our own files are archives, whatever they were named."""
    return path.suffix.lower() in SUFFIXES and not zipfile.is_zipfile(path)


def read_opencv_model(path: Path) -> tuple[Card, tuple[Stage, ...]]:
    hog = read_hog(path)
    try:
        template, bias = hog.classifier()
        card = _card(hog)
    except (DetectorError, ValidationError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else error
        raise DetectorError(f"{path}: {cause}") from None
    weights, biases = np.zeros((OUTPUTS, template.size)), np.zeros(OUTPUTS)
    weights[0], biases[0] = template.ravel(), bias
    return card, (Stage(card.config.stages[0], True, weights, biases, card.subject.aspect),)


def _card(hog: Hog) -> Card:
    """OpenCV's own fields decide the window and the features, and it takes pictures as they are."""
    card = Card.model_validate_json(hog.card) if hog.card else _usual_card(hog)
    blocks = hog.blocks
    if any(width != height for width, height in (blocks.size, blocks.stride, blocks.cell)):
        raise DetectorError("a model needs a square blockSize, blockStride and cellSize")
    features = {
        "kind": "blocks",
        "cell": blocks.cell[0],
        "block": blocks.size[0],
        "stride": blocks.stride[0],
        "bins": blocks.bins,
        "signed": blocks.signed,
        "gamma": hog.gammaCorrection,
        "sigma": None if blocks.sigma == blocks.size[0] / 4 else blocks.sigma,
        "clip": blocks.clip,
    }
    stage = card.config.stages[0].model_dump() | {"window": hog.winSize, "features": features}
    if not hog.card:
        stage["person"] = round(_PERSON * hog.winSize[1])
    # These files have no version, but an older card lacks the newer settings.
    search = SEARCH_BEFORE_4 | card.config.search.model_dump(exclude_unset=True)
    config = card.config.updated(
        stages=[stage], search=search | {"even_light": False, "cut_off": 0}
    )
    return card.model_copy(update={"config": config})


def _usual_card(hog: Hog) -> Card:
    """The classic search, for people as small beside this window as they may be beside its."""
    classic = Config.load("classic")
    smallest = classic.search.min_height * hog.winSize[1] / classic.stages[0].window[1]
    return Card(config=classic.updated(search={"min_height": max(smallest, SMALLEST_PERSON)}))
