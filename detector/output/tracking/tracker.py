"""From the sightings of each look to people with ids."""

import math
from collections import deque
from typing import Protocol

import numpy as np

from detector.core.arrays import Floats, Pixels
from detector.core.boxes import areas
from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.output.tracking.matching import OPENING_SECONDS, match
from detector.output.tracking.paths import COLUMNS, MARGIN, as_rows, boxes_of, smoothed
from detector.output.tracking.roster import MEMORY_SECONDS, Roster
from detector.output.tracking.sightings import Sightings, View
from detector.output.tracking.track import Track

_FAINT_MARGIN = 1.1
"""How far below the threshold a box may score and still continue a track."""
_UNSEEN_SECONDS, _UNSURE_SECONDS = 0.35, 1.5
"""A track closes after this long with no sighting, or with only faint ones."""
_SOUGHT_SECONDS, _RIVAL_SECONDS = 1.0, 2.5
"""How long a lost person is looked for, and may lay claim to a sighting."""
_GLIMPSE_SECONDS = 0.4
"""A shorter track that ends in mid-picture is likelier part of someone known than someone new."""
_LEAVING_SECONDS, _IN_VIEW = 1.0, 0.7
"""Someone has left if, that much later, less than this share of them would be in the picture."""


class Calibrated(Protocol):
    """What a tracker needs of a model."""

    @property
    def threshold(self) -> float: ...
    def probability(self, scores: Floats) -> Floats: ...


