"""The windows without a person that one stage learns from."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from detector.core.arrays import Floats
from detector.core.boxes import PERSON_ASPECT, around
from detector.search.stage import Stage
from detector.search.window import Window
from detector.training.album import Album
from detector.training.augmenting import misframed
from detector.training.labels import Vetted, is_negative
from detector.training.photo import Photo
from detector.training.pool import Negatives, Pool, pool_rows

_IMAGES_PER_ROUND = 4000
"""A round ends here, however little it found."""
_EASY_PER_IMAGE, _MOST_PER_IMAGE = 4, 25
"""So that no one image fills the pool."""
_HARD_PER_ROUND = 3000
"""For later stages, which generalise better on a few from each of many images."""
_HARD_MARGIN = -1.02
"""Just outside the SVM's margin. Windows below that could not change the fit."""


class Round(NamedTuple):
    """What the latest round of mining came to."""

    number: int = -1
    new: int = 0
    """Negatives that entered the pool."""
    visited: int = 0
    """Images so far. The next round goes on from there."""
    full: bool = False
    """Whether it stopped for want of room."""


def mine(album: Album, earlier: tuple[Stage, ...], stage: Stage, pool: Pool, last: Round) -> Round:
    """Add negatives until the pool has enough: easy ones at first, then the stage's mistakes.

    Stopping, instead of keeping the hardest of all images, leaves the pool a fair sample of the
    background. The very hardest are mostly people whom nobody labelled.
    """
    quota = int(np.clip(_HARD_PER_ROUND // len(album.order), 2, _MOST_PER_IMAGE))
    find: Callable[[Photo], Negatives] = partial(easy_negatives, stage.window)
    if last.number >= 0:
        find = partial(hard_negatives, stage, quota if earlier else _MOST_PER_IMAGE)
    numbers = np.roll(album.order, -last.visited)[:_IMAGES_PER_ROUND]
    with closing(album.visit(find, numbers, earlier, "Mining")) as offers:
        new, images = pool.add_negatives(offers)
    return Round(last.number + 1, new, last.visited + images, new >= pool.room)


def easy_negatives(window: Window, photo: Photo) -> Negatives:
    """A few to start from: the earlier stages' worst mistakes, random windows and misfits."""
    random, picture = photo.random(), photo.picture()
    count, smallest = 4 * _EASY_PER_IMAGE, photo.card.subject.smallest
    height = smallest * max(picture.height / smallest, 1) ** random.random(count)
    centre = random.random((count, 2)) * (picture.width, picture.height)
    windows = np.vstack([photo.proposals(), around(centre, window.aspect * height, height)])
    windows = windows[is_negative(windows, photo.sample, window.aspect)][:_EASY_PER_IMAGE]
    if photo.earlier:
        misfits = misframed(photo.sample.people[:_EASY_PER_IMAGE], random)
        windows = np.vstack([windows, misfits[is_negative(misfits, photo.sample, window.aspect)]])
    return _described(window, photo, False, windows, random.random(len(windows)))


def hard_negatives(stage: Stage, quota: int, photo: Photo) -> Negatives:
    """The negatives that `stage` scores highest, of those inside its margin."""
    found = [_mistakes(stage, quota, photo, flipped=False)]
    # Upside down, a crowded street is full of hard negatives and holds no upright person. Other
    # things may look the same either way up.
    standing = stage.window.aspect == PERSON_ASPECT
    if photo.card.config.training.upside_down and standing:
        found.append(_mistakes(stage, quota, photo, flipped=True))
    return Negatives(*map(np.concatenate, zip(*found, strict=True)))


def _mistakes(stage: Stage, quota: int, photo: Photo, flipped: bool) -> Negatives:
    sample, aspect = Vetted(photo.sample.path) if flipped else photo.sample, stage.window.aspect
    if photo.earlier:
        windows = photo.proposals(flipped)
        windows = windows[is_negative(windows, sample, aspect)]
        # With nothing to look at, the image is not even read.
        scores = stage.look(photo.picture(flipped), windows).scores if len(windows) else np.empty(0)
    else:
        found = photo.scan(stage, _HARD_MARGIN, flipped)
        windows, _, scores = found.take(is_negative(found.windows, sample, aspect))
    hardest = np.argsort(-scores, kind="stable")[:quota]
    hardest = hardest[scores[hardest] >= _HARD_MARGIN]
    return _described(stage.window, photo, flipped, windows[hardest], scores[hardest])


def _described(
    window: Window, photo: Photo, flipped: bool, windows: Floats, hardness: Floats
) -> Negatives:
    places = np.column_stack([np.full(len(windows), flipped), windows])
    return Negatives(describe_places(window, photo, places), places, hardness)


def describe_places(window: Window, photo: Photo, places: Floats) -> Floats:
    """The pool's rows for places of one image, which is read only if there are any."""
    features = np.empty((len(places), window.size), np.float32)
    for flipped in (False, True):
        if (rows := places[:, 0] == flipped).any():
            both = window.both_ways(photo.picture(flipped), places[rows, 1:])
            features[rows] = pool_rows(window, both)
    return features
