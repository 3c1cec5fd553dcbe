import numpy as np
import pytest

from detector.core.boxes import as_boxes
from detector.core.detections import Detections
from detector.output.tracking import Tracker
from tests.media.clips import RedFinder


def walkers(*people):
    """Detections from (left edge, score) pairs."""
    boxes = as_boxes([[left, 50, left + 40, 150] for left, _ in people])
    return Detections(boxes, np.array([score for _, score in people], float))


@pytest.mark.parametrize("rate", [5, 10, 30])
def test_two_people_keep_their_ids_as_they_cross(rate):
    tracker = Tracker(RedFinder(), rate)
    seen = []
    for time in np.arange(0, 4, 1 / rate):
        first, second = (70 * time, 2), (280 - 70 * time, 1)
        hidden = abs(first[0] - second[0]) < 25
        tracked = tracker.update(walkers(first) if hidden else walkers(first, second), time)
        seen += zip(tracked.scores.tolist(), tracked.ids.tolist(), strict=True)
    assert set(seen) == {(2, 1), (1, 2)} and seen[-2:] == [(2, 1), (1, 2)]
    assert tracker.count == 2


def test_a_faint_box_continues_a_track_but_starts_none():
    tracker = Tracker(RedFinder())
    faint = tracker.floor + 0.01
    for step in range(20):
        tracked = tracker.update(
            walkers((step, 1 if step < 10 else faint), (300, faint)), step / 25
        )
    assert tracked.ids.tolist() == [1] and tracked.xyxy[0, 0] == 19


def test_a_flicker_is_not_a_person():
    tracker = Tracker(RedFinder())
    for step in range(20):
        tracker.update(walkers((0, 1)) if step % 5 == 0 else walkers(), step / 25)
    assert tracker.count == 0 and tracker.trails() == {}


def test_a_trail_follows_the_feet_for_two_seconds():
    tracker = Tracker(RedFinder())
    for step in range(200):
        tracker.update(walkers((step, 1)), step / 25)
    np.testing.assert_allclose(tracker.trails()[1][[0, -1]], [[169, 150], [219, 150]], atol=2)
