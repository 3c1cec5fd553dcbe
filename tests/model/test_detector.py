import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from detector import Detector, DetectorError, evaluate, load_dataset
from detector.core.boxes import heights, iou, with_aspect
from detector.demo import render_clip


@pytest.fixture(scope="module", params=["default", "fast"])
def model(request):
    return Detector.load(request.param)


@pytest.fixture(scope="module")
def frame():
    return render_clip(1, people=3, seed=1)[0]


def assert_same(first, second):
    assert len(first) > 0
    np.testing.assert_array_equal(first.xyxy, second.xyxy)
    np.testing.assert_array_equal(first.scores, second.scores)


def overlaps(found, people):
    return iou(with_aspect(people), with_aspect(found.xyxy)).max(axis=1, initial=0)


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_finds_the_people_best_first(model, frame, mode):
    found = model.detect(Image.fromarray(frame.image).convert(mode))
    assert len(found) == len(frame.boxes)
    assert overlaps(found, frame.boxes).min() > 0.6
    assert np.all(np.diff(found.scores) <= 0)
    assert np.all(np.diff(found.probabilities) <= 0)
    assert 0.5 <= found.probabilities.min() <= found.probabilities.max() <= 1


def test_rgb_and_bgr_agree_exactly(model, frame):
    assert_same(model.detect(frame.image, -9), model.detect(frame.image[..., ::-1], -9))


def test_threads_change_nothing(model, frame):
    large = np.tile(frame.image, (2, 2, 1))
    assert_same(model.detect(large, -9, threads=1), model.detect(large, -9, threads=3))


def test_a_model_can_be_shared_and_pickled_but_not_changed(model, frame):
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(model.detect, [frame.image] * 8):
            assert_same(found, pickle.loads(pickle.dumps(model)).detect(frame.image))
    with pytest.raises(AttributeError):
        model.threshold = 1
    with pytest.raises(ValueError, match="read-only"):
        model.stages[0].weights[0] = 0
    assert frame.image.flags.writeable


def test_lowering_the_threshold_only_adds_boxes(model):
    image = render_clip(1, people=8, seed=5)[0].image
    everything = model.detect(image, -math.inf)
    for threshold in everything.scores:
        assert_same(model.detect(image, threshold), everything[everything.scores >= threshold])


def test_a_person_who_fills_the_image_is_found(model, frame):
    x0, y0, x1, y1 = frame.boxes[-1].round().astype(int)
    found = model.detect(frame.image[y0:y1, x0 - 5 : x1 + 60], threshold=-0.5)
    assert overlaps(found, np.array([[5.0, 0, x1 - x0 + 5, y1 - y0]]))[0] > 0.6
    assert found.xyxy.min() >= 0


def test_people_side_by_side_get_a_box_each(model, frame):
    x0, y0, x1, y1 = frame.boxes[-1].round().astype(int)
    half = round(0.19 * (y1 - y0))
    strip = frame.image[:, (x0 + x1) // 2 - half : (x0 + x1) // 2 + half]
    people = np.array([[2.0 * half * k, y0, 2 * half * (k + 1), y1] for k in range(3)])
    assert overlaps(model.detect(np.hstack([strip] * 3), -0.3), people).min() > 0.5


@pytest.mark.parametrize(("height", "min_height"), [(58, None), (42, 40)])
def test_small_people_are_found(model, frame, height, min_height):
    scale = height / heights(frame.boxes)[-1]
    small = Image.fromarray(frame.image).resize((round(640 * scale), round(480 * scale)))
    found = model.detect(small, threshold=-0.5, min_height=min_height)
    assert overlaps(found, frame.boxes[-1:] * scale)[0] > 0.5


def test_heights_bound_the_search(model, frame):
    x0, y0, x1, y1 = frame.boxes[-1].round().astype(int)
    large = frame.image[y0 - 30 : y1 + 30, x0 - 50 : x1 + 50]
    small = large[::2, ::2]
    image = np.hstack([large, np.pad(small, ((0, len(large) - len(small)), (0, 0), (0, 0)))])

    def on_the_right(**bounds):
        return sorted(model.detect(image, **bounds).xyxy[:, 0] > large.shape[1])

    assert on_the_right() == [False, True]
    assert on_the_right(max_height=0.6 * (y1 - y0)) == [True]
    assert on_the_right(min_height=0.85 * (y1 - y0)) == [False]


@pytest.mark.parametrize("shape", [(1, 1), (20, 5000, 3), (5000, 20, 3), (3, 2, 3), (300, 100)])
def test_small_or_blank_images_give_an_empty_result(model, shape):
    found = model.detect(np.full(shape, 90, np.uint8))
    assert (found.xyxy.shape, found.scores.shape, len(found)) == ((0, 4), (0,), 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_height": 39}, "40 px or more"),
        ({"min_height": math.nan}, "40 px or more"),
        ({"max_height": 10}, "40 px or more"),
        ({"min_height": 100, "max_height": 90}, "below the minimum"),
        ({"threshold": math.nan}, "NaN"),
        ({"threads": 0}, "1 or more"),
    ],
)
def test_impossible_options_are_named(model, frame, options, message):
    with pytest.raises(DetectorError, match=message):
        model.detect(frame.image, **options)


def test_a_search_that_would_enlarge_the_image_too_far_is_refused():
    with pytest.raises(DetectorError, match="raise the minimum height"):
        Detector.load("classic").detect(np.zeros((20_000, 20_000), np.uint8), min_height=40)


def test_the_default_model_on_real_photographs(public_data):
    result = evaluate(Detector.load(), load_dataset(public_data / "PennFudanPed"))
    assert result.log_average_miss_rate <= 0.20
    assert min(result.precision, result.recall) > 0.85
