"""Cells outside the picture."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from detector.core.settings import CellSettings
from detector.features import Picture, features_for
from detector.features.framing import in_view

PLAIN = CellSettings(
    cell=4, bins=3, texture="coarse", colour=True, colour_edges=True, outside=False
)
REPEATING, MARKING = features_for(PLAIN), features_for(PLAIN.model_copy(update={"outside": True}))
PIXELS = np.random.default_rng(0).integers(0, 256, (48, 40, 3), np.uint8)
places = st.integers(-60, 100).map(float)


@given(places, st.integers(-90, 90).filter(bool), st.integers(1, 12))
def test_the_cells_in_view_are_those_whose_centres_are(start, length, cells):
    twice_centres = 2 * start * cells + (2 * np.arange(cells) + 1) * length  # whole numbers
    expected = np.flatnonzero((twice_centres >= 0) & (twice_centres <= 80 * cells))
    assert list(range(*in_view(start, start + length, cells, 0.0, 40.0))) == expected.tolist()


@given(st.integers(-8, 12), st.integers(-8, 14), st.booleans())
def test_a_window_is_its_part_in_view_with_marked_blanks_around(column, row, mirrored):
    def features(kind, left, top, right, bottom):
        region = [right, top, left, bottom] if mirrored else [left, top, right, bottom]
        grid = kind.extract(Picture(PIXELS), 4.0 * np.array([region]), bottom - top, right - left)
        return grid[0, :, :, ::-1] if mirrored else grid[0]

    expected = np.zeros((MARKING.channels, 6, 5), np.float32)
    expected[-1] = 1
    left, top, right, bottom = max(column, 0), max(row, 0), min(column + 5, 10), min(row + 6, 12)
    if left < right and top < bottom:
        inside = expected[:, top - row : bottom - row, left - column : right - column]
        inside[:-1], inside[-1] = features(REPEATING, left, top, right, bottom), 0
    np.testing.assert_array_equal(features(MARKING, column, row, column + 5, row + 6), expected)


def test_a_cropped_picture_is_much_like_a_crop():
    region = np.array([[4.0, 8, 36, 48]])
    pretended = Picture(PIXELS).cropped(np.array([-np.inf, -np.inf, np.inf, 32]))
    ours, real = (MARKING.extract(p, region, 10, 8)[0] for p in (pretended, Picture(PIXELS[:32])))
    assert ours[-1, :, 0].tolist() == [0] * 6 + [1] * 4
    # The last rows in view have other neighbours.
    np.testing.assert_array_equal(np.delete(ours, [3, 4, 5], 1), np.delete(real, [3, 4, 5], 1))
