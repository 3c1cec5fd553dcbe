import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from detector.core.boxes import areas, around, as_boxes, heights, intersections, iou
from detector.search.suppression import suppress


@given(st.integers(0, 9999), st.integers(0, 80), *[st.floats(0.01, 1)] * 2, st.floats(0, 1))
def test_matches_comparing_every_pair(seed, count, max_iou, max_cover, min_part):
    random = np.random.default_rng(seed)
    boxes = around(random.uniform(0, 200, (count, 2)), *np.exp(random.uniform(1, 5, (2, count))))
    scores = random.integers(0, 20, count).astype(float)
    smaller = np.minimum.outer(areas(boxes), areas(boxes))
    covered = intersections(boxes, boxes) > max_cover * smaller
    covered &= heights(boxes) >= min_part * heights(boxes)[:, None]
    beaten_by = (iou(boxes, boxes) > max_iou) | covered
    kept = []
    for row in np.argsort(-scores, kind="stable"):
        if not beaten_by[row, kept].any():
            kept.append(row)
    assert suppress(boxes, scores, max_iou, max_cover, min_part).tolist() == kept


def test_legs_give_way_to_their_person_and_a_neighbour_stays():
    person, legs, neighbour = [0, 0, 40, 100], [10, 50, 30, 100], [22, 0, 62, 100]
    boxes = as_boxes([legs, person, neighbour])
    assert suppress(boxes, np.array([1.0, 3, 2]), 0.4, 0.8).tolist() == [1, 2]


def test_someone_far_off_does_not_remove_someone_near():
    near, far, upper_half = [0, 0, 160, 400], [0, 20, 32, 100], [36, 0, 124, 220]
    scores = np.array([2.0, 1])
    assert suppress(as_boxes([far, near]), scores, 0.5, 0.8, 0.5).tolist() == [0, 1]
    assert suppress(as_boxes([far, near]), scores, 0.5, 0.8, 0).tolist() == [0]
    assert suppress(as_boxes([upper_half, near]), scores, 0.5, 0.8, 0.5).tolist() == [0]
