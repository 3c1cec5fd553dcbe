"""Which people one stage learns from."""

import math
from functools import partial

import numpy as np

from detector.core.arrays import Floats, Mask
from detector.core.boxes import heights
from detector.search.stage import Stage
from detector.search.window import Window
from detector.training.album import Album
from detector.training.examples import (
    PROPOSALS_PER_PERSON,
    WINDOWS_PER_PERSON,
    Examples,
    Shares,
    examples,
)
from detector.training.labels import Vetted
from detector.training.photo import Photo
from detector.training.pool import MOVES_PER_POSITIVE, Pool
from detector.training.regression import BoxRegression

_FEWEST_PER_PERSON = 1.5
"""With more people than the pool could hold this many windows of, some images are left out."""
_CRAMPED = 0.85
"""Someone who fills that much of a picture's height has only its edge around them, which the SVM
would take for the sign of a person."""
_ENOUGH = 500
"""With this many people who are not spare, those alone decide how a person is framed."""


def learn_people(album: Album, earlier: tuple[Stage, ...], start: Stage) -> tuple[Pool, Stage]:
    """A pool of positives, and `start` with its box regression fitted."""
    window, training = start.window, album.card.config.training
    counts = np.array([len(album.samples[number].people) for number in album.order])
    before = counts.cumsum() - counts
    used = (counts > 0) & (before < training.max_positives / _FEWEST_PER_PERSON)
    spare = np.concatenate([_is_spare(album.samples[number]) for number in album.order[used]])
    room = training.max_positives / WINDOWS_PER_PERSON

    pool = Pool(window.size, training.max_positives, training.max_negatives)
    regression = BoxRegression(window.size, int(MOVES_PER_POSITIVE * training.max_positives))
    random = np.random.default_rng(training.seed)
    last = len(earlier) + 1 == len(album.card.config.stages)
    cut = partial(_examples, window, _shares(spare, room, training.spare, not earlier, last))
    for image, found in album.visit(cut, album.order[used], earlier, "Cutting out people"):
        pool.add_positives(image, found.positives, random)
        regression.add(found.displaced, found.moves, random)

    weights, biases = start.weights.copy(), start.biases.copy()
    if start.settings.move_boxes and pool.positives:
        weights[1:], biases[1:] = regression.fit(weights[1:])
    return pool, start.refitted(weights, biases)


def _is_spare(sample: Vetted) -> Mask:
    """Who gets only a part of the classifier's pool."""
    cramped = heights(sample.people) > _CRAMPED * (sample.size[1] if sample.size else math.inf)
    return cramped | sample.untidy


def _shares(spare: Mask, room: float, part: float, first: bool, last: bool) -> Floats:
    """`Shares` for other people and for the spare, with room for the windows of `room` people.

    Each dataset draws its boxes in its own way, and a mixture of ways blurs a template. So where
    they can be, the spare are shown as the earlier stages frame them, and their labels teach only
    the `last` stage's move, which frames nothing for another stage.
    """
    spares, others = int(spare.sum()), int((~spare).sum())
    unseen = first and others >= _ENOUGH  # no stage has framed them yet
    given = 0 if unseen else min(spares, max(room - others, part * room))
    labelled = proposed = np.array([room - given, given]) / np.maximum([others, spares], 1)
    moved = np.full(2, room / len(spare))
    if others >= _ENOUGH:
        labelled = labelled * (1, 0)
        proposed = proposed * (1, WINDOWS_PER_PERSON / PROPOSALS_PER_PERSON)
        moved = moved if last else np.array([room / others, 0])
    # The last move is a fine one, and the few proposals that are still far off only coarsen it.
    return np.column_stack([labelled, proposed, moved, moved * (not last)])


def _examples(window: Window, shares: Floats, photo: Photo) -> Examples:
    return examples(window, photo, Shares(*shares.take(_is_spare(photo.sample), axis=0).T))
