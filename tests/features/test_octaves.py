import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from skimage.measure import block_reduce

from detector.features.octaves import UNIT, sample
from detector.features.picture import brightness, tint

RGB = np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8)


def test_each_octave_is_the_mean_of_the_one_before():
    red, green, blue = RGB.astype(float).transpose(2, 0, 1)
    light, tints = brightness(RGB), tint(RGB)
    for octave in range(1, 5):
        planes = np.concatenate([light.octave(octave), tints.octave(octave - 1)]) / UNIT
        full = np.array([(red + 2 * green + blue) / 4, red - blue, (red + blue) / 2 - green])
        expected = block_reduce(full, (1, 2**octave, 2**octave), np.mean)
        np.testing.assert_allclose(planes, expected, atol=octave / UNIT)


def test_sampling_at_full_size_gives_the_pixels_and_repeats_the_edge():
    grey = RGB[..., 0].copy()
    patch = sample(brightness(grey), np.array([[0.0, 0, 96, 64]]), 64, 96, border=3)
    np.testing.assert_array_equal(patch[0, 0], np.pad(grey, 3, mode="edge"))


@given(st.floats(30, 100), st.floats(30, 100), st.floats(0.3, 12))
def test_samples_of_a_ramp_read_their_own_coordinates(left, top, step):
    region = np.array([[left, top, left + 8 * step, top + 8 * step]])
    centres = (np.arange(8) + 0.5) * step
    ramp = np.tile(np.arange(256, dtype=np.uint8), (256, 1))
    across = sample(brightness(ramp), region, 8, 8, 0)[0, 0, 3]
    down = sample(brightness(ramp.T.copy()), region, 8, 8, 0)[0, 0, :, 3]
    # Pixel k has the value k and its centre at k + 0.5.
    np.testing.assert_allclose(across + 0.5, left + centres, atol=0.1 + 0.07 * step)
    np.testing.assert_allclose(down + 0.5, top + centres, atol=0.1 + 0.07 * step)


def test_a_reversed_region_comes_out_mirrored():
    plain, mirrored = sample(
        brightness(RGB), np.array([[5.1, 2, 70, 60], [70, 2, 5.1, 60]]), 20, 24, 0
    )
    np.testing.assert_allclose(mirrored, plain[..., ::-1], atol=1e-3)
