import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector import Config, DetectorError
from detector.features import Picture
from detector.features.blocks import Blocks
from detector.search.scan import Template
from detector.search.window import Window


def slow_block(patch, blocks):
    """One block, vote by vote, from (planes, height + 2, width + 2)."""
    (width, height), (cell_width, cell_height) = blocks.size, blocks.cell
    cells = np.zeros((width // cell_width, height // cell_height, blocks.bins))
    for y, x in product(range(height), range(width)):
        slopes = [(p[y + 1, x + 2] - p[y + 1, x], p[y + 2, x + 1] - p[y, x + 1]) for p in patch]
        dx, dy = max(slopes, key=lambda slope: math.hypot(*slope))
        position = math.atan2(dy, dx) / (math.tau if blocks.signed else math.pi) * blocks.bins - 0.5
        distance = (x - width / 2) ** 2 + (y - height / 2) ** 2
        vote = math.hypot(dx, dy) * math.exp(-distance / (2 * blocks.sigma**2))
        for column, row in np.ndindex(cells.shape[:2]):
            share = max(1 - abs((x + 0.5) / cell_width - 0.5 - column), 0)
            share *= max(1 - abs((y + 0.5) / cell_height - 0.5 - row), 0)
            lower, part = divmod(position, 1)
            cells[column, row, int(lower) % blocks.bins] += vote * share * (1 - part)
            cells[column, row, int(lower + 1) % blocks.bins] += vote * share * part
    clipped = np.minimum(cells.ravel() / (np.linalg.norm(cells) + 0.1 * cells.size), blocks.clip)
    return clipped / (np.linalg.norm(clipped) + 1e-3)


def pairs(low, high):
    return st.tuples(st.integers(low, high), st.integers(low, high))


@given(pairs(1, 6), pairs(1, 3), pairs(1, 9), pairs(0, 150), st.integers(2, 12), st.booleans())
def test_any_layout_equals_its_slow_twin(cell, cells, stride, more, bins, signed):
    size = (cell[0] * cells[0], cell[1] * cells[1])
    blocks = Blocks(size, stride, cell, bins, signed, sigma=3.0, clip=0.25)
    random = np.random.default_rng(more)
    shape = (2, 3, size[1] + more[1] + 2, size[0] + more[0] + 2)
    patches = 255 * random.random(shape, np.float32)
    grid = blocks.describe(patches)[1]
    _, rows, columns = grid.shape
    for row, column in [(0, 0), (rows - 1, columns - 1), random.integers((rows, columns))]:
        patch = patches[1, :, row * stride[1] :, column * stride[0] :]
        np.testing.assert_allclose(grid[:, row, column], slow_block(patch, blocks), atol=2e-3)


@pytest.fixture(scope="module")
def window():
    return Window(Config.load("classic").stages[0], slides=True)


@pytest.fixture(scope="module")
def noise():
    return np.random.default_rng(0).integers(256, size=(200, 150, 3), dtype=np.uint8)


PERSON = np.array([[50.0, 46, 90, 142]])
"""Its window's corner is at (38, 30)."""


def test_the_classic_window_is_the_papers(window, noise):
    features = window.describe(Picture(noise), PERSON)
    assert features.shape == (1, 3780)
    patch = np.sqrt(noise.transpose(2, 0, 1), dtype=float)[:, 29 + 14 * 8 :, 37 + 2 * 8 :]
    expected = slow_block(patch, Blocks((16, 16), (8, 8), (8, 8), 9, False, 4, 0.2))
    np.testing.assert_allclose(features.reshape(36, 15, 7)[:, 14, 2], expected, atol=1e-3)


def test_a_window_scores_the_same_alone_as_in_a_scan(window, noise):
    weights = np.random.default_rng(1).normal(size=window.shape)
    grid = window.features.extract(Picture(noise), np.array([[26.0, 10, 114, 170]]), 20, 11)[0]
    alone = window.describe(Picture(noise), PERSON) @ weights.ravel()
    assert Template(weights, 0).scores(grid)[3, 2] == pytest.approx(alone[0], abs=1e-3)


def test_channel_order_and_grey_copies_change_nothing(window, noise):
    def describe(pixels):
        return window.describe(Picture(np.ascontiguousarray(pixels)), PERSON * 1.1)

    np.testing.assert_allclose(describe(noise), describe(noise[..., ::-1]), atol=1e-5)
    np.testing.assert_allclose(describe(noise[..., 0]), describe(noise[..., [0, 0, 0]]), atol=1e-5)


def test_mirroring_a_window_is_mirroring_the_image(window, noise):
    flipped = Picture(noise[:, ::-1].copy())
    expected = window.describe(flipped, np.array([[60.0, 46, 100, 142]]))
    mirrored = window.describe(Picture(noise), PERSON, mirrored=True)
    np.testing.assert_allclose(mirrored, expected, atol=1e-5)


def test_a_flat_picture_has_no_features(window):
    assert not window.describe(Picture(np.full((200, 150), 77, np.uint8)), PERSON * 1.3).any()


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ({"block": 12}, "whole number of cells"),
        ({"block": 96}, "does not fit the window"),
        ({"texture": "fine"}, "'texture' belongs under features of the kind .cells"),
        ({"kind": "block"}, "'cells', 'silhouette', 'blocks'"),
    ],
)
def test_impossible_settings_are_explained(features, message):
    with pytest.raises(DetectorError, match=message):
        Config().updated(stages=[{"features": {"kind": "blocks"} | features}])
