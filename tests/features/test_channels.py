import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from detector.core.settings import CellSettings
from detector.features import Picture, features_for
from detector.features.colour import colour
from detector.features.gradients import gradients
from detector.features.histograms import FULL_VOTE, histograms
from detector.features.hog import hog, hog_channels
from detector.features.texture import texture
from tests.features import slow

seeds = st.integers(0, 2**32 - 1)
cells = st.sampled_from([2, 3, 4, 6, 8])
EVERYTHING = CellSettings(texture="fine", colour=True, colour_edges=True)


def patch(seed, cell, rows=3, columns=2):
    noise = np.random.default_rng(seed).uniform(0, 255, (rows * cell + 2, columns * cell + 2))
    return gaussian_filter(noise, 1).astype(np.float32)


def filled(function, patches, cell, count, *arguments):
    shape = [(side - 2) // cell for side in patches.shape[2:]]
    out = np.empty((len(patches), count, *shape), np.float32)
    function(patches, cell, *arguments[:1], out, 0, *arguments[1:])
    return out


@given(seeds)
def test_gradients_are_those_of_the_strongest_plane(seed):
    planes = np.random.default_rng(seed).uniform(0, 255, (1, 3, 9, 12)).astype(np.float32)
    magnitudes, angles = gradients(planes)
    each = (planes[0, :, 1:-1, 2:] - planes[0, :, 1:-1, :-2]) + 1j * (
        planes[0, :, 2:, 1:-1] - planes[0, :, :-2, 1:-1]
    )
    expected = np.take_along_axis(each, abs(each).argmax(axis=0)[None], 0)
    found = (magnitudes * np.exp(2j * np.pi * angles))[:, 1:-1, 1:-1]
    np.testing.assert_allclose(found, expected, rtol=4e-4)


@given(seeds, cells, st.integers(2, 9))
def test_hog_matches_its_slow_twin(seed, cell, bins):
    pixels, count = patch(seed, cell), hog_channels(bins)
    found = filled(hog, pixels[None, None], cell, count, bins, count)[0]
    np.testing.assert_allclose(found, slow.hog(pixels, cell, bins), atol=0.015)


@given(seeds, cells, st.booleans())
def test_texture_matches_its_slow_twin(seed, cell, fine):
    pixels, count = patch(seed, cell), 59 if fine else 10
    found = filled(texture, pixels[None, None], cell, count, count)[0]
    np.testing.assert_allclose(found**2, slow.texture(pixels, cell, fine) ** 2, atol=0.008)


@given(seeds)
def test_colour_matches_its_slow_twin(seed):
    planes = np.random.default_rng(seed).uniform(-60, 60, (3, 6, 5)).astype(np.float32)
    out = np.empty((1, 11, 4, 3), np.float32)
    colour(planes[None, :1], planes[None, 1:], out, 0)
    np.testing.assert_allclose(out[0], slow.colour(*planes), atol=1e-5)


@pytest.mark.parametrize("cell", range(1, 17))
def test_no_counter_overflows_when_every_vote_is_full(cell):
    bins = np.zeros((1, 4 * cell + 2, 4 * cell + 2), np.uint8)
    found = histograms(bins, np.full((2, bins.size), FULL_VOTE, np.uint8), 3, cell)
    np.testing.assert_allclose(found[0, :, 1, 2], [FULL_VOTE, FULL_VOTE, 0], rtol=1e-6)


def test_a_vertical_edge_votes_in_the_first_bin_alone():
    pixels = np.zeros((1, 1, 26, 26), np.float32)
    pixels[..., 13:] = 100
    centre = filled(hog, pixels, 8, 27, 9, 27)[0, :, 1, 1]
    np.testing.assert_allclose(centre, 0.4 * np.isin(range(27), [0, 9]), atol=1e-6)


@given(seeds)
def test_mirroring_mirrors_the_cells_and_the_bins(seed):
    pixels = patch(seed, 8)
    plain, mirrored = filled(hog, np.array([[pixels], [pixels[:, ::-1]]]), 8, 27, 9, 27)
    bins = [*(-np.arange(9) % 9), *(9 + (9 - np.arange(18)) % 18)]
    np.testing.assert_allclose(mirrored, plain[bins, :, ::-1], atol=2e-3)


@given(seeds)
def test_rgb_and_bgr_give_identical_features(seed):
    random = np.random.default_rng(seed)
    rgb = random.integers(0, 256, (*random.integers(1, 150, 2), 3), np.uint8)
    regions = np.array([[3.3, -5, 70, 120], [0, 0, 20, 40]])
    first, second = (
        features_for(EVERYTHING).extract(Picture(image), regions, 6, 3)
        for image in (rgb, rgb[..., ::-1].copy())
    )
    assert np.isfinite(first).all()
    np.testing.assert_array_equal(first, second)


def test_grey_is_the_same_with_one_channel_or_three():
    grey = np.random.default_rng(0).integers(0, 256, (90, 70), np.uint8)
    first, second = (
        features_for(EVERYTHING).extract(Picture(image), np.array([[0.0, 0, 70, 90]]), 5, 4)
        for image in (grey, np.dstack([grey] * 3))
    )
    np.testing.assert_array_equal(first, second)
