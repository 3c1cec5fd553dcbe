import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import center_of_mass, find_objects, label

from detector.core.boxes import areas, as_boxes, centres, intersections, iou
from detector.core.settings import Config
from detector.model.card import Card
from detector.training.augmenting import another_view, cutting_edges, misframed
from detector.training.strides import can_stride, striding

seeds = st.integers(0, 999).map(np.random.default_rng)
PERSON = as_boxes([100, 50, 182, 250])


@given(seeds)
def test_boxes_follow_their_people_into_another_view(random):
    pixels = np.zeros((300, 500), np.uint8)
    pixels[40:200, 380:440] = 255
    card = Card(config=Config().updated(training={"tilt": 20}))
    view, boxes = another_view(pixels, as_boxes([380, 40, 440, 200]), card, random)
    np.testing.assert_allclose(centres(boxes)[0, ::-1], np.add(center_of_mass(view), 0.5), atol=0.7)


@given(seeds)
def test_a_cut_takes_off_part_of_one_side(random):
    people = PERSON.repeat(30, axis=0)
    edges = cutting_edges(people, random)
    assert (np.isfinite(edges).sum(axis=1) == 1).all()
    left = intersections(PERSON, edges)[0] / areas(PERSON)
    assert left.min() >= 0.45 and left.max() <= 0.9


@given(seeds)
def test_a_misframed_box_is_on_its_person_and_would_not_count_as_a_hit(random):
    overlaps = iou(PERSON, misframed(PERSON.repeat(30, axis=0), random))
    assert overlaps.min() > 0.2 and overlaps.max() < 0.45


@given(seeds)
def test_a_stride_parts_the_feet_and_its_box_encloses_them(random):
    pixels = np.zeros((320, 400), np.uint8)
    pixels[60:260, 180:220] = 255  # a post, as wide as two feet
    view, box = striding(pixels, as_boxes([180, 60, 220, 260]), random)
    x0, y0, x1, y1 = box[0]
    height, figure = y1 - y0, view > 127
    runs = np.bincount(label(figure[int(y1 - 0.03 * height)])[0])[1:]
    assert np.sum(runs > 0.05 * height) == 2
    assert label(figure[int(y0 + 0.4 * height)])[1] == 1
    [(rows, columns)] = find_objects(figure.astype(int))
    np.testing.assert_allclose([rows.start, rows.stop], [y0, y1], atol=1)
    np.testing.assert_allclose([columns.start, columns.stop], [x0, x1], atol=0.055 * height)


def test_only_the_slim_whose_middle_is_in_view_are_made_to_stride():
    people = as_boxes([[10, 0, 40, 100], [10, 0, 60, 100], [-90, 0, -60, 100], [10, 90, 40, 190]])
    assert can_stride(people, (200, 120)).tolist() == [True, False, False, False]
