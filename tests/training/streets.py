"""Small rendered datasets, and a cascade that is quick to train on them."""

import numpy as np

from detector import Config
from detector.demo import render_clip, write_mot

SMALL = {"window": (32, 64), "person": 48, "features": {"cell": 4, "bins": 6, "colour": True}}
CONFIG = Config().updated(stages=[SMALL | {"rank": 6}, SMALL], training={"rounds": 2})
ONE_STAGE = CONFIG.updated(stages=[SMALL])


def streets(folder, seeds):
    clips = (render_clip(5, seed=seed, size=(400, 300), step=20) for seed in seeds)
    return [write_mot(clip, folder / f"street-{k}") for k, clip in enumerate(clips)]


def assert_same(first, second):
    assert first.card == second.card
    for ours, theirs in zip(first.stages, second.stages, strict=True):
        np.testing.assert_array_equal(ours.weights, theirs.weights)
        np.testing.assert_array_equal(ours.biases, theirs.biases)
