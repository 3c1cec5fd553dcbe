"""One look at a frame: check the known people where they should be, then scan for newcomers."""

import math
from typing import TYPE_CHECKING

import numpy as np

from detector.core.arrays import Array, Floats, Mask
from detector.core.boxes import heights, intersections, iou, with_aspect
from detector.core.parallel import thread_map
from detector.features import Picture
from detector.following.changes import FULL, Changes
from detector.following.rounds import Rounds
from detector.media.frames import Frame
from detector.model import Detector
from detector.output.tracking import Tracker
from detector.output.tracking.sightings import NO_SIGHTINGS, Sightings
from detector.search.cascade import refine, scan
from detector.search.pyramid import Tile, in_range, levels
from detector.search.stage import NO_CANDIDATES, Candidates
from detector.search.suppression import suppress

if TYPE_CHECKING:
    from detector.search.ignoring import Ignored

_FLOOR_LIFT = 0.35
"""Faint boxes start no track. Only a moving camera needs them, to find people whom it lost."""
_SAME_IOU = 0.5
_MAX_IOU = 0.55
"""Laxer than in a still, since the tracker sorts out a second box, and needs the person behind."""
_REACH = np.array([-0.1, -0.05, 0.1, 0.05])
"""How far limbs and bags stick out of a box, in its heights."""
_STIRRING = 0.15
"""The share of a box that must change, beyond twice the whole picture's share."""
_UNMISTAKABLE = 0.8
"""In a pan, everything stirs. This margin then tells a person from a post."""
_PAN_SECONDS = 2.0
"""A camera that moves for longer is being carried, and all that it finds is taken as alive."""


