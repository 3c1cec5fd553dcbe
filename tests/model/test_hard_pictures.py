"""Bad light, missing legs and tight crops, on rendered streets."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from detector import Detector
from detector.core.boxes import heights, iou
from detector.demo import render_clip
from detector.features.light import Light
from detector.features.octaves import UNIT
from detector.features.picture import Picture, brightness, tint

MODEL = Detector.load()
NOISE = np.random.default_rng(0).normal(0, 3, (360, 480, 3))
LIGHTS = {
    "dark": lambda image: image / 8,
    "noisy": lambda image: image / 6 + NOISE,
    "hazy": lambda image: image / 5 + 160,
    "uneven": lambda image: image * np.geomspace(1 / 16, 1, 480)[:, None],
}


@pytest.fixture(scope="module")
def streets():
    return [render_clip(1, seed=seed, size=(480, 360), people=3)[0] for seed in range(8)]


def lit(image, light):
    return np.rint(LIGHTS[light](image)).clip(0, 255).astype(np.uint8)


def hits(model, image, boxes):
    return int((iou(boxes, model.detect(image).xyxy).max(axis=1, initial=0) >= 0.5).sum())


@pytest.mark.parametrize("light", LIGHTS)
def test_bad_light_loses_hardly_anyone(streets, light):
    plain = sum(hits(MODEL, street.image, street.boxes) for street in streets)
    found = sum(hits(MODEL, lit(street.image, light), street.boxes) for street in streets)
    assert plain >= 22 and found >= (0.7 * plain if light == "noisy" else plain - 1)


@pytest.mark.parametrize("light", LIGHTS)
def test_rgb_and_bgr_agree_in_bad_light(streets, light):
    for street in streets:
        image = lit(street.image, light)
        rgb, bgr = (MODEL.detect(each, -np.inf) for each in (image, image[..., ::-1]))
        np.testing.assert_array_equal(rgb.xyxy, bgr.xyxy)
        np.testing.assert_array_equal(rgb.scores, bgr.scores)


def test_a_well_lit_picture_is_left_alone(streets):
    assert all(Light.of(brightness(street.image)) is None for street in streets)


@pytest.mark.parametrize("level", [0, 4, 128, 255])
@pytest.mark.parametrize("grain", [0, 0.3, 2])
def test_a_blank_scene_raises_no_alarm(level, grain):
    assert not len(MODEL.detect((level + grain * NOISE).clip(0, 255).astype(np.uint8)))


@given(st.integers(1, 70), st.integers(1, 70), st.integers(1, 255), st.booleans())
def test_the_correction_is_a_blur_and_a_gain(height, width, white, noisy):
    """Against SciPy's filter and zoom."""
    random = np.random.default_rng([height, width])
    pixels = random.integers(0, white + 1, (height, width, 3), np.uint8)
    assert np.abs(Picture(pixels, even_light=True).octaves(tint).values).max() <= 255 * UNIT
    gains, octaves = random.uniform(1, 4, (3, 5)).astype(np.float32), brightness(pixels)
    plane = octaves.octave(0)[0] / UNIT
    if noisy:
        plane = ndimage.convolve(plane, np.outer([1, 2, 1], [1, 2, 1]) / 16, mode="nearest")
    zoomed = ndimage.zoom(gains, (height / 3, width / 5), order=1, mode="nearest", grid_mode=True)
    Light(7, gains, noisy).even(octaves, signed=False)
    expected = ((plane - 7) * zoomed).clip(0, 255)
    np.testing.assert_allclose(octaves.octave(0)[0] / UNIT, expected, atol=0.25)


def test_people_whose_legs_are_below_the_picture_are_found(streets):
    found = 0
    for street in streets:
        box = street.boxes[-1:].copy()
        box[0, 3] = round(box[0, 1] + 0.65 * (box[0, 3] - box[0, 1]))
        cut = street.image[: int(box[0, 3])]
        found += hits(MODEL, cut, box)
        assert MODEL.detect(cut).xyxy[:, 3].max(initial=0) <= len(cut)
    assert found >= 4


@pytest.mark.parametrize("side", ["left", "right"])
def test_people_who_stand_partly_beside_the_picture_are_found(streets, side):
    found = 0
    for street in streets:
        x0, y0, x1, y1 = street.boxes[-1].astype(int)
        kept = (x1 - x0) * 3 // 4
        cut = street.image[:, x1 - kept :] if side == "left" else street.image[:, x0 + kept :: -1]
        found += hits(MODEL, cut, np.array([[0.0, y0, kept, y1]]))
    assert found >= 5


def test_a_whole_person_at_the_bottom_gets_one_box(streets):
    counts = []
    for street in streets:
        box = street.boxes[-1:]
        found = MODEL.detect(street.image[: int(box[0, 3]) + 1], min_height=100).xyxy
        counts.append((iou(box, found) > 0.2).sum())
    assert max(counts) == 1 and sum(counts) >= 6


def test_a_crop_that_is_narrower_than_the_usual_box_is_searched(streets):
    found = 0
    for street in streets:
        x0, y0, x1, y1 = street.boxes[-1].astype(int)
        trim = (x1 - x0) // 8
        crop = street.image[y0:y1, x0 + trim : x1 - trim]
        found += (heights(MODEL.detect(crop, -1).xyxy) > 0.85 * len(crop)).any()
    assert found >= 5
