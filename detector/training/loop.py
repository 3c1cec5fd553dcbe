"""Training one stage of a cascade: fit, mine, refit."""

import logging

import numpy as np

from detector.core.errors import DetectorError
from detector.model.card import Card
from detector.search.stage import OUTPUTS, Stage
from detector.search.window import Window
from detector.training.album import Album
from detector.training.checkpoint import Checkpoint
from detector.training.fitting import fit, settle_C
from detector.training.mining import Round, mine
from detector.training.pool import Pool
from detector.training.positives import learn_people

_FEW = 0.5
"""Mining stops when a round had room to spare, and under this part of the negatives are new."""


def train_stage(
    name: str, album: Album, earlier: tuple[Stage, ...], start: Stage, checkpoint: Checkpoint
) -> tuple[Stage, Pool]:
    """The stage that comes after `earlier`, drawn towards `start`, and what it was fitted to."""
    pool, stage = learn_people(album, earlier, start)
    mined, training = checkpoint.restore_round(album, earlier, stage.window, pool)
    if mined is None:
        mined = mine(album, earlier, stage, pool, Round())
    if not (pool.positives and pool.negatives):
        raise DetectorError("the data needs both people and background; add person-free images")

    while True:
        if mined.number == min(1, training.rounds):  # once there are hard negatives to judge by
            training = settle_C(pool, training)
        checkpoint.save_round(mined, training, pool)
        stage, summary = fit(pool, training, stage, start.template)
        logging.getLogger("detector").info(
            "%s, round %d: %s new negatives, %s", name, mined.number, f"{mined.new:,}", summary
        )
        settled = mined.number and not mined.full and mined.new < _FEW * pool.negatives
        if settled or mined.number == training.rounds:
            return stage, pool
        mined = mine(album, earlier, stage, pool, mined)


def blank_stage(card: Card, index: int) -> Stage:
    settings, slides = card.config.stages[index], index == 0
    weights = np.zeros((OUTPUTS, Window(settings, slides).size))
    return Stage(settings, slides, weights, np.zeros(OUTPUTS), card.subject.aspect)
