import numpy as np

from detector.core.boxes import as_boxes
from detector.metrics.matching import FALSE, IGNORED, ImageBoxes, match


def matches(found, people, ignored=()):
    return match(*(ImageBoxes.join([as_boxes(b)]) for b in (found, people, ignored))).tolist()


def test_a_person_is_found_only_once():
    assert matches([[0, 0, 10, 10]] * 2, [[0, 0, 10, 10]]) == [0, FALSE]


def test_a_detection_takes_the_best_person_still_free():
    people = [[0, 0, 10, 10], [2, 0, 12, 10]]
    assert matches([[2, 0, 12, 10]] * 3, people) == [1, 0, FALSE]


def test_half_is_enough():
    assert matches([[0, 0, 7, 3]], [[0, 0, 7, 6]]) == [0]
    assert matches([[0, 0, 7, 2.99]], [[0, 0, 7, 6]]) == [FALSE]
    assert matches([[0, 0, 7, 6], [0, -0.1, 7, 5.9]], [], [[0, 3, 99, 99]]) == [IGNORED, FALSE]


def test_a_region_swallows_any_number_but_a_person_comes_first():
    box = [0, 0, 10, 10]
    assert matches([box] * 3, [box], [[0, 0, 99, 99]]) == [0, IGNORED, IGNORED]


def test_a_box_without_area_is_false():
    assert matches([[5, 5, 5, 5]], [[0, 0, 10, 10]], [[0, 0, 10, 10]]) == [FALSE]


def test_boxes_match_only_within_their_image():
    box, none = as_boxes([0, 0, 10, 10]), as_boxes()
    found, people = ImageBoxes.join([box, none, box]), ImageBoxes.join([none, box, box, box])
    assert np.array_equal(match(found, people, ImageBoxes.join([])), [FALSE, 1])
