import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from detector.core.errors import DetectorError
from detector.media.images import MAX_PIXELS, image_size, read_image, write_image

RGB = np.random.default_rng(0).integers(0, 256, (24, 36, 3), np.uint8)
GREY = RGB[..., 0].copy()
RGBA = np.dstack([RGB, GREY])


@pytest.mark.parametrize(
    ("name", "image", "expected"),
    [
        ("plain.png", Image.fromarray(RGB), RGB),
        ("歩行者 é.PNG", Image.fromarray(RGB), RGB),
        ("grey.png", Image.fromarray(GREY), GREY),
        ("grey-alpha.png", Image.fromarray(GREY).convert("LA"), GREY),
        ("alpha.png", Image.fromarray(RGBA), RGB),
        ("cmyk.tif", Image.fromarray(RGB).convert("CMYK"), RGB),
        ("deep.png", Image.fromarray(GREY.astype(np.uint16) * 257), GREY),
        ("big-endian.tif", Image.fromarray((GREY.astype(int) * 257).astype(">u2")), GREY),
        ("float.tiff", Image.fromarray(GREY / np.float32(255)), GREY),
        ("bits.png", Image.fromarray(GREY > 127), (GREY > 127) * 255),
        ("lossless.webp", Image.fromarray(RGB), RGB),
        ("plain.bmp", Image.fromarray(RGB), RGB),
    ],
)
def test_files_give_the_plain_pixels(tmp_path, name, image, expected):
    image.save(tmp_path / name, lossless=True)
    np.testing.assert_array_equal(read_image(tmp_path / name), expected)
    np.testing.assert_array_equal(read_image(image), expected)


@pytest.mark.filterwarnings("error")
def test_palette_with_transparency(tmp_path):
    image = Image.fromarray(GREY).convert("P")
    palette = RGB.reshape(-1, 3)[:256]
    image.putpalette(palette.tobytes())
    image.save(tmp_path / "a.png", transparency=bytes(range(256)))
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), palette[GREY])


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_sixteen_bit_colour(tmp_path, name):
    cv2.imwrite(str(tmp_path / name), RGB[..., ::-1].astype(np.uint16) * 257)
    np.testing.assert_array_equal(read_image(tmp_path / name), RGB)


def test_cmyk_jpeg_is_not_inverted(tmp_path):
    Image.new("RGB", (16, 16), (200, 60, 30)).convert("CMYK").save(tmp_path / "a.jpg")
    np.testing.assert_allclose(read_image(tmp_path / "a.jpg")[8, 8], (200, 60, 30), atol=3)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(10))
def test_exif_rotation_agrees_with_opencv(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    for name in ("oracle.png", f"a{suffix}"):
        Image.fromarray(GREY).save(tmp_path / name, exif=exif, quality=100, lossless=True)
    expected = cv2.imread(str(tmp_path / "oracle.png"), cv2.IMREAD_GRAYSCALE)
    found = np.atleast_3d(read_image(tmp_path / f"a{suffix}"))[..., 0]
    np.testing.assert_allclose(found, expected.astype(int), atol=2)
    assert image_size(tmp_path / f"a{suffix}") == expected.shape[::-1]


def test_the_makers_awkward_pngs(public_data):
    paths = sorted((public_data / "awkward").glob("*.png"))
    assert paths
    for path in paths:
        np.testing.assert_array_equal(read_image(path), Image.open(path).convert("RGB"))


@pytest.mark.parametrize(
    "array",
    [
        RGB / 255,
        RGB.astype(np.float32),
        RGB.astype(np.float16) / 255,
        RGB.astype(np.int64),
        RGB.astype(np.uint16) * 257,
        np.rint(RGB * (4095 / 255)).astype(np.uint16),
        np.asfortranarray(RGB),
        np.repeat(RGB, 2, axis=1)[:, ::2],
        np.frombuffer(RGB.tobytes(), np.uint8).reshape(RGB.shape),
        RGBA,
    ],
)
def test_arrays_give_the_plain_pixels(array):
    pixels = read_image(array)
    np.testing.assert_array_equal(pixels, RGB)
    assert pixels.dtype == np.uint8 and pixels.flags.c_contiguous


def test_plain_pixels_are_not_copied():
    assert read_image(RGB) is RGB


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (None, "not None"),
        ([[1, 2]], "not a list"),
        (np.full((4, 4), np.nan), "NaN"),
        (np.zeros((0, 4, 3)), "shape"),
        (np.zeros((3, 40, 40)), "shape"),
        (np.linspace(-1, 1, 16).reshape(4, 4), "from -1 to 1"),
        (np.full((4, 4), "a"), "numbers"),
        (np.broadcast_to(np.uint8(0), (30_000, 30_000)), "limit"),
    ],
)
def test_bad_values_name_the_cause(bad, cause):
    with pytest.raises(DetectorError, match=cause):
        read_image(bad)


def test_bad_files_name_the_file_and_the_cause(tmp_path):
    write_image(tmp_path / "whole.jpg", RGB)
    whole = (tmp_path / "whole.jpg").read_bytes()
    for content, cause in [
        (whole[: len(whole) // 2], "cut short"),
        (b"", "empty"),
        (b"hello", "not an image"),
    ]:
        (tmp_path / "bad.jpg").write_bytes(content)
        with pytest.raises(DetectorError, match=rf"bad\.jpg: .*{cause}"):
            read_image(tmp_path / "bad.jpg")
    with pytest.raises(DetectorError, match=r"absent\.jpg: No such file"):
        read_image(tmp_path / "absent.jpg")


def png_claiming(path, width, height):
    write_image(path, GREY)
    content = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    path.write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
    return path


@pytest.mark.filterwarnings("error")
def test_the_limit_is_ours_and_comes_from_the_header(tmp_path):
    usual = Image.MAX_IMAGE_PIXELS
    assert image_size(png_claiming(tmp_path / "a.png", 16320, 12240)) == (16320, 12240)
    with pytest.raises(DetectorError, match=f"limit of {MAX_PIXELS:,}"):
        read_image(png_claiming(tmp_path / "a.png", 60_000, 60_000))
    assert usual == Image.MAX_IMAGE_PIXELS


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".gif"])
@given(place=st.integers(0, 400), value=st.integers(0, 255))
def test_damage_gives_pixels_or_one_clear_error(tmp_path_factory, suffix, place, value):
    path = tmp_path_factory.getbasetemp() / f"damaged{suffix}"
    Image.fromarray(RGB).save(path)
    content = bytearray(path.read_bytes())
    content[place] = value
    path.write_bytes(content)
    try:
        assert read_image(path).dtype == np.uint8
    except DetectorError as error:
        assert path.name in str(error)
