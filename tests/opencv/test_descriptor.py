import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from detector import Detector, DetectorError
from detector.opencv import HOGDescriptor
from detector.opencv.grouping import group
from detector.opencv.levels import Level

SMALL = ((48, 96), (16, 16), (8, 8), (8, 8), 9)


def test_the_usual_snippet_finds_people(people, public_data):
    image = cv2.imread(str(public_data / "PennFudanPed/PNGImages/FudanPed00001.png"))
    boxes, scores = people.detectMultiScale(image, winStride=(4, 4), padding=(8, 8), scale=1.05)
    assert (boxes.dtype, scores.dtype, boxes.shape) == (np.int32, np.float64, (len(scores), 4))
    x, y, width, height = boxes[scores.argmax()]
    labelled = [(231, 306), (477, 328)]
    assert any(x < across < x + width and y < down < y + height for across, down in labelled)


def test_constructors():
    assert (HOGDescriptor().gammaCorrection, HOGDescriptor().getDescriptorSize()) == (True, 3780)
    small = HOGDescriptor(*SMALL)
    assert (small.gammaCorrection, small.getDescriptorSize()) == (False, 1980)
    named = HOGDescriptor(np.array([48, 96]), *SMALL[1:4], _nbins=np.int32(6), _gammaCorrection=1)
    assert (named.winSize, named.nbins, named.gammaCorrection) == ((48, 96), 6, True)
    with pytest.raises(AttributeError):
        small.nbins = 3


def test_blocks_and_cells_run_down_before_across():
    image = np.zeros((24, 24), np.uint8)
    image[21, 2] = 255
    hog = HOGDescriptor((24, 24), *SMALL[1:])
    blocks = hog.compute(image).reshape(4, 4, 9).sum(axis=2)
    assert np.argwhere(blocks).tolist() == [[1, 1]]


@pytest.mark.parametrize("stride", [(8, 8), (4, 4), (6, 16), (5, 7)])
def test_scores_are_the_descriptors_times_the_weights(people, photo, stride):
    image, weights = photo[:150, :100], people.svmDetector
    corners, scores = people.detect(image, -np.inf, stride, (9, 3))
    descriptors = people.compute(image, stride, (9, 3)).reshape(len(scores), -1)
    np.testing.assert_allclose(scores, descriptors @ weights[:-1] + weights[-1], atol=1e-4)
    chosen = people.detect(image, -np.inf, stride, (9, 3), corners[::7])
    np.testing.assert_allclose(chosen[1], scores[::7], atol=1e-4)


def test_weights_without_a_bias_get_none(people, photo):
    scores, bias = people.detect(photo, -99)[1], people.svmDetector[-1]
    people.setSVMDetector(people.svmDetector[:-1, None])
    np.testing.assert_allclose(people.detect(photo, -99)[1], scores - bias, atol=1e-4)


@given(st.integers(1, 216), st.integers(1, 200), st.integers(-40, 40), st.integers(-40, 40))
def test_a_level_is_what_opencv_resizes_and_mirrors(photo, width, height, x, y):
    image = Level.of(photo, gamma=False)
    patch = Level(image.quads, 3, False, (width, height)).patch(x, y, 50, 30)[0]
    resized = cv2.resize(photo, (width, height), interpolation=cv2.INTER_LINEAR_EXACT)
    padded = cv2.copyMakeBorder(resized, 41, 99, 41, 99, cv2.BORDER_REFLECT_101)
    np.testing.assert_array_equal(patch.transpose(1, 2, 0), padded[y + 40 :, x + 40 :][:32, :52])


def test_grouping_by_hand():
    chain = [[0, 0, 100, 200], [25, 0, 100, 200], [50, 3, 100, 200]]
    inside, alone = [[60, 50, 20, 40], [61, 50, 20, 40]], [[500, 0, 64, 128]]
    rectangles, scores = group(np.array(inside + chain + alone), np.array([9, 9, 1, 3, 2, 9.0]), 1)
    assert (rectangles.tolist(), scores.tolist()) == ([[25, 1, 100, 200]], [3])


