"""One training image, as the stage in training sees it.

Each image has its own random streams, so results do not depend on which worker gets it.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image

from detector.core.arrays import Floats, Pixels
from detector.core.boxes import heights
from detector.core.errors import DetectorError
from detector.core.settings import SearchSettings
from detector.datasets.dataset import Sample
from detector.features import Picture
from detector.media.images import read_image
from detector.model.card import Card
from detector.search.cascade import distinct, refine, search
from detector.search.stage import Candidates, Stage
from detector.training.augmenting import blurred
from detector.training.labels import Vetted

_EXTRA_DEPTH = 0.15
"""How far below their floors the stages go in training, whose images they know too well."""
_SCAN_FLOOR, _LATER_FLOOR = -1.7, -1.4
"""And at least to here. However strict a cascade is, its stages need background to learn from."""
_SMALLEST_PART = 0.4
"""Of a person's height. Smaller parts of them fool nobody."""


class UnreadableImage(DetectorError):
    pass


def read_pixels(sample: Sample) -> Pixels:
    try:
        return read_image(sample.path)
    except DetectorError as error:
        raise UnreadableImage(str(error)) from None


class Proposals(NamedTuple):
    """What is left of an image after its first `stages` stages."""

    stages: int
    found: Candidates


@dataclass
class Photo:
    """Pixels are read when first needed, and `flipped` asks for them upside down."""

    number: int
    sample: Vetted
    card: Card
    earlier: tuple[Stage, ...]
    proposed: dict[bool, Proposals]
    """Finished stages never change, so what they found is carried from visit to visit."""
    _pixels: Pixels | None = None
    _pictures: dict[bool, Picture] = field(default_factory=dict)

    def random(self) -> Generator:
        return np.random.default_rng(
            [self.card.config.training.seed, len(self.earlier), self.number]
        )

    def pixels(self) -> Pixels:
        if self._pixels is None:
            self._pixels = read_pixels(self.sample)
            if self._luck()[0] < self.card.config.training.grey:
                self._pixels = np.asarray(Image.fromarray(self._pixels).convert("L"))
        return self._pixels

    def picture(self, flipped: bool = False) -> Picture:
        if flipped not in self._pictures:
            pixels = self.pixels()[::-1].copy() if flipped else self.pixels()
            luck, share = self._luck()[2 + flipped], self.card.config.training.blurred
            if luck < share:
                pixels = blurred(pixels, luck / share)
            self._pictures[flipped] = self.picture_of(pixels)
        return self._pictures[flipped]

    def picture_of(self, pixels: Pixels) -> Picture:
        return Picture(pixels, self.card.config.search.even_light)

    def scan(self, stage: Stage, floor: float, flipped: bool = False) -> Candidates:
        # Resampling leaves traces of the scale. If levels were the same for all negatives, the
        # classifier would learn that any other scale is a person.
        settings, sample = self._search(), self.sample
        settings = settings.scaled(2 ** ((self._luck()[1] - 0.5) / settings.levels_per_octave))
        lowest = settings.min_height
        if not sample.exhaustive and len(sample.people):
            # Only parts of the labelled people can be used here.
            lowest = max(lowest, _SMALLEST_PART * heights(sample.people).min())
        return search(self.picture(flipped), [stage], settings, (lowest, math.inf), [floor])

    def proposals(self, flipped: bool = False) -> Floats:
        """What the earlier stages would hand on with lower floors, best first."""
        if not self.earlier:
            return np.empty((0, 4))
        settings, first = self._search(), self.earlier[0]
        done, found = self.proposed.get(flipped) or Proposals(
            1, self.scan(first, min(first.settings.floor - _EXTRA_DEPTH, _SCAN_FLOOR), flipped)
        )
        if (later := self.earlier[done:]) and len(found.scores):
            floors = [min(stage.settings.floor - _EXTRA_DEPTH, _LATER_FLOOR) for stage in later]
            found = refine(self.picture(flipped), found, later, settings, floors, looks=done)
        found = distinct(found, settings, first.window.aspect)
        self.proposed[flipped] = Proposals(len(self.earlier), found)
        return found.boxes

    def _search(self) -> SearchSettings:
        """Stages learn at their own margins, and from the parts of people that fall behind."""
        return self.card.config.search.model_copy(update={"cut_off": 0.0, "lead": None})

    def _luck(self) -> Floats:
        """The draws that decide how the image is shown: one way to the scan, another ever after."""
        seed = [self.card.config.training.seed, bool(self.earlier), self.number, 1]
        return np.random.default_rng(seed).random(4)
