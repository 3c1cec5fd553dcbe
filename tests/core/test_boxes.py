import numpy as np

from detector import Detections
from detector.core.boxes import as_boxes, iou, with_aspect


def test_overlap_worked_by_hand():
    others = as_boxes([[5, 0, 15, 10], [10, 0, 20, 10], [3, 3, 3, 3]])
    np.testing.assert_allclose(iou(as_boxes([0, 0, 10, 10]), others), [[1 / 3, 0, 0]])


def test_the_standard_width_keeps_the_centre():
    np.testing.assert_allclose(with_aspect(as_boxes([0, 0, 100, 100])), [[29.5, 0, 70.5, 100]])


def test_detections_take_masks_slices_and_numbers():
    found = Detections(as_boxes(range(12)), np.array([3.0, 2, 1]), np.array([0.9, 0.8, 0.7]))
    assert found[found.scores < 3].probabilities.tolist() == [0.8, 0.7]
    assert found[:1].xyxy.tolist() == [[0, 1, 2, 3]]
    assert [len(one) for one in found] == [1, 1, 1]
    assert found[-1].scores.tolist() == [1]
