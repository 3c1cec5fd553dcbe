import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

from detector import DetectorError
from detector.core.boxes import as_boxes
from detector.core.detections import Detections
from detector.output.tracking import Sightings, Tracker, View, motion
from detector.output.trails import Trails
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
        seen += zip(tracked.scores.round(9).tolist(), tracked.ids.tolist(), strict=True)
    assert set(seen) == {(2, 1), (1, 2)} and seen[-2:] == [(2, 1), (1, 2)]
    assert tracker.count == 2


@pytest.mark.parametrize(("dressed", "ends"), [(False, [1, 2]), (True, [2, 1])])
def test_clothes_tell_people_who_turn_back_out_of_sight_from_people_who_pass(dressed, ends):
    tracker = Tracker(RedFinder())
    for time in np.arange(0, 5, 0.1):
        apart = int(50 * abs(time - 2.5))
        image = np.zeros((200, 400, 3), np.uint8)
        image[:, :170], image[:, 170:] = (200, 40, 40), (40, 60, 200)
        found = walkers((150 - apart, 2), (150 + apart, 1)) if apart > 35 else walkers()
        tracked = tracker.update(found, time, image if dressed else None)
    assert tracked.ids[np.argsort(-tracked.xyxy[:, 0])].tolist() == ends


def test_a_faint_box_continues_a_track_but_starts_none():
    tracker = Tracker(RedFinder())
    faint = tracker.floor + 0.01
    for step in range(20):
        tracked = tracker.update(walkers((step, 1 if step < 10 else faint), (300, faint)))
    assert tracked.ids.tolist() == [1] and tracked.xyxy[0, 0] == pytest.approx(19)


def test_a_flicker_is_not_a_person():
    tracker = Tracker(RedFinder())
    for step in range(100):
        tracker.update(walkers((0, 1)) if step % 15 == 0 else walkers(), step / 25)
    assert tracker.count == 0


def test_a_long_pause_in_the_frames_makes_people_new():
    tracker = Tracker(RedFinder())
    for time in (*np.arange(0, 1, 0.1), *np.arange(16, 17, 0.1)):
        tracked = tracker.update(walkers((0, 1)), time)
    assert tracked.ids.tolist() == [2]


def test_an_endless_threshold_is_refused():
    with pytest.raises(DetectorError, match="finite"):
        Tracker(RedFinder(), threshold=-np.inf)


def test_time_must_not_go_back():
    tracker = Tracker(RedFinder())
    tracker.update(walkers(), 5)
    with pytest.raises(DetectorError, match="go back"):
        tracker.update(walkers(), 4)


def test_waiting_gives_smooth_boxes_from_the_first_sighting_and_across_a_gap():
    tracker, jitter = Tracker(RedFinder()), np.random.default_rng(0).normal(0, 3, 50)
    for step in [*range(20), *range(35, 50)]:
        found = walkers((6 * step + jitter[step], 1))
        tracker.observe(Sightings.of(found.xyxy, found.scores), step / 10, View())
        for unseen in range(20, 35) if step == 19 else ():
            tracker.observe(Sightings.of(as_boxes(), np.empty(0)), unseen / 10, View())
    people = [tracker.people_at(step / 10) for step in range(50)]
    assert [found.ids.tolist() for found in people] == [[1]] * 50
    assert [found.hidden[0] for found in people] == [20 <= step < 35 for step in range(50)]
    assert np.std([found.xyxy[0, 0] - 6 * step for step, found in enumerate(people)]) < 2


@given(st.integers(0, 999), st.sampled_from([0.04, 0.3, 1.0]))
def test_any_boxes_give_distinct_consecutive_ids_and_bounded_memory(seed, period):
    random, tracker, ids = np.random.default_rng(seed), Tracker(RedFinder()), set()
    for step in range(80):
        found = walkers(
            *zip(random.uniform(0, 300, random.integers(5)), random.normal(size=5), strict=False)
        )
        people = tracker.update(found, step * period)
        assert len(set(people.ids)) == len(people) <= len(found)
        ids |= set(people.ids.tolist())
    assert ids == set(range(1, tracker.count + 1))
    assert all(step * period - track.first < 18 for track in tracker._roster.tracks)


@given(st.lists(st.tuples(st.floats(0.02, 3), st.floats(-50, 50)), min_size=1, max_size=6))
def test_the_filter_is_the_textbook_one(steps):
    """Van Loan's method gives the matrices of a speed that fades."""
    fade, speed, error = 1 / motion._STEADY_SECONDS, motion._SPEEDS[0], motion._ERRORS[0]
    drift, noise = np.array([[0, 1], [0, -fade]]), np.diag([0, 2 * fade * speed**2])
    mean, spread, path = np.zeros(2), np.diag([error**2, speed**2]), [[0.0, 0, 0, 4]]
    for seconds, x in steps:
        block = expm(seconds * np.block([[-drift, noise], [np.zeros((2, 2)), drift.T]]))
        move = block[2:, 2:].T
        mean, spread = move @ mean, move @ spread @ move.T + move @ block[:2, 2:]
        gain = spread[0] / (spread[0, 0] + error**2)
        mean, spread = mean + gain * (x - mean[0]), spread - np.outer(gain, spread[0])
        path.append([path[-1][0] + seconds, x, 0, 4])
    expected = [*mean, *spread[0], spread[1, 1]]
    np.testing.assert_allclose(motion.state_after(np.array(path))[0], expected, atol=1e-8)


def test_a_trail_follows_the_feet_for_two_seconds():
    tracker, trails = Tracker(RedFinder()), Trails()
    for step in range(200):
        trails.add(tracker.update(walkers((step, 1))), step / 25)
    np.testing.assert_allclose(trails.points()[1][[0, -1]], [[169, 150], [219, 150]], atol=2)
