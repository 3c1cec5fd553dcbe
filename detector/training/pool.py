"""Bounded stores of windows, so that memory does not grow with the dataset."""

import heapq
import math
from collections.abc import Hashable, Iterable

import numpy as np

from detector.core.arrays import Floats, Indices
from detector.core.errors import DetectorError
from detector.training.sampling import Negatives

MAX_BYTES = 16 * 2**30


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
        if 4 * capacity * size > MAX_BYTES:
            raise DetectorError(
                f"{capacity:,} windows of {size:,} features are over the limit of "
                f"{MAX_BYTES >> 30} GiB: lower max_positives or max_negatives"
            )
        self._features = np.empty((capacity, size), np.float32)
        self._images = np.empty(capacity, np.int64)
        self._multipliers = np.zeros(capacity)
        self._positives, self._negatives = Slots(max_positives), Slots(max_negatives)
        self._max_negatives = max_negatives
        self._keys: dict[int, Hashable] = {}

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
    def multipliers(self) -> Floats:
        """The last fit's, with zeros for rows that came since."""
        return self._multipliers[: len(self)]

    def add_positives(self, image: int, features: Floats, random: np.random.Generator) -> None:
        """Keep a uniform sample of all that are offered. They come before any negative."""
        for values in features:
            if (row := self._positives.claim(random.random())) is not None:
                self._features[row], self._images[row] = values, image

    def add_negatives(self, offers: Iterable[tuple[int, Negatives]]) -> int:
        """Keep the hardest of each image's offers, and count those that are new and kept."""
        known, filled = set(self._keys.values()), set()
        for image, offer in offers:
            for values, window, hardness in zip(*offer, strict=True):
                key = (image, window.tobytes())
                if key not in known and (slot := self._negatives.claim(hardness)) is not None:
                    row = self.positives + slot
                    self._features[row], self._images[row] = values, image
                    self._multipliers[row], self._keys[row] = 0, key
                    filled.add(row)
        return len(filled)

    def rank(self, margins: Floats, multipliers: Floats) -> None:
        """Take in a fit. Its support vectors stay, unless they would crowd out all newcomers."""
        self.multipliers[:] = multipliers
        priorities = margins[self.positives :].copy()
        support = np.flatnonzero(multipliers[self.positives :])
        hardest = support[np.argsort(-priorities[support], kind="stable")]
        priorities[hardest[: self._max_negatives * 3 // 4]] = math.inf
        self._negatives = Slots(self._max_negatives, priorities.tolist())
