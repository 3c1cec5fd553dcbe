import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import convolve
from scipy.sparse.csgraph import floyd_warshall
from scipy.spatial.distance import cdist

from detector import Config, DetectorError
from detector.core.settings import SilhouetteSettings
from detector.features import Picture, features_for
from detector.features.belonging import by_likeness, by_palette, by_paths
from detector.features.silhouette import MAPS

seeds = st.integers(0, 2**32 - 1)
FEATURES = features_for(SilhouetteSettings())
WHOLE = np.array([[8.0, 8, 56, 104]])
ROWS, COLUMNS = 12, 6


def colours(seed, shape=(7, 5)):
    low, high = np.array([[0, -90, -40], [255, 90, 40]])[..., None, None]
    return np.random.default_rng(seed).uniform(low, high, (3, *shape)).astype(np.float32)


def doll(shirt, wall):
    pixels = np.full((112, 64, 3), wall, np.uint8)
    pixels[24:88, 24:40] = shirt
    return pixels


def means(picture, region=WHOLE):
    grid = FEATURES.extract(picture, region, ROWS, COLUMNS)[0]
    return grid[:-1].reshape(MAPS, -1, ROWS, COLUMNS)[:, -1]


@given(seeds)
def test_palettes_match_smoothed_histograms(seed):
    light, warm, purple = planes = colours(seed)
    weights = np.random.default_rng(seed).integers(0, 9, (2, 7, 5), np.int32)
    tints = (np.rint(3.5 * t / (abs(t) + step)) + 4 for t, step in ((warm, 24), (purple, 12)))
    bins = tuple(np.array([np.sqrt(light / 256) * 12 + 1, *tints], int))
    shares = []
    for weight in weights:
        palette = np.zeros((14, 9, 9))
        np.add.at(palette, bins, weight / weight.sum())
        palette = convolve(palette, np.einsum("i,j,k", *[[0.25, 0.5, 0.25]] * 3), mode="constant")
        shares.append(palette[bins] + 1e-4)
    found = np.empty((7, 5), np.float32)
    by_palette(planes, *weights, found)
    np.testing.assert_allclose(found, shares[0] / sum(shares), atol=1e-5)


@given(seeds)
def test_paths_are_the_shortest_where_none_can_wind_far(seed):
    planes, starts = colours(seed, (3, 3)), np.full((2, 3, 3), 1e4, np.float32)
    starts[0, 1, 1] = starts[1, 0, 1] = 0
    pixels, places = planes.reshape(3, -1).T, np.indices((3, 3)).reshape(2, -1).T
    steps = np.maximum(cdist(pixels, pixels, "cityblock") - 4, 1e-6)
    distances = floyd_warshall(steps * (cdist(places, places) == 1))[[4, 1]].reshape(2, 3, 3) + 2
    found = np.empty((3, 3), np.float32)
    by_paths(planes, starts, found)
    np.testing.assert_allclose(found, distances[1] / sum(distances), atol=1e-5)


@given(seeds)
def test_likeness_matches_its_slow_twin(seed):
    planes, random = colours(seed), np.random.default_rng(seed)
    across, down = random.random(5, np.float32), random.random((2, 7), np.float32)
    found = np.empty((3, 7, 5), np.float32)
    by_likeness(planes, across, down, found)
    middles = np.average(planes, 2, across)
    for y, x in itertools.product(range(7), range(5)):
        others = [middles[:, y], *(np.average(middles, 1, spot) for spot in down)]
        apart = abs(planes[:, y, x] - others) @ (1, 2, 2)
        np.testing.assert_allclose(found[:, y, x], 16 / (16 + apart), atol=1e-5)


@pytest.mark.parametrize(
    ("shirt", "wall"), [(20, 200), (230, 60), ((200, 60, 60), (60, 60, 200)), ((0, 99, 0), 50)]
)
def test_a_figure_stands_out_whatever_its_colours(shirt, wall):
    found = means(Picture(doll(shirt, wall)))
    assert found[:, 3:9, 2:4].min() > 0.75
    assert found[:, 3:9, [0, 5]].max() < 0.25


def test_a_figure_stands_out_when_cut_off_and_the_rest_is_marked():
    cut = Picture(doll(20, 200)[:56])
    assert means(cut)[:, 3:6, 2:4].min() > 0.75
    grid = FEATURES.extract(cut, WHOLE, ROWS, COLUMNS)[0]
    assert grid[-1, :, 0].tolist() == [0] * 6 + [1] * 6
    assert not grid[:-1, 6:].any()


@given(seeds)
def test_what_is_beyond_a_pretended_edge_is_not_seen(seed):
    one, other = np.random.default_rng(seed).integers(0, 256, (2, 112, 64, 3), np.uint8)
    other[:60] = one[:60]
    edges = np.array([0, 0, 64, 56])
    np.testing.assert_array_equal(*(means(Picture(p).cropped(edges)) for p in (one, other)))


@given(seeds)
def test_a_mirrored_window_gives_mirrored_maps(seed):
    picture = Picture(np.random.default_rng(seed).integers(0, 256, (112, 64, 3), np.uint8))
    mirrored = means(picture, WHOLE[:, [2, 1, 0, 3]])[..., ::-1]
    np.testing.assert_allclose(means(picture), mirrored, atol=0.02)


@given(seeds, st.integers(2, 5), st.integers(2, 6), st.integers(2, 6))
def test_rgb_and_bgr_agree_in_any_window(seed, cell, rows, columns):
    random = np.random.default_rng(seed)
    rgb = random.integers(0, 256, (*random.integers(1, 90, 2), 3), np.uint8)
    corners = random.uniform(-40, 80, (9, 2))
    regions = np.hstack([corners, corners + random.uniform(5, 70, (9, 2))])
    first, second = (
        features_for(SilhouetteSettings(cell=cell)).extract(Picture(image), regions, rows, columns)
        for image in (rgb, rgb[..., ::-1].copy())
    )
    assert np.isfinite(first).all()
    np.testing.assert_array_equal(first, second)


def test_the_scan_cannot_be_a_silhouette():
    with pytest.raises(DetectorError, match="first stage cannot"):
        Config().assigned("stages.1.features.kind=silhouette")