class Lookout:
    """Tells `tracker` what it sees."""

    def __init__(
        self,
        model: Detector,
        tracker: Tracker,
        bounds: tuple[float | None, float | None],
        threads: int | None,
        ignored: "Ignored | None" = None,
    ) -> None:
        self._model, self._tracker, self._bounds, self._threads = model, tracker, bounds, threads
        # The cheap second stage catches up with a box, and the last two judge it best.
        later = model.stages[1:]
        moves_boxes = any(stage.settings.move_boxes for stage in later)
        self._checks = (*later[:1], *later[1:][-2:]) if moves_boxes else ()
        self._settings = model.config.search.model_copy(update={"max_iou": _MAX_IOU})
        self._ignored = ignored
        self._shape: object = None
        self._seen = NO_SIGHTINGS
        self._steady = -math.inf
        """When the camera last kept still."""
        self._rounds: Rounds

    def look(self, frame: Frame) -> None:
        if (frame.size, frame.luma.shape) != self._shape:
            self._changes = Changes(frame.luma, frame.size)
        else:
            self._changes.update(frame.luma)
        changes = self._changes
        self._steady = frame.time if changes.steady and not changes.view.cut else self._steady
        if changes.view.cut:
            self._begin_scene(frame)
        # Where no pixel has changed, the classifiers would only say the same again.
        unchanged = self._seen
        if len(unchanged.scores):
            unchanged = unchanged.take(changes.shares(unchanged.boxes) == 0)
        expected = self._tracker.expected(frame.time, changes.view)
        if len(expected):
            expected = expected[changes.shares(expected) > 0]
            expected = expected[self._overlaps(expected, unchanged.boxes) < _SAME_IOU]

        picture = self._picture(frame) if len(expected) else None
        known = self._check(picture, expected) if picture else NO_CANDIDATES
        sure = known.boxes[known.scores >= self._tracker.threshold]
        if work := self._rounds.tiles(frame.time, self._unexplained(expected, sure)):
            picture = picture or self._picture(frame)
            new = self._scan(picture, work, np.concatenate([sure, unchanged.boxes]))
            known = Candidates.join([known, new])
        self._seen = self._merged(frame, known, unchanged) if len(known.scores) else unchanged
        if self._ignored:
            self._seen = self._seen.take(~self._ignored.holds(self._seen.boxes, frame.size))
        if len(self._seen.scores):
            self._seen.stirring[:] = self._stirring(self._seen, frame.time)
        self._rounds.learn(
            frame.time, self._seen.boxes, self._seen.scores - self._tracker.threshold
        )
        self._tracker.observe(self._seen, frame.time, changes.view)

    def _picture(self, frame: Frame) -> Picture:
        return Picture(frame.image, self._model.config.search.even_light)

    def _begin_scene(self, frame: Frame) -> None:
        model, window = self._model, self._model.stages[0].window
        self._shape, self._seen = (frame.size, frame.luma.shape), NO_SIGHTINGS
        self._heights = model.height_range(frame.size, *self._bounds)
        pyramid = levels(frame.size, self._heights, model.config.search, window)
        if self._ignored:
            pyramid = self._ignored.cut(pyramid, frame.size, window)
        self._rounds = Rounds(pyramid, window, self._changes, hurried=not self._checks)

    def _check(self, picture: Picture, expected: Floats) -> Candidates:
        if not self._checks:
            return NO_CANDIDATES
        found = Candidates(expected, expected, np.zeros(len(expected)))
        found = refine(picture, found, self._checks, self._settings, looks=0)
        # Someone who walks away is followed a little below the smallest height that is scanned.
        return found.take(in_range(found.boxes, 0.85 * self._heights[0], self._heights[1]))

    def _unexplained(self, expected: Floats, sure: Floats) -> Array:
        """The changed cells that the known people do not account for, here or a look ago."""
        if not self._checks:  # only the scan can find them again
            return self._changes.painted(expected, FULL)
        if not len(sure):
            return self._changes.changed
        before = self._seen.boxes[iou(self._seen.boxes, sure).max(axis=1) > 0.1]
        boxes = np.concatenate([sure, before])
        return self._changes.painted(boxes + heights(boxes)[:, None] * _REACH, 0)

    def _scan(self, picture: Picture, work: list[Tile], taken: Floats) -> Candidates:
        stages, stride = self._model.stages, self._model.stages[0].window.features.stride
        pixels = sum(tile.rows * tile.columns for tile in work) * stride**2
        strict = self._changes.steady and self._tracker.threshold >= self._model.threshold
        floors = [stage.settings.floor + _FLOOR_LIFT * strict for stage in stages]
        with thread_map(self._threads, pixels) as spread:
            found = scan(picture, stages, work, self._settings, floors[0], spread)
            found = found.take(self._overlaps(found.boxes, taken) < _SAME_IOU)
            found = refine(picture, found, stages[1:], self._settings, floors[1:], spread)
        return found.take(in_range(found.boxes, *self._heights))

    def _merged(self, frame: Frame, found: Candidates, unchanged: Sightings) -> Sightings:
        found = found.take(found.scores >= self._tracker.floor)
        seen = Sightings.of(found.boxes, found.scores, frame.image)
        seen = seen.join(unchanged) if len(unchanged.scores) else seen
        standard = with_aspect(seen.boxes, self._model.aspect)
        return seen.take(suppress(standard, seen.scores, self._settings))

    def _stirring(self, seen: Sightings, time: float) -> Mask:
        changes = self._changes
        if not changes.steady:
            carried = time - self._steady > _PAN_SECONDS
            return carried | (seen.scores >= self._tracker.threshold + _UNMISTAKABLE)
        stirring = changes.shares(seen.boxes) > _STIRRING + 2 * changes.share
        # What stirs in a box that touches another may be the neighbour.
        return stirring & ((intersections(seen.boxes, seen.boxes) > 0).sum(axis=1) == 1)

    def _overlaps(self, boxes: Floats, others: Floats) -> Floats:
        """Each box's greatest IoU with the others, at the standard width."""
        if not (len(boxes) and len(others)):
            return np.zeros(len(boxes))
        aspect = self._model.aspect
        return iou(with_aspect(boxes, aspect), with_aspect(others, aspect)).max(axis=1)
