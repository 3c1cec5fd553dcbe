"""Following people from frame to frame, with ByteTrack."""

from collections import deque
from dataclasses import replace
from typing import Protocol

import numpy as np
from supervision import Detections as TrackerInput
from trackers import ByteTrackTracker

from detector.core.arrays import Floats
from detector.core.detections import Detections

_FAINT_MARGIN = 0.3
"""How far below the threshold a box may score and still continue a track."""
_CONFIRM_SECONDS = 0.12
_MEMORY_SECONDS = 2.0
_TRAIL_SECONDS = 2.0


class Calibrated(Protocol):
    """What a tracker needs of a model."""

    @property
    def threshold(self) -> float: ...
    def probability(self, scores: Floats) -> Floats: ...


class Tracker:
    """Gives each person an id, from 1. Use one tracker for one video.

    Boxes above the threshold start tracks. Fainter ones only continue them, so detect with
    `threshold=tracker.floor`. `rate` is about how many updates there are in a second of video.
    """

    def __init__(self, model: Calibrated, rate: float = 25, threshold: float | None = None) -> None:
        threshold = model.threshold if threshold is None else threshold
        self.floor = threshold - _FAINT_MARGIN
        self.count = 0
        """How many people have been given an id."""
        self._model = model
        confident = float(model.probability(np.array([threshold]))[0])
        self._tracker = ByteTrackTracker(
            lost_track_buffer=round(30 * max(_MEMORY_SECONDS, 3 / rate)),  # in thirtieths
            frame_rate=rate,
            track_activation_threshold=confident,
            high_conf_det_threshold=confident,
            minimum_consecutive_frames=max(2, round(_CONFIRM_SECONDS * rate)),
        )
        self._steps: deque[tuple[float, Detections]] = deque()

    def update(self, found: Detections, time: float) -> Detections:
        """The boxes that belong to a confirmed track, with their ids."""
        boxes = TrackerInput(
            found.xyxy,
            confidence=self._model.probability(found.scores),
            data={"row": np.arange(len(found))},
        )
        matched = self._tracker.update(boxes, timestamp=time)
        ids = np.zeros(len(found), int)
        if len(matched):
            ids[np.asarray(matched.data["row"], int)] = np.asarray(matched.tracker_id) + 1
        tracked = replace(found, ids=ids)[ids > 0]
        self.count = int(ids.max(initial=self.count))
        self._steps.append((time, tracked))
        while self._steps[0][0] < time - _TRAIL_SECONDS:
            self._steps.popleft()
        return tracked

    def trails(self) -> dict[int, Floats]:
        """Where the feet of the people now in view have lately been, as (n, 2) points by id."""
        if not self._steps:
            return {}
        boxes = np.concatenate([step.xyxy for _, step in self._steps])
        ids = np.concatenate([np.asarray(step.ids) for _, step in self._steps])
        feet = np.column_stack([(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3]])
        present = np.asarray(self._steps[-1][1].ids).tolist()
        return {track: _smoothed(feet[ids == track]) for track in present}


def _smoothed(points: Floats, reach: int = 3) -> Floats:
    """A moving average, since boxes jitter by a few pixels."""
    padded = np.pad(points, ((reach, reach), (0, 0)), "edge")
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=0).mean(axis=2)