@given(st.integers(0, 1000))
def test_grouping_finds_every_chain(seed):
    corners = np.random.default_rng(seed).integers(-150, 150, (150, 2))
    near = abs(corners[:, None] - corners).max(axis=2) <= 0.2 * (64 + 128) / 2
    count, labels = connected_components(near)
    rectangles = np.hstack([corners, np.full_like(corners, (64, 128))])
    found, best = group(rectangles, labels.astype(float), 0)
    assert 1 < len(found) <= count
    for rectangle, label in zip(found, best, strict=True):
        np.testing.assert_array_equal(rectangle, np.rint(rectangles[labels == label].mean(axis=0)))


def test_threads_and_pickling_change_nothing(people, photo):
    image, usual = np.tile(photo, (2, 3, 1)), cv2.getNumThreads()
    try:
        cv2.setNumThreads(1)
        expected = people.detectMultiScale(image, -2)
        cv2.setNumThreads(2)
        found = pickle.loads(pickle.dumps(people)).detectMultiScale(cv2.UMat(image), -2)
    finally:
        cv2.setNumThreads(usual)
    assert len(expected[0])
    np.testing.assert_equal(found, expected)


@pytest.mark.parametrize("shape", [(100, 300, 3), (300, 50), (1, 1)])
def test_an_image_smaller_than_the_window_gives_nothing(people, shape):
    image = np.zeros(shape, np.uint8)
    assert people.detectMultiScale(image, -99) == people.detect(image, -99) == ((), ())
    assert people.compute(image) == ()
    assert len(people.detect(image, -99, padding=(32, 64))[0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda hog, image: HOGDescriptor().detectMultiScale(image), "setSVMDetector"),
        (lambda hog, image: hog.setSVMDetector(np.full(3781, np.nan)), "finite"),
        (lambda hog, image: hog.setSVMDetector(np.full(3781, 1e39)), "too large"),
        (lambda hog, image: hog.setSVMDetector(np.ones(1981)), "1981 values.* needs 3780"),
        (lambda hog, image: hog.detectMultiScale(None), "not None"),
        (lambda hog, image: hog.detectMultiScale(image, np.nan), "hitThreshold"),
        (lambda hog, image: hog.detectMultiScale(image, winStride=(0, 8)), "winStride"),
        (lambda hog, image: hog.detectMultiScale(image, winStride=8), "winStride"),
        (lambda hog, image: hog.detectMultiScale(image, padding=(10**6, 10**6)), "limit"),
        (lambda hog, image: hog.detectMultiScale(image, useMeanshiftGrouping=1), "useMeanshift"),
        (lambda hog, image: hog.compute(image, locations=[(1, 2, 3)]), "locations"),
        (lambda hog, image: hog.computeGradient(image, None, None), "computeGradient"),
        (lambda hog, image: hog.getDaimlerPeopleDetector(), "getDaimlerPeopleDetector"),
        (lambda hog, image: HOGDescriptor((50, 96), *SMALL[1:]), "winSize must be"),
        (lambda hog, image: HOGDescriptor(*SMALL[:4]), "nbins"),
        (lambda hog, image: HOGDescriptor((48, 96)), "blockSize"),
        (lambda hog, image: HOGDescriptor(*SMALL, _nbins=9), "once"),
        (lambda hog, image: HOGDescriptor(*SMALL, _histogramNormType=1), "histogramNormType"),
    ],
)
def test_faults_are_named(people, photo, call, message):
    with pytest.raises(DetectorError, match=message):
        call(people, photo)
    assert len(people.svmDetector) == 3781


def test_the_default_weights_are_the_classic_models_made_more_lenient():
    model = Detector.load("classic")
    *weights, bias = HOGDescriptor.getDefaultPeopleDetector()
    np.testing.assert_array_equal(weights, model.stages[0].template.T.ravel())
    assert bias == pytest.approx(model.stages[0].biases[0] + 0.6)
