import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from detector.core.boxes import areas, around, as_boxes, heights, intersections, iou
from detector.core.settings import SearchSettings
from detector.search.suppression import suppress

SHARES = st.floats(0.01, 1)
SETTINGS = st.builds(
    SearchSettings,
    max_iou=SHARES,
    max_cover=SHARES,
    min_part=st.floats(0, 1),
    duplicate_iou=SHARES,
    lead=st.none() | st.floats(0.1, 10),
)
PERSON, LEGS, NEIGHBOUR = [0, 0, 40, 100], [10, 50, 30, 100], [22, 0, 62, 100]


def kept(boxes, scores, final=True, **settings):
    scores = np.array(scores, float)
    return suppress(as_boxes(boxes), scores, SearchSettings(**settings), final).tolist()


@given(st.integers(0, 9999), st.integers(0, 80), SETTINGS, st.booleans())
def test_matches_comparing_every_pair(seed, count, settings, final):
    random = np.random.default_rng(seed)
    boxes = around(random.uniform(0, 200, (count, 2)), *np.exp(random.uniform(1, 5, (2, count))))
    scores = random.integers(0, 20, count).astype(float)
    smaller = np.minimum.outer(areas(boxes), areas(boxes))
    covered = intersections(boxes, boxes) > settings.max_cover * smaller
    covered &= heights(boxes) >= settings.min_part * heights(boxes)[:, None]
    beaten_by = (iou(boxes, boxes) > settings.max_iou) | covered
    if not final:
        beaten_by &= scores - scores[:, None] >= (settings.lead or np.inf)
        beaten_by |= iou(boxes, boxes) > settings.duplicate_iou
    expected = []
    for row in np.argsort(-scores, kind="stable"):
        if not beaten_by[row, expected].any():
            expected.append(row)
    assert suppress(boxes, scores, settings, final).tolist() == expected


def test_legs_give_way_to_their_person_and_a_neighbour_stays():
    assert kept([LEGS, PERSON, NEIGHBOUR], [1, 3, 2]) == [1, 2]


def test_before_the_end_only_legs_that_are_far_behind_give_way():
    assert kept([LEGS, PERSON, NEIGHBOUR], [1, 3, 0], final=False) == [1, 2]
    assert kept([LEGS, PERSON, NEIGHBOUR], [2, 3, 0], final=False) == [1, 0, 2]
    assert kept([LEGS, PERSON], [-9, 3], final=False, lead=None) == [1, 0]


def test_someone_far_off_does_not_remove_someone_near():
    near, far, upper_half = [0, 0, 160, 400], [0, 20, 32, 100], [36, 0, 124, 220]
    assert kept([far, near], [2, 1]) == [0, 1]
    assert kept([far, near], [2, 1], min_part=0) == [0]
    assert kept([upper_half, near], [2, 1]) == [0]
