"""The windows on the people of one image, in all the ways that they are shown."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from detector.core.arrays import Floats, Indices
from detector.core.boxes import PERSON_ASPECT, heights
from detector.features import Picture
from detector.search.stage import moves_between
from detector.search.window import Window
from detector.training.augmenting import another_view, cutting_edges, jitter
from detector.training.labels import nearest_people
from detector.training.photo import Photo
from detector.training.pool import pool_rows
from detector.training.strides import can_stride, striding

WINDOWS_PER_PERSON = 5.5
"""About how many positives the jittered windows, the proposals and the other views come to."""
PROPOSALS_PER_PERSON = 1.3

_MIRRORED_MOVE = np.array([-1, 1, 1, 1])
_POSITIVE_IOU, _MOVABLE_IOU = 0.6, 0.45
"""With a person, from which a proposal is a positive, and from which it is to be moved there."""
_MOVE_JITTER = np.array([0.08, 0.09, 0.22])
"""About as far as a box can be from its person while their IoU is one half."""
_LEFT_TO_MOVE = 0.9
"""The share of that which each stage leaves to the next."""
_LATER_JITTER = (0.035, 0.035, 0.075)
"""About the error that is left once a stage has moved a box."""


class Examples(NamedTuple):
    positives: Floats
    """Rows for the pool."""
    displaced: Floats
    """Features of windows near a person, for the box regression."""
    moves: Floats
    """What takes each of those to its person."""


class Shares(NamedTuple):
    """For each person of an image, the part of their windows that is used."""

    labelled: Floats
    """As positives, of those that are framed by the label."""
    proposed: Floats
    """As positives, of those that the earlier stages found."""
    labelled_moved: Floats
    proposed_moved: Floats
    """The same for the box regression."""


class _Shown(NamedTuple):
    picture: Picture
    windows: Floats
    people: Floats
    """The box of each window's person."""
    positive: Floats
    moved: Floats
    """Its chances of being used in each way."""


def examples(window: Window, photo: Photo, shares: Shares) -> Examples:
    random, parts = photo.random(), []
    cut = photo.card.config.training.cut * window.sees_edges
    for picture, windows, people, *chances in _showings(window, photo, shares, random):
        positive, moved = random.random(len(windows)) < np.array(chances)
        used = positive | moved
        both = _some_cut(window, picture, windows[used], cut, random)
        positives = pool_rows(window, random.permutation(both[:, positive[used]]))
        displaced = both[:, moved[used]].reshape(-1, window.size)
        moves = moves_between(windows[moved], people[moved], window.aspect)
        parts.append(Examples(positives, displaced, np.vstack([moves, moves * _MIRRORED_MOVE])))
    return Examples(*map(np.vstack, zip(*parts, strict=True)))


def _showings(window: Window, photo: Photo, shares: Shares, random: Generator) -> Iterator[_Shown]:
    people, config = photo.sample.people, photo.card.config
    # The scan's nearest window can be half a step and half a level from a person.
    half_step, half_level = 0.4 / window.person, 0.3 / config.search.levels_per_octave
    near = _LATER_JITTER if photo.earlier else (half_step, half_step, half_level)
    loose = tuple(_MOVE_JITTER * _LEFT_TO_MOVE ** len(photo.earlier))

    def jittered(picture: Picture, boxes: Floats, whose: Indices, copies: int) -> _Shown:
        """That many close windows on each person, and a loose one."""
        windows = np.vstack([jitter(boxes, limits, random) for limits in [near] * copies + [loose]])
        rows = np.arange(len(windows))
        own = rows % max(len(boxes), 1)
        positive = shares.labelled[whose[own]] * (rows < copies * len(boxes))
        return _Shown(picture, windows, boxes[own], positive, shares.labelled_moved[whose[own]])

    nearest, overlaps = nearest_people(proposed := photo.proposals(), people, window.aspect)
    positive = shares.proposed[nearest] * (overlaps > _POSITIVE_IOU)
    moved = shares.proposed_moved[nearest] * (overlaps > _MOVABLE_IOU)
    yield _Shown(photo.picture(), proposed, people[nearest], positive, moved)
    if not (shares.labelled.any() or shares.labelled_moved.any()):
        return

    yield jittered(photo.picture(), people, np.arange(len(people)), copies=2)

    pixels, boxes = another_view(photo.pixels(), people, photo.card, random)
    whose = np.flatnonzero(heights(boxes) >= photo.card.subject.smallest)
    yield jittered(photo.picture_of(pixels), boxes[whose], whose, copies=1)

    if window.aspect == PERSON_ASPECT:
        walk = random.random(len(people)) < config.training.stride
        walk &= can_stride(people, photo.picture().size)
        for whose in np.flatnonzero(walk)[:, None]:
            pixels, box = striding(photo.pixels(), people[whose], random)
            yield jittered(photo.picture_of(pixels), box, whose, copies=2)


def _some_cut(
    window: Window, picture: Picture, boxes: Floats, cut_share: float, random: Generator
) -> Floats:
    """The features of boxes and of their mirror images, with a share of them cut off."""
    features = np.empty((2, len(boxes), window.size), np.float32)
    cut = random.random(len(boxes)) < cut_share
    views = [(picture, np.flatnonzero(~cut))]
    for edges, row in zip(cutting_edges(boxes[cut], random), np.argwhere(cut), strict=True):
        views.append((picture.cropped(edges), row))
    for view, rows in views:
        features[:, rows] = window.both_ways(view, boxes[rows])
    return features
