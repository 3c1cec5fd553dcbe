"""Counting on paths that are made by hand. People are 100 px tall, and seen ten times a second."""

import pickle
import statistics
import time
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector import Detections, DetectorError
from detector.counting import Counts, Event, Scene
from detector.counting.clerk import Brief, Clerk
from detector.media.frames import Frame
from detector.results import Result

DOOR = {"door": (300, 100, 300, 400)}
ROOM = {"room": (200, 100, 400, 100, 400, 400, 200, 400)}
BLACK = np.zeros((480, 640, 3), np.uint8)


def walk(*corners, step=5):
    """Feet, from corner to corner. A number is an x, at y = 300."""
    points = np.array([each if isinstance(each, tuple) else (each, 300) for each in corners], float)
    legs = [np.linspace(a, b, int(abs(b - a).max() / step), False) for a, b in pairwise(points)]
    return [*map(tuple, np.concatenate(legs)), tuple(points[-1])]


def feed(clerk, number, places, clock=None):
    boxes = np.array([(x - 20, y - 100, x + 20, y) for x, y in places.values()]).reshape(-1, 4)
    found = Detections(boxes, np.ones(len(boxes)), ids=np.array(list(places), int))
    frame = Frame(BLACK, number, number / 10, clock and clock + number / 10)
    clerk.glance(frame)
    clerk.see(frame, Result("a", number, frame.time, 640, 480, found, frame.clock))


def clerk_for(scene, file, every=None, live=False):
    footage = SimpleNamespace(name="a", live=live, rate=10)
    return Clerk(Brief(scene, every, 1, illustrated=True), footage, file)


def counted(*paths, lines=DOOR, zones=ROOM, every=None, clock=None, outage=()):
    """A path has None where its person is not seen."""
    records = []
    clerk = clerk_for(Scene(lines, zones), records.append, every, live=bool(clock))
    for n in range(max(map(len, paths))):
        if n not in outage:
            seen = {id: path[n] for id, path in enumerate(paths, 1) if n < len(path) and path[n]}
            feed(clerk, n, seen, clock)
    clerk.close()
    return SimpleNamespace(
        total=records[-1].counts,
        bars=records[-1].timeline.bars,
        rows=[record for record in records if isinstance(record, Counts)],
        events=[record for record in records if isinstance(record, Event)],
    )


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        pytest.param(walk(100, 500), (1, 0), id="left to right"),
        pytest.param(walk(500, 100), (0, 1), id="right to left"),
        pytest.param(walk(100, 400, 100), (1, 1), id="there and back"),
        pytest.param(walk(100, 310, 100), (0, 0), id="a U-turn on it"),
        pytest.param(walk(100, *[312, 288] * 9, 500), (1, 0), id="hovering, then on"),
        pytest.param(walk(*[305, 295] * 9), (0, 0), id="only ever hovering"),
        pytest.param(walk((100, 450), (500, 450)), (0, 0), id="past its end"),
        pytest.param(
            walk(100, 500, (500, 450), (100, 450), 100, 500), (2, 0), id="round and round"
        ),
        pytest.param(walk(100, 305, (305, 450), (100, 450)), (0, 0), id="off its end, and back"),
        pytest.param([*walk(100, 250), *[None] * 90, *walk(350, 400)], (1, 0), id="hidden"),
        pytest.param(walk(100, 305), (1, 0), id="lost just past it"),
        pytest.param(walk(295, 500), (1, 0), id="found just before it"),
    ],
)
def test_crossings(path, expected):
    ways = counted(path, lines=DOOR | {"swapped": (300, 400, 300, 100)}).total.lines
    assert (ways["door"]["in"], ways["door"]["out"]) == expected
    assert (ways["swapped"]["out"], ways["swapped"]["in"]) == expected


def test_feet_on_the_bottom_edge_cross_a_line_to_the_last_row():
    lines = {"up": (300, 0, 300, 479), "level": (0, 300, 640, 300)}
    total = counted(walk((100, 480), (500, 480), (500, 200)), lines=lines).total
    assert total.lines == {"up": {"in": 1, "out": 0}, "level": {"in": 1, "out": 0}}


@given(st.lists(st.sampled_from([50, 150, 450, 550]), min_size=2, max_size=9), st.integers(0, 99))
def test_jitter_changes_no_count(corners, seed):
    path = np.array(walk(*corners, step=9))
    path += np.random.default_rng(seed).uniform(-7, 7, path.shape)
    total = counted(list(map(tuple, path))).total
    ins, outs = (sum(a < 300 < b for a, b in pairwise(c)) for c in (corners, corners[::-1]))
    assert total.lines["door"] == {"in": ins, "out": outs}
    assert total.zones["room"]["visits"] == ins + outs


def test_a_zone_worked_by_hand():
    """Stays of 4 s, 2 s and 8 s in 20 s. The first two overlap."""
    late = [None] * 100 + [(300, 300)] * 80 + [None] * 20
    total = counted(walk(102, 502), walk(2, 602, step=10), late).total
    assert (total.people, total.seconds) == (3, pytest.approx(20))
    assert total.zones == {"room": {"visits": 3, "median_stay": 4, "peak": 2, "mean_inside": 0.7}}


