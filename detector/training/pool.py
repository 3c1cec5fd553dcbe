"""Bounded stores of windows, so that memory does not grow with the dataset."""

import heapq
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from detector.core.arrays import Floats, Indices
from detector.core.errors import DetectorError
from detector.search.window import Window

MAX_BYTES = 16 * 2**30
MOVES_PER_POSITIVE = 2.5
"""Rows of the box regression, which also has loose windows, and a row for each mirror image."""


class Negatives(NamedTuple):
    features: Floats
    places: Floats
    """For each window, whether its image is upside down, then its box."""
    hardness: Floats


def pool_rows(window: Window, both_ways: Floats) -> Floats:
    """One row for each window and its mirror image: their mean.

    The template then comes out all but symmetric, as it would with a row for each. A template of
    low rank gets the first of the two, since a mean would hide its lopsided errors.
    """
    return both_ways.mean(axis=0) if window.full_rank else both_ways[0]


class Slots:
    """Hands out a fixed number of rows. When none is free, the lowest priority gives way."""

    def __init__(self, capacity: int, priorities: Iterable[float] = ()) -> None:
        self._capacity = capacity
        self._taken = [(priority, row) for row, priority in enumerate(priorities)]
        heapq.heapify(self._taken)

    def __len__(self) -> int:
        return len(self._taken)

    def claim(self, priority: float) -> int | None:
        if len(self) < self._capacity:
            row = len(self)
            heapq.heappush(self._taken, (priority, row))
        elif priority > self._taken[0][0]:
            row = self._taken[0][1]
            heapq.heapreplace(self._taken, (priority, row))
        else:
            return None
        return row


class Pool:
    """The classifier's training set: positives first, then negatives, in one array."""

    def __init__(self, size: int, max_positives: int, max_negatives: int) -> None:
        capacity = max_positives + max_negatives
        if 4 * (capacity + MOVES_PER_POSITIVE * max_positives) * size > MAX_BYTES:
            raise DetectorError(
                f"{capacity:,} windows of {size:,} features are over the limit of "
                f"{MAX_BYTES >> 30} GiB: lower max_positives or max_negatives"
            )
        self._features = np.zeros((capacity, size), np.float32)
        self._images = np.empty(capacity, np.int64)
        self._multipliers = np.zeros(capacity)
        self._positives, self._negatives = Slots(max_positives), Slots(max_negatives)
        self._max_negatives = max_negatives
        self._places = np.empty((max_negatives, 5))
        self.room = max_negatives // 2
        """For the new negatives of one round."""

    @property
    def positives(self) -> int:
        return len(self._positives)

    @property
    def negatives(self) -> int:
        return len(self._negatives)

    def __len__(self) -> int:
        return self.positives + self.negatives

    @property
    def features(self) -> Floats:
        return self._features[: len(self)]

    @property
    def labels(self) -> Indices:
        return np.repeat([1, -1], [self.positives, self.negatives])

    @property
    def images(self) -> Indices:
        return self._images[: len(self)]

    @property
    def places(self) -> Floats:
        """Of the negatives."""
        return self._places[: self.negatives]

    @property
    def multipliers(self) -> Floats:
        """The last fit's, with zeros for rows that came since."""
        return self._multipliers[: len(self)]

    def add_positives(self, image: int, features: Floats, random: np.random.Generator) -> None:
        """Keep a uniform sample of all that are offered. They come before any negative."""
        for values in features:
            if (row := self._positives.claim(random.random())) is not None:
                self._features[row], self._images[row] = values, image

    def add_negatives(self, offers: Iterable[tuple[int, Negatives]]) -> tuple[int, int]:
        """Take offers until there are enough. Returns how many were new, and from how many images.

        Where the pool is full, its easiest negatives give way.
        """
        known = set(
            zip(
                self.images[self.positives :].tolist(),
                map(np.ndarray.tobytes, self.places),
                strict=True,
            )
        )
        filled, images = set(), 0
        for image, offer in offers:
            images += 1
            for values, place, hardness in zip(*offer, strict=True):
                if (image, place.tobytes()) in known:
                    continue
                if (slot := self._negatives.claim(hardness)) is not None:
                    row = self.positives + slot
                    self._features[row], self._images[row] = values, image
                    self._multipliers[row], self._places[slot] = 0, place
                    filled.add(slot)
            if len(filled) >= self.room:
                break
        return len(filled), images

    def rank(self, margins: Floats, multipliers: Floats) -> None:
        """Take in a fit. Its support vectors stay, unless they would crowd out all newcomers."""
        self.multipliers[:] = multipliers
        priorities = margins[self.positives :].copy()
        support = np.flatnonzero(multipliers[self.positives :])
        # Not the hardest of them, or round by round the pool would hold nothing but oddities.
        staying = np.random.default_rng(0).permutation(support)[: self._max_negatives * 3 // 4]
        priorities[support], priorities[staying] = -1, math.inf
        self._negatives = Slots(self._max_negatives, priorities.tolist())
        self.room = min(self._max_negatives // 2, self._max_negatives - len(staying))

    def restore(self, images: Indices, places: Floats, multipliers: Floats) -> None:
        """Take back saved negatives. The caller fills in their features, and then fits."""
        self._negatives = Slots(self._max_negatives, [0] * len(images))
        self.images[self.positives :], self.places[:] = images, places
        self.multipliers[:] = multipliers
