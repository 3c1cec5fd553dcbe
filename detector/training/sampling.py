"""The windows that one stage learns from, drawn from one image at a time.

Each image has its own random stream, so results do not depend on which worker gets it.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image

from detector.core.arrays import Floats, Pixels
from detector.core.boxes import PERSON_ASPECT, around, heights
from detector.core.settings import SMALLEST_PERSON, Config
from detector.datasets.dataset import Dataset, Sample
from detector.features import Picture
from detector.media.images import read_image
from detector.search.cascade import distinct, search
from detector.search.stage import Stage, moves_between
from detector.search.window import Window
from detector.training.augmenting import another_view, jitter
from detector.training.labels import is_negative, nearest_people

NumberedSample = tuple[int, Sample]
"""An image and its number."""
Range = tuple[float, float]

_MIRRORED_MOVE = np.array([-1, 1, 1, 1])

_COPIES = 2
_POSITIVE_IOU, _MOVABLE_IOU = 0.6, 0.45
_MOVE_JITTER = (0.08, 0.09, 0.22)
_EASY_PER_IMAGE, _MOST_PER_IMAGE, _HARD_PER_ROUND = 4, 25, 3000
_HARD_MARGIN = -1.02
_EXTRA_DEPTH = 0.3
"""How far below its floor the scan goes in training, whose images it knows too well."""


class Examples(NamedTuple):
    positives: Floats
    displaced: Floats
    """Features of windows near a person, for the box regression."""
    moves: Floats
    """What takes each of those to its person."""


class Negatives(NamedTuple):
    features: Floats
    windows: Floats
    hardness: Floats


def usable_people(sample: Sample) -> Floats:
    return sample.people[heights(sample.people) >= SMALLEST_PERSON]


def count_people(dataset: Dataset) -> int:
    return sum(len(usable_people(sample)) for sample in dataset.samples)


@dataclass(frozen=True)
class Sampler:
    """Draws windows for the stage that comes after `earlier`."""

    config: Config
    earlier: tuple[Stage, ...]
    images: int

    @property
    def window(self) -> Window:
        return Window(self.config.stages[len(self.earlier)], slides=not self.earlier)

    def examples(self, job: NumberedSample) -> Examples:
        """People, jittered and mirrored, and as the earlier stages frame them."""
        pixels, random = self._open(job)
        picture, people = Picture(pixels), usable_people(job[1])
        copies = np.tile(people, (_COPIES, 1))
        proposed = self._proposals(picture, self._heights(job[1], random))
        targets, overlaps = nearest_people(proposed, people)

        framed = np.vstack(
            [jitter(copies, self._jitter, random), proposed[overlaps > _POSITIVE_IOU]]
        )
        positives = [self._both_ways(picture, framed)]
        small, seen = another_view(pixels, people, self.config.training, random)
        positives.append(self._both_ways(Picture(small), jitter(seen, self._jitter, random)))

        near = overlaps > _MOVABLE_IOU
        displaced = np.vstack([jitter(copies, _MOVE_JITTER, random), proposed[near]])
        moves = moves_between(displaced, np.vstack([copies, targets[near]]), PERSON_ASPECT)
        return Examples(
            np.vstack(positives),
            self._both_ways(picture, displaced),
            np.vstack([moves, moves * _MIRRORED_MOVE]),
        )

    def easy_negatives(self, job: NumberedSample) -> Negatives:
        """A few to start from: random windows, or the earlier stages' worst mistakes."""
        pixels, random = self._open(job)
        picture, sample = Picture(pixels), job[1]
        windows = np.vstack(
            [self._proposals(picture, self._heights(sample, random)), _anywhere(picture, random)]
        )
        windows = windows[is_negative(windows, sample)][:_EASY_PER_IMAGE]
        return Negatives(
            self.window.describe(picture, windows), windows, random.random(len(windows))
        )

    def hard_negatives(self, stage: Stage, job: NumberedSample) -> Negatives:
        """The negatives that `stage` scores highest, of those inside its margin."""
        pixels, random = self._open(job)
        sample = job[1]
        heights = self._heights(sample, random)
        found = [self._mistakes(stage, Picture(pixels), sample, heights)]
        if self.config.training.upside_down and len(sample.people):
            # Upside down, a crowded street is full of hard negatives and holds no upright person.
            flipped = Picture(pixels[::-1].copy())
            found.append(self._mistakes(stage, flipped, Sample(sample.path), heights))
        return Negatives(*map(np.concatenate, zip(*found, strict=True)))

    def _mistakes(
        self, stage: Stage, picture: Picture, sample: Sample, heights: Range
    ) -> Negatives:
        if self.earlier:
            windows = self._proposals(picture, heights)
            found = stage.look(picture, windows[is_negative(windows, sample)])
        else:
            found = search(picture, [stage], self.config.search, heights, [_HARD_MARGIN])
            found = found.take(is_negative(found.windows, sample))
        found = found.take(found.scores >= _HARD_MARGIN)
        hardest = found.take(np.argsort(-found.scores, kind="stable")[: self._quota])
        features = stage.window.describe(picture, hardest.windows)
        return Negatives(features, hardest.windows, hardest.scores)

    @property
    def _quota(self) -> int:
        """Hard negatives per image. Later stages generalise better on a few from each of many."""
        if not self.earlier:
            return _MOST_PER_IMAGE
        return min(max(_HARD_PER_ROUND // self.images, 2), _MOST_PER_IMAGE)

    @property
    def _jitter(self) -> tuple[float, float, float]:
        """About as far as a person can be from the window that is to find them."""
        if self.earlier:
            return 0.035, 0.035, 0.075
        half_step = 0.4 / self.window.person
        return half_step, half_step, 0.3 / self.config.search.levels_per_octave

    def _open(self, job: NumberedSample) -> tuple[Pixels, Generator]:
        random = np.random.default_rng([self.config.training.seed, len(self.earlier), job[0]])
        pixels = read_image(job[1].path)
        if random.random() < self.config.training.grey:
            pixels = np.asarray(Image.fromarray(pixels).convert("L"))
        return pixels, random

    def _heights(self, sample: Sample, random: Generator) -> Range:
        # Resampling leaves traces of the scale. If levels were the same for all negatives, the
        # classifier would learn that any other scale is a person.
        search = self.config.search
        lowest = search.min_height * 2 ** (random.uniform(-0.5, 0.5) / search.levels_per_octave)
        if not sample.exhaustive and len(sample.people):
            # Only parts of the labelled people can be used here, and tiny parts fool nobody.
            lowest = max(lowest, 0.4 * heights(sample.people).min())
        return lowest, math.inf

    def _proposals(self, picture: Picture, heights: Range) -> Floats:
        if not self.earlier:
            return np.empty((0, 4))
        floors = [self.earlier[0].settings.floor - _EXTRA_DEPTH] + [-math.inf] * len(self.earlier)
        found = search(picture, self.earlier, self.config.search, heights, floors)
        return distinct(found, self.config.search, PERSON_ASPECT).boxes

    def _both_ways(self, picture: Picture, boxes: Floats) -> Floats:
        return np.vstack([self.window.describe(picture, boxes, flip) for flip in (False, True)])


def _anywhere(picture: Picture, random: Generator) -> Floats:
    count = 4 * _EASY_PER_IMAGE
    tallest = max(picture.height, SMALLEST_PERSON)
    height = np.exp(random.uniform(np.log(SMALLEST_PERSON), np.log(tallest), count))
    centre = random.random((count, 2)) * (picture.width, picture.height)
    return around(centre, PERSON_ASPECT * height, height)
