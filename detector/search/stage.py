"""One trained stage of the cascade: a linear SVM and a linear box regression on one window."""

import math
from typing import NamedTuple

import numpy as np

from detector.core.arrays import Floats, Indices, Mask
from detector.core.boxes import PERSON_ASPECT, centres, heights, widths
from detector.core.jit import tight_kernel
from detector.core.settings import StageSettings
from detector.features import Picture
from detector.search.pyramid import Tile
from detector.search.scan import Template, cut_out, peaks
from detector.search.window import Window

OUTPUTS = 5
"""The margin, then a box's four moves, as `moves_between` defines them."""

_LONGEST_MOVE = 0.7


class Candidates(NamedTuple):
    windows: Floats
    """The person boxes at which the last stage looked."""
    boxes: Floats
    """Where it thinks the people are."""
    scores: Floats

    @staticmethod
    def join(parts: "list[Candidates]") -> "Candidates":
        if len(parts) == 1:
            return parts[0]
        return Candidates(*map(np.concatenate, zip(NO_CANDIDATES, *parts, strict=True)))

    def take(self, rows: Indices | Mask) -> "Candidates":
        return Candidates(self.windows[rows], self.boxes[rows], self.scores[rows])


NO_CANDIDATES = Candidates(np.empty((0, 4)), np.empty((0, 4)), np.empty(0))


class Stage:
    """Maps a window's features x to `weights @ x + biases`, with the rows that OUTPUTS names."""

    def __init__(
        self,
        settings: StageSettings,
        slides: bool,
        weights: Floats,
        biases: Floats,
        aspect: float = PERSON_ASPECT,
    ):
        self.settings = settings
        self.window = Window(settings, slides, aspect)
        self.weights, self.biases = np.array(weights, np.float32), np.array(biases, np.float64)
        self.weights.flags.writeable = self.biases.flags.writeable = False
        self._template = Template(self.template, self.biases[0]) if slides else None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        slides = self._template is not None
        return Stage, (self.settings, slides, self.weights, self.biases, self.window.aspect)

    def refitted(self, weights: Floats, biases: Floats) -> "Stage":
        """The same window with other weights."""
        return Stage(self.settings, self._template is not None, weights, biases, self.window.aspect)

    def towards(self, other: "Stage", shares: Floats) -> "Stage":
        """With each row of the weights this share of the way to those of `other`."""
        weights = self.weights + shares[:, None] * (other.weights - self.weights)
        return other.refitted(weights, self.biases + shares * (other.biases - self.biases))

    @property
    def template(self) -> Floats:
        """The SVM's w, as (channels, rows, columns)."""
        return self.weights[0].reshape(self.window.shape)

    def judge(self, features: Floats, windows: Floats) -> Candidates:
        """Score and move person boxes, given their features."""
        boxes, margins = np.empty((len(windows), 4)), np.empty(len(windows))
        _judge(features, windows, self.weights, self.biases, self.window.aspect, boxes, margins)
        return Candidates(windows, boxes, margins)

    def look(self, picture: Picture, windows: Floats) -> Candidates:
        return self.judge(self.window.describe(picture, windows), windows)

    def scan(self, picture: Picture, floor: float, tile: Tile) -> Candidates:
        """The windows of a tile whose margins are local peaks that reach `floor`."""
        assert self._template is not None
        window, step = self.window, tile.step
        margin = window.margin
        rows = tile.rows - 1 + window.rows + 2 * margin
        columns = tile.columns - 1 + window.columns + 2 * margin
        left = tile.x - (window.columns / 2 + margin) * step
        top = tile.y - (window.rows / 2 + margin) * step
        region = np.array([[left, top, left + columns * step, top + rows * step]])
        grid = window.features.extract(picture, region, rows, columns)[0]

        found = peaks(self._template.scores(grid, margin), floor)
        if not len(found):
            return NO_CANDIDATES
        features = np.empty((len(found), *window.shape), np.float32)
        cut_out(grid, found + margin, features)
        half_height = window.person * step / 2
        half_width = half_height * window.aspect
        first = (
            tile.x - half_width,
            tile.y - half_height,
            tile.x + half_width,
            tile.y + half_height,
        )
        return self.judge(features.reshape(len(found), -1), found.take(_XYXY, 1) * step + first)


_XYXY = np.array([1, 0, 1, 0])


def moves_between(windows: Floats, people: Floats, aspect: float) -> Floats:
    """The centre's shift in window heights, the log of the growth, and the log of the widening."""
    shift = (centres(people) - centres(windows)) / heights(windows)[:, None]
    growth = heights(people) / heights(windows)
    widening = widths(people) / heights(people) / aspect
    return np.column_stack([shift, np.log(growth), np.log(widening)])


@tight_kernel
def _judge(
    features: Floats,
    windows: Floats,
    weights: Floats,
    biases: Floats,
    aspect: float,
    boxes: Floats,
    margins: Floats,
) -> None:
    for n in range(len(features)):
        margin = right = down = growth = widening = np.float32(0)
        for i in range(features.shape[1]):
            value = features[n, i]
            margin += weights[0, i] * value
            right += weights[1, i] * value
            down += weights[2, i] * value
            growth += weights[3, i] * value
            widening += weights[4, i] * value
        margins[n] = margin + biases[0]

        height = windows[n, 3] - windows[n, 1]
        x = (windows[n, 0] + windows[n, 2]) / 2 + height * _bounded(right + biases[1])
        y = (windows[n, 1] + windows[n, 3]) / 2 + height * _bounded(down + biases[2])
        half_height = height / 2 * math.exp(_bounded(growth + biases[3]))
        half_width = half_height * aspect * math.exp(_bounded(widening + biases[4]))
        boxes[n, 0], boxes[n, 1] = x - half_width, y - half_height
        boxes[n, 2], boxes[n, 3] = x + half_width, y + half_height


@tight_kernel
def _bounded(move: float) -> float:
    return min(max(move, -_LONGEST_MOVE), _LONGEST_MOVE)