class Tracker:
    """Gives each person an id, from 1. Use one tracker for one video.

    It takes boxes above the threshold to get an id. Fainter ones help to keep it, so detect with
    `threshold=tracker.floor`. Updates that give no time come `rate` times a second.

    `update` answers at once. A caller who can wait gives each look to `observe`, and asks
    `people_at` some seconds later, when gaps can be filled and doubts have been settled.
    """

    def __init__(self, model: Calibrated, rate: float = 25, threshold: float | None = None) -> None:
        self.threshold = model.threshold if threshold is None else threshold
        if not math.isfinite(self.threshold):
            raise DetectorError(f"tracking needs a finite threshold, not {self.threshold}")
        self.floor = self.threshold - _FAINT_MARGIN
        self.count = 0
        """How many people have been given an id."""
        self._model, self._period = model, 1 / rate
        self._roster = Roster()
        self._looks: deque[tuple[float, View]] = deque()
        self._observed = -math.inf
        self._scene = 0
        nobody = np.empty(0)
        self._nobody = Detections(np.empty((0, 4)), nobody, nobody, nobody.astype(int), nobody > 0)

    def update(
        self, found: Detections, time: float | None = None, image: Pixels | None = None
    ) -> Detections:
        """The people at `time`, in seconds, with ids. Given the image, their clothes count too."""
        time = max(self._observed + self._period, 0) if time is None else time
        boxes, scores = (np.array(values, np.float64) for values in (found.xyxy, found.scores))
        size = None if image is None else (image.shape[1], image.shape[0])
        self.observe(Sightings.of(boxes, scores, image), time, View(size))
        return self.people_at(time)

    def expected(self, time: float, view: View) -> Floats:
        """The boxes where the known people should be."""
        sought = [
            track.ahead(time)
            for track in self._roster.tracks
            if track.open or (self._lost(track, time, _SOUGHT_SECONDS) and not track.left)
        ]
        return boxes_of(np.array(sought).reshape(-1, COLUMNS), view.offset)

    def observe(self, seen: Sightings, time: float, view: View) -> None:
        if not time >= self._observed:
            raise DetectorError(
                f"a tracker's times must not go back: {time} after {self._observed}"
            )
        for track in self._roster.tracks:
            missed = track.last < self._observed
            unseen = time - track.last > (_UNSEEN_SECONDS if missed else MEMORY_SECONDS)
            unsure = self._observed - track.last_sure > _UNSURE_SECONDS
            if track.open and (unseen or unsure or view.cut):
                self._close(track)
        self._scene += view.cut
        self._observed = time
        self._looks.append((time, view))
        if len(seen.scores):
            self._link(seen, time, view)

    def finish(self) -> None:
        """No more looks will come."""
        for track in self._roster.tracks:
            if track.open:
                self._close(track)

    def people_at(self, time: float) -> Detections:
        """Ask in order of time, and no later than the last look."""
        view, spacing = self._view_at(time)
        for newcomer in self._roster.settle(time):
            self._lead_in(newcomer, time)
        present = [t for t in self._roster.tracks if t.is_placed(time) and self._is_someone(t)]
        if not present:
            return self._nobody
        rows = np.empty((len(present), COLUMNS))
        gaps = np.array([smoothed(track.path, time, rows[n]) for n, track in enumerate(present)])
        boxes = boxes_of(rows, view.offset)
        if view.size:
            np.minimum(np.maximum(boxes, 0, out=boxes), view.size * 2, out=boxes)
        scores = rows[:, MARGIN] + self.threshold
        order = (-scores).argsort(kind="stable")
        order = order[areas(boxes)[order] > 0]
        ids = np.array([self._id(present[n]) for n in order.tolist()], int)
        scores, hidden = scores[order], gaps[order] > spacing
        return Detections(boxes[order], scores, self._model.probability(scores), ids, hidden)

    def _is_someone(self, track: Track) -> bool:
        lost = not (track.open or track.left) and track.last < self._observed
        glimpse = lost and not track.id and track.last - track.first < _GLIMPSE_SECONDS
        return track.settled and track.alive and not glimpse

    def _id(self, track: Track) -> int:
        if not track.id:
            track.id = self.count = self.count + 1
        return track.id

    def _lost(self, track: Track, time: float, seconds: float) -> bool:
        return track.credible and track.scene == self._scene and time - track.last <= seconds

    def _link(self, seen: Sightings, time: float, view: View) -> None:
        rows = as_rows(seen.boxes, seen.scores - self.threshold, float(time), view.offset)
        rivals = [t for t in self._roster.tracks if t.open or self._lost(t, time, _RIVAL_SECONDS)]
        unclaimed = rows[:, MARGIN] >= 0
        for track, n, likeness in match(rivals, rows, seen.clothes):
            if track.open:
                unclaimed[n] = False
                track.extend(rows[n], seen.clothes[n], likeness, stirring=bool(seen.stirring[n]))
        for n in unclaimed.nonzero()[0].tolist():
            self._roster.tracks.append(Track(rows[n], seen.clothes[n], self._scene))

    def _close(self, track: Track) -> None:
        track.close()
        track.left = _is_outside(track.ahead(track.last + _LEAVING_SECONDS), self._looks[-1][1])

    def _lead_in(self, track: Track, time: float) -> None:
        """Someone first seen in mid-picture was there just before, stepping out from behind."""
        if time < track.first < track.last - _GLIMPSE_SECONDS:
            row = track.behind(time - 1e-6, OPENING_SECONDS)  # just before, as it is no sighting
            cut = any(view.cut for when, view in self._looks if time < when <= track.first)
            if not (cut or _is_outside(row, self._looks[0][1])):
                track.begin_at(row)

    def _view_at(self, time: float) -> tuple[View, float]:
        """The view, and the seconds between the looks around `time`."""
        looks = self._looks
        while len(looks) > 1 and looks[1][0] <= time:
            looks.popleft()
        began, view = looks[0]
        if len(looks) == 1 or time == began:
            return view, 0.0
        ended, following = looks[1]
        share, (x0, y0), (x1, y1) = (time - began) / (ended - began), view.offset, following.offset
        return View(view.size, (x0 + share * (x1 - x0), y0 + share * (y1 - y0))), ended - began


def _is_outside(row: Floats, view: View) -> bool:
    box = boxes_of(row[None], view.offset)
    return bool(view.size and areas(box.clip(0, view.size * 2))[0] < _IN_VIEW * areas(box)[0])
