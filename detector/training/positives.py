"""The windows on people that one stage learns from."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from detector.core.arrays import Floats, Mask
from detector.core.boxes import heights
from detector.datasets.dataset import Sample
from detector.features import Picture
from detector.search.stage import Stage, moves_between
from detector.search.window import Window
from detector.training.album import Album
from detector.training.augmenting import another_view, jitter
from detector.training.labels import nearest_people
from detector.training.photo import Photo
from detector.training.pool import Pool
from detector.training.regression import BoxRegression

_MIRRORED_MOVE = np.array([-1, 1, 1, 1])

_COPIES = 2
"""Jittered windows on each person."""
_WINDOWS_PER_PERSON = 9
"""About how many those, the proposals, the second view and all their mirror images come to."""
_FEWEST_PER_PERSON = 3
"""With more people than the pool could hold this many windows of, some images are left out."""
_CRAMPED, _CRAMPED_PART = 0.85, 0.1
"""Someone who fills that much of a picture's height has only its repeated edge around them, which
the SVM would take for the sign of a person. Such people get the room that is left, or this part."""
_POSITIVE_IOU, _MOVABLE_IOU = 0.6, 0.45
"""With a person, from which a proposal is a positive, and from which it is to be moved there."""
_MOVE_JITTER = (0.08, 0.09, 0.22)
"""About as far as a box can be from its person while their IoU is one half."""
_LATER_JITTER = (0.035, 0.035, 0.075)
"""About the error that is left once a stage has moved a box."""


class Examples(NamedTuple):
    positives: Floats
    displaced: Floats
    """Features of windows near a person, for the box regression."""
    moves: Floats
    """What takes each of those to its person."""


def learn_people(album: Album, earlier: tuple[Stage, ...], start: Stage) -> tuple[Pool, Stage]:
    """A pool of positives, and `start` with its box regression fitted."""
    window, training = start.window, album.card.config.training
    counts = np.array([len(album.samples[number].people) for number in album.order])
    before = counts.cumsum() - counts
    used = (counts > 0) & (before < training.max_positives / _FEWEST_PER_PERSON)
    cramped = np.concatenate([_is_cramped(album.samples[number]) for number in album.order[used]])
    shares = _shares(cramped, training.max_positives / _WINDOWS_PER_PERSON)

    pool = Pool(window.size, training.max_positives, training.max_negatives)
    regression = BoxRegression(window.size, training.max_positives)
    random, cut = np.random.default_rng(training.seed), partial(examples, window, shares)
    for image, found in album.visit(cut, album.order[used], earlier, "Cutting out people"):
        pool.add_positives(image, found.positives, random)
        regression.add(found.displaced, found.moves, random)

    weights, biases = start.weights.copy(), start.biases.copy()
    if start.settings.move_boxes and pool.positives:
        weights[1:], biases[1:] = regression.fit(weights[1:])
    return pool, start.refitted(weights, biases)


def _is_cramped(sample: Sample) -> Mask:
    return heights(sample.people) > _CRAMPED * (sample.size[1] if sample.size else math.inf)


def _shares(cramped: Mask, room: float) -> tuple[float, float]:
    """Of the windows on other people and on the cramped, with room for those of `room` people."""
    tight, others = int(cramped.sum()), int((~cramped).sum())
    given = min(tight, max(room - others, _CRAMPED_PART * room))
    return (room - given) / max(others, 1), given / max(tight, 1)


def examples(window: Window, shares: tuple[float, float], photo: Photo) -> Examples:
    """Those shares of the windows on people: jittered, and as the earlier stages frame them."""
    people, random, aspect = photo.sample.people, photo.random(), window.aspect
    copies, proposed = np.tile(people, (_COPIES, 1)), photo.proposals()
    nearest, overlaps = nearest_people(proposed, people, aspect)

    def drawn(boxes: Floats) -> Mask:
        cramped = _is_cramped(photo.sample)[nearest_people(boxes, people, aspect)[0]]
        return random.random(len(boxes)) < np.where(cramped, shares[1], shares[0])

    def both_ways(picture: Picture, boxes: Floats) -> Floats:
        return np.vstack([window.describe(picture, boxes, flip) for flip in (False, True)])

    # The scan's nearest window can be half a step and half a level from a person.
    half_step, half_level = 0.4 / window.person, 0.3 / photo.card.config.search.levels_per_octave
    limits = _LATER_JITTER if photo.earlier else (half_step, half_step, half_level)
    framed = np.vstack([jitter(copies, limits, random), proposed[overlaps > _POSITIVE_IOU]])
    positives = [both_ways(photo.picture(), framed[drawn(framed)])]
    if len(again := people[drawn(people)]):
        small, seen = another_view(photo.pixels(), again, photo.card, random)
        positives.append(both_ways(photo.picture_of(small), jitter(seen, limits, random)))

    near = overlaps > _MOVABLE_IOU
    displaced = np.vstack([jitter(copies, _MOVE_JITTER, random), proposed[near]])
    wanted = np.vstack([copies, people[nearest[near]]])
    kept = drawn(wanted)
    moves = moves_between(displaced[kept], wanted[kept], aspect)
    return Examples(
        np.vstack(positives),
        both_ways(photo.picture(), displaced[kept]),
        np.vstack([moves, moves * _MIRRORED_MOVE]),
    )
