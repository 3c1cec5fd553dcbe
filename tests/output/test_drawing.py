import numpy as np
import pytest

from detector.core.boxes import as_boxes
from detector.core.detections import Detections
from detector.output.drawing import draw


def person(box, **columns):
    return Detections(as_boxes(box), np.ones(1), np.array([0.87]), **columns)


@pytest.mark.parametrize("scale", [1, 3, 8])
def test_marks_keep_their_size_relative_to_the_picture(scale):
    image = np.zeros((480 * scale, 640 * scale), np.uint8)
    marked = draw(image, person(np.array([100, 100, 180, 300]) * scale)).any(axis=2)
    assert not image.any() and not marked[200 * scale, 140 * scale]
    assert marked[200 * scale, 100 * scale] and marked[300 * scale - 1, 140 * scale]
    assert 1.5 <= marked[200 * scale].sum() / 2 / scale <= 3.5
    assert 12 <= 100 - marked.any(axis=1).argmax() / scale <= 24


def test_a_label_stays_inside_the_picture():
    image = np.full((200, 200, 3), 128, np.uint8)
    ink = [
        (draw(image, person(box)).max(axis=2) < 60).sum()
        for box in ([50, 50, 90, 150], [-20, -10, 20, 90], [190, 0, 230, 100])
    ]
    assert ink[0] > 20 and len(set(ink)) == 1


def test_a_trail_has_its_box_colour():
    found = person([100, 50, 140, 150], ids=np.array([3]))
    marked = draw(np.zeros((200, 200, 3), np.uint8), found, {3: np.array([[20.0, 180], [90, 180]])})
    assert marked[180, 50].any() and (marked[180, 50] == marked[100, 100]).all()
