"""Deep and float pictures give the pixels of the 8-bit one, whatever part of the range they use."""

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

from detector.media.images import image_size, read_image

RGB = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)


@given(
    gain=st.floats(1e-4, 1e4),
    offset=st.floats(0.5, 100) | st.floats(-100, -0.1),
    stray=st.sampled_from([None, -1e9, 1e9]),
    grey=st.booleans(),
)
def test_any_range_with_a_stray_pixel(gain, offset, stray, grey):
    plain = RGB[..., 0] if grey else RGB
    values = (plain / 255 + offset) * gain
    values[0, 0] = stray or values[0, 0]
    np.testing.assert_allclose(read_image(values)[1:], plain[1:].astype(int), atol=1)


@pytest.mark.parametrize("scale", [1 / 255, 1, 257])
def test_a_dark_picture_in_a_usual_range_stays_as_dark(scale):
    np.testing.assert_array_equal(read_image(RGB // 5 * float(scale)), RGB // 5)


@pytest.mark.parametrize("value", [0, 0.5, 200, 70_000, -3])
def test_one_value_everywhere_is_no_trouble(value):
    for shape in ((1, 1), (9, 9, 3)):
        assert len(np.unique(read_image(np.full(shape, value)))) == 1


@pytest.mark.parametrize("suffix", [".png", ".tif", ".ppm"])
@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (2, 0), (16, 0), (257, 0), (3, 30_000)])
def test_sixteen_bit_colour_files_with_a_hot_pixel(tmp_path, suffix, gain, offset):
    values = RGB[..., ::-1].astype(np.uint16) * gain + offset
    values[0, 0] = 65535
    cv2.imwrite(str(tmp_path / f"a{suffix}"), values)
    np.testing.assert_allclose(read_image(tmp_path / f"a{suffix}")[1:], RGB[1:].astype(int), atol=1)


@pytest.mark.parametrize("kind", ["u2", "f4", "f8", "i4"])
@pytest.mark.parametrize("layout", [{}, {"tile": (16, 16), "compression": "zlib"}, "planes"])
def test_tiffs_of_any_number_and_layout_are_turned_upright(tmp_path, kind, layout):
    values = RGB.astype(kind) * 5
    if layout == "planes":
        values, layout = np.moveaxis(values, -1, 0), {"planarconfig": "separate"}
    turn = [(0x112, "H", 1, 6)]
    tifffile.imwrite(tmp_path / "a.tif", values, photometric="rgb", extratags=turn, **layout)
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), np.rot90(RGB, -1))
    assert image_size(tmp_path / "a.tif") == (48, 64)