@given(st.lists(st.integers(1, 60), min_size=1, max_size=6))
def test_the_median_is_the_usual_one(frames):
    total = counted(*([(300, 300)] * n for n in frames)).total
    assert total.zones["room"]["median_stay"] == pytest.approx(statistics.median(frames) / 10)


@pytest.mark.parametrize(
    ("path", "stays"),
    [
        pytest.param([(300, 300)] * 10 + [None] * 100 + [(310, 300)] * 10, [12], id="hidden in it"),
        pytest.param([(300, 300)] * 10 + [None] * 200, [1], id="lost in it"),
        pytest.param([(195, 300), (205, 300)] * 30, [3], id="on the edge"),
        pytest.param(walk(102, 207, 102), [], id="grazing it"),
        pytest.param(walk(102, 252, 102, 252), [2.1, 1.1], id="twice"),
    ],
)
def test_stays(path, stays):
    assert [event.stay for event in counted(path).events if event.event == "exit"] == stays


def test_a_narrow_zone_can_be_visited():
    zones = {"mat": (295, 100, 311, 100, 311, 400, 295, 400)}
    assert counted(walk(102, 502), zones=zones).total.zones["mat"]["visits"] == 1


def test_events_come_in_order_and_a_leaver_is_dated_when_last_seen():
    events = counted(walk(100, 500) + [None] * 300).events
    expected = [("appear", 0), ("enter", 2.3), ("cross", 4.4), ("exit", 6.3), ("leave", 8)]
    assert [(event.event, event.time) for event in events] == expected


def test_rows_and_bars_add_up_to_the_totals():
    result = counted(*([None] * 170 * n + walk(100, 500) for n in range(20)), every=60)
    spans = [row.span() for row in result.rows]
    assert spans == [(60 * n, 60 * n + 60) for n in range(5)] + [(300, 331.1)]
    assert len(result.bars) == 23
    for parts in (result.rows, result.bars):
        assert Counts.total("a", parts).to_json() == result.total.to_json()


def test_live_rows_follow_the_clock_and_an_outage_is_not_watched():
    noon = time.mktime((2027, 1, 2, 12, 0, 0, 0, 0, -1))
    rows = counted([None] * 2400, clock=noon + 45, outage=range(450, 1650)).rows
    assert [row.span()[0][11:19] for row in rows] == [
        "12:00:45",
        "12:01:00",
        "12:03:00",
        "12:04:00",
    ]
    assert [row.seconds for row in rows] == pytest.approx([15, 30, 30, 45])


@pytest.mark.parametrize("comes_back", [False, True])
def test_an_interval_that_ends_in_an_outage_is_filed_once(monkeypatch, comes_back):
    records, noon = [], time.mktime((2027, 1, 2, 12, 0, 0, 0, 0, -1))
    clerk = clerk_for(Scene(DOOR), records.append, live=True)
    for number, place in enumerate(walk(100, 500)):
        feed(clerk, number, {1: place}, noon)
    for seconds, filed in ((59, []), (63, [1]), (200, [1])):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: noon + seconds)
        clerk.wait()
        assert [row.lines["door"]["in"] for row in records if isinstance(row, Counts)] == filed
    late = Frame(BLACK, 81, 8.1, noon + 8.1)
    if comes_back:
        clerk.glance(Frame(BLACK, 82, 250, noon + 250))
    nobody = Detections(np.empty((0, 4)), np.empty(0), ids=np.empty(0, int))
    clerk.see(late, Result("a", 81, late.time, 640, 480, nobody, late.clock))
    clerk.close()
    rows = [row for row in records if isinstance(row, Counts)]
    assert [row.start - noon for row in rows] == [0, 250 if comes_back else 60]
    assert sum(row.seconds for row in rows) == pytest.approx(records[-1].counts.seconds)


def test_a_pause_in_a_recording_is_neither_watched_nor_a_stay():
    result = counted([None] * 6010 + [(300, 300)] * 20, every=60, outage=range(10, 6010))
    assert [row.seconds for row in result.rows] == pytest.approx([1, 2])
    assert result.total.zones["room"]["median_stay"] == 2


def test_memory_does_not_grow_with_the_people_who_have_gone():
    clerk, sizes = clerk_for(Scene(DOOR, ROOM), id), []
    for n in range(9000):
        feed(clerk, n, {n // 5 + 1: (100 + 100 * (n % 5), 300)})
        if n in (2999, 8999):
            sizes.append(len(pickle.dumps(clerk)))
    assert sizes[1] < sizes[0] + 1000


def test_a_picture_that_changes_size_ends_the_count():
    feed(clerk := clerk_for(Scene(DOOR), id), 0, {})
    with pytest.raises(DetectorError, match="from 640x480 to 640x400"):
        clerk.glance(Frame(BLACK[:400], 1, 0.1))
