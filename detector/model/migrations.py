"""Bringing what earlier formats saved into today's terms. The detections stay the same."""

import json

import numpy as np

from detector.core.arrays import Floats
from detector.core.settings import StageSettings
from detector.features.colour import TINT_CONTRASTS
from detector.features.hog import hog_channels
from detector.features.texture import TEXTURE_CHANNELS

SEARCH_BEFORE_4 = {"denser_from": None, "lead": None, "min_part": 0}


def migrated_card(text: str, version: int) -> str:
    """A card that says what its format took for granted."""
    if version >= 4:
        return text
    card = json.loads(text)
    config = card["config"]
    if version < 2:
        config["search"] |= {"even_light": False, "cut_off": 0}
    if version < 3:
        config["training"] |= {"blurred": 0, "stride": 0, "cut": 0}
        for features in (stage["features"] for stage in config["stages"]):
            if features["kind"] == "cells":
                features["outside"] = False
    config["search"] |= SEARCH_BEFORE_4
    return json.dumps(card)


def migrated_weights(
    weights: Floats, biases: Floats, stage: StageSettings, version: int
) -> tuple[Floats, Floats]:
    """Before format 4, cells in view had 1 − c in place of each contrast of tint c."""
    features = stage.features
    if version >= 4 or features.kind != "cells" or not features.colour:
        return weights, biases
    cells = stage.window[0] * stage.window[1] // features.cell**2
    grids = weights.astype(float).reshape(len(weights), -1, cells)
    first = hog_channels(features.bins) + TEXTURE_CHANNELS[features.texture]
    contrasts = first + np.array(TINT_CONTRASTS)
    ones = grids[:, contrasts].sum(axis=1)
    grids[:, contrasts] *= -1
    if features.outside:
        grids[:, -1] -= ones
    return grids.reshape(weights.shape), biases + ones.sum(axis=1)
