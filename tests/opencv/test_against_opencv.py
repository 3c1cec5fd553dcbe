"""The stand-in beside OpenCV 4's own class."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.opencv import HOGDescriptor

SMALL = ((48, 96), (16, 16), (8, 8), (8, 8), 9)
# L2HysThreshold stays at 0.2, since OpenCV keeps the first one that a process uses.
LAYOUTS = [
    (),
    SMALL,
    ((20, 20), (10, 10), (5, 5), (10, 10), 9, 1, -1, 0, 0.2, True, 64, True),
    ((36, 42), (12, 18), (8, 6), (4, 6), 7, 1, 2.5, 0, 0.2, False, 3),
]


def attributes(original):
    public = [name for name in dir(original) if name[0] != "_" and name != "svmDetector"]
    return [name for name in public if not callable(getattr(original, name))]


def both(original, layout, weights=None):
    pair = original(*layout), HOGDescriptor(*layout)
    if weights is None:
        weights = np.random.default_rng(0).normal(0, 0.05, pair[0].getDescriptorSize() + 1)
    for hog in pair:
        hog.setSVMDetector(weights)
    return pair


def safe(padding, hog):
    """OpenCV fails to align padding to a stride that is no power of two."""
    return padding if hog.blockStride == (8, 8) else (0, 0)


def assert_same(theirs, ours):
    """Apart from the order, which in OpenCV depends on its threads."""
    assert [type(part) for part in ours] == [type(part) for part in theirs]
    if len(theirs[0]):
        assert [(a.shape, a.dtype) for a in ours] == [(a.shape, a.dtype) for a in theirs]
        one, other = (np.lexsort((scores, *places.T)) for places, scores in (theirs, ours))
        np.testing.assert_array_equal(ours[0][other], theirs[0][one])
        np.testing.assert_allclose(ours[1][other], theirs[1][one], atol=0.02)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_attributes(original, layout):
    theirs, ours = both(original, layout)
    for name in attributes(original):
        assert getattr(ours, name) == getattr(theirs, name)
    assert ours.getDescriptorSize() == theirs.getDescriptorSize()
    assert ours.getWinSigma() == theirs.getWinSigma()
    np.testing.assert_array_equal(ours.svmDetector, theirs.svmDetector, strict=True)
    assert {name for name in dir(theirs) if name[0] != "_"} <= set(dir(ours))


@given(
    layout=st.sampled_from(LAYOUTS),
    stride=st.none() | st.tuples(st.integers(3, 40), st.integers(3, 40)),
    padding=st.tuples(st.integers(-2, 30), st.integers(-2, 30)),
)
def test_compute_and_detect_at_any_stride_and_padding(original, photo, layout, stride, padding):
    theirs, ours = both(original, layout)
    grey, padding = photo[:141, :83, 1].copy(), safe(padding, ours)
    expected = theirs.compute(grey, stride, padding)
    np.testing.assert_allclose(
        ours.compute(grey, stride, padding), expected, atol=0.01, strict=True
    )
    assert_same(*(hog.detect(grey, -99, stride, padding) for hog in (theirs, ours)))


def test_colours_tie_where_they_do_in_opencv(original, photo):
    np.testing.assert_allclose(HOGDescriptor().compute(photo), original().compute(photo), atol=1e-3)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_chosen_locations(original, photo, layout):
    theirs, ours = both(original, layout)
    points = [(3, 5), (-4, 0), (-20, 0), (600, 5), (152, 72), (153, 72)]
    grey, padding = photo[..., 1].copy(), safe((3, 3), ours)
    expected = theirs.compute(grey, None, padding, points)
    np.testing.assert_allclose(ours.compute(grey, None, padding, points), expected, atol=0.01)
    assert_same(*(hog.detect(grey, -99, None, padding, points) for hog in (theirs, ours)))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "options",
    [
        {"groupThreshold": 0},
        {"groupThreshold": 0.9, "scale": 1.0},
        {"groupThreshold": 1, "scale": 1.3, "padding": (32, 32)},
        {"winStride": (4, 4), "padding": (8, 8)},
        {"groupThreshold": 1e6},
    ],
)
def test_detect_multi_scale(original, photo, layout, options):
    theirs, ours = both(original, layout)
    options = options | {"padding": safe(options.get("padding"), ours)}
    grey = photo[..., 1].copy()
    ungrouped = theirs.detectMultiScale(grey, -99, **options | {"groupThreshold": 0})[1]
    # In a wide gap between high scores, so that rounding moves no window across it.
    best = np.sort(ungrouped)[-120:-20]
    widest = np.diff(best).argmax()
    threshold = best[widest : widest + 2].mean()
    assert_same(*(hog.detectMultiScale(grey, threshold, **options) for hog in (theirs, ours)))


@pytest.mark.parametrize("layout", [(), SMALL])
def test_real_images(original, public_data, layout):
    weights = original.getDaimlerPeopleDetector() if layout else original.getDefaultPeopleDetector()
    theirs, ours = both(original, layout, weights)
    boxes = []
    for path in sorted((public_data / "PennFudanPed" / "PNGImages").iterdir())[:6]:
        image = cv2.imread(str(path))
        assert abs(ours.compute(image, (48, 96)) - theirs.compute(image, (48, 96))).max() < 0.01
        for hog in (theirs, ours):
            boxes.append({(path, *box) for box in hog.detectMultiScale(image)[0]})
    expected, found = set().union(*boxes[::2]), set().union(*boxes[1::2])
    assert len(expected & found) >= 0.95 * len(expected | found) > 0


@pytest.mark.parametrize("suffix", [".xml", ".yml", ".json"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_reads_the_others_files(original, tmp_path, layout, suffix):
    path = str(tmp_path / f"1 hog{suffix}")
    for writer, reader in zip(both(original, layout), (HOGDescriptor, original), strict=True):
        writer.save(path)
        read = reader(path)
        for name in set(attributes(original)) - {"winSigma"}:
            assert getattr(read, name) == getattr(writer, name)
        assert read.winSigma == writer.getWinSigma()
        np.testing.assert_array_equal(read.svmDetector, writer.svmDetector)
