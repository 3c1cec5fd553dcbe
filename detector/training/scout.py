"""A quick detector that gives a second opinion on the labels it learnt from.

It is fitted once for each fold of the images, without that fold. So no label vouches for itself,
and a person who was mined for want of a label still stands out.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from detector.core.arrays import Floats, Mask
from detector.core.boxes import around, centres, heights, iou, with_aspect
from detector.core.settings import Config
from detector.model.card import Card
from detector.search.stage import NO_CANDIDATES, Candidates, Stage
from detector.search.suppression import suppress
from detector.svm import LinearSVM
from detector.training.album import Album
from detector.training.checkpoint import Checkpoint
from detector.training.fitting import with_classifier
from detector.training.labels import is_negative
from detector.training.loop import blank_stage, train_stage
from detector.training.photo import Photo
from detector.training.pool import Pool
from detector.training.shape import suited

_FOLDS = 4
_C = 0.02
_TRAINING = {
    "rounds": 2,
    "C": _C,
    "max_positives": 3000,
    "max_negatives": 8000,
    "upside_down": False,
    "grey": 0.2,  # with more, it finds fewer of the missing labels
    "cut": 0,
    "spare": 0,
}
_STARTS = np.array(list(product((-0.08, 0, 0.08), (-0.08, 0, 0.08), (-0.15, 0, 0.15))))
"""Where to look around a label: right and down in heights, and the log of the growth."""
_SAME_PERSON, _CLAIMED = 0.5, 0.6
"""The IoU with a label that its best window needs, and from which a detection is its own."""
_FLOOR = -0.3
"""The scan's margin below which nothing is taken for a person."""
_MOST_STRANGERS = 30
"""In one image. This bounds the work of a scout that sees people everywhere."""
_BESIDE, _ALIKE, _MUCH_BETTER = 0.45, 0.2, 1.0
"""A label has slipped off its person if an unlabelled window is within that part of its height,
differs by less than that log in size, and has a margin higher by that much."""


class Opinion(NamedTuple):
    people: Candidates
    """The best window on each labelled person."""
    misplaced: Mask
    strangers: Candidates
    """What looks like a person in the background."""


def scout_card(card: Card) -> Card:
    """The default model's second stage as a scan, whichever model is wanted in the end."""
    scan = Config().stages[1]
    training = _TRAINING | card.config.training.model_dump(include={"seed", "stride", "blurred"})
    config = suited(Config().updated(stages=[scan], training=training), card.subject)
    config = config.updated(search={"min_height": card.config.search.min_height})
    return Card(config=config, subject=card.subject)


@dataclass(frozen=True)
class Scout:
    folds: tuple[Stage, ...]

    @classmethod
    def train(cls, album: Album) -> "Scout | None":
        """None if the people or the background are all in one fold."""
        stage, pool = train_stage("Scout", album, (), blank_stage(album.card, 0), Checkpoint())
        if any(len(np.unique(pool.images[pool.labels == y] % _FOLDS)) < 2 for y in (1, -1)):
            return None
        return cls(tuple(_without_fold(stage, pool, fold) for fold in range(_FOLDS)))

    def opinion(self, photo: Photo) -> Opinion:
        stage, sample = self.folds[photo.number % _FOLDS], photo.sample
        aspect, search = stage.window.aspect, photo.card.config.search
        people = Candidates.join([_best_window(stage, photo, box) for box in sample.people])
        if not sample.exhaustive:
            return Opinion(people, np.zeros(len(sample.people), bool), NO_CANDIDATES)
        found = photo.scan(stage, _FLOOR)
        boxes = with_aspect(found.boxes, aspect)
        boxes = boxes[suppress(boxes, found.scores, search)]
        labels = with_aspect(np.vstack([sample.people, sample.ignored, sample.passed_over]), aspect)
        boxes = boxes[iou(boxes, labels).max(axis=1, initial=0) < _CLAIMED][:_MOST_STRANGERS]
        others = Candidates.join([_best_window(stage, photo, box) for box in boxes])
        strangers = others.take(is_negative(others.boxes, sample, aspect))
        return Opinion(people, _misplaced(sample.people, people.scores, others), strangers)


def _without_fold(stage: Stage, pool: Pool, fold: int) -> Stage:
    seen = pool.images % _FOLDS != fold
    svm = LinearSVM(_C, tol=0.01).fit(pool.features, pool.labels, seen, pool.multipliers)
    return with_classifier(stage, svm.coef_[0], svm.intercept_[0])


def _misplaced(labels: Floats, scores: Floats, others: Candidates) -> Mask:
    height = heights(labels)[:, None]
    apart = np.abs(centres(labels)[:, None] - centres(others.boxes)).max(axis=2)
    alike = np.abs(np.log(heights(others.boxes) / height)) < _ALIKE
    better = others.scores > scores[:, None] + _MUCH_BETTER
    return ((apart < _BESIDE * height) & alike & better).any(axis=1)


def _best_window(stage: Stage, photo: Photo, box: Floats) -> Candidates:
    """Of the windows that overlap a box well, the one with the highest margin."""
    aspect, box = stage.window.aspect, with_aspect(box[None], stage.window.aspect)
    height = heights(box) * np.exp(_STARTS[:, 2])
    starts = around(centres(box) + heights(box) * _STARTS[:, :2], aspect * height, height)
    found = stage.look(photo.picture(), starts)
    near = iou(with_aspect(found.boxes, aspect), box)[:, 0] >= _SAME_PERSON
    return found.take(np.where(near, found.scores, -np.inf).argmax(0, keepdims=True))
