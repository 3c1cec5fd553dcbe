import io
import os
import struct
import threading
import time
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from detector.core.errors import DetectorError
from detector.media import opening
from detector.media.images import image_size, read_image, write_image
from detector.media.pixels import MAX_PIXELS

RGB = np.random.default_rng(0).integers(0, 256, (24, 36, 3), np.uint8)
GREY = RGB[..., 0].copy()
RGBA = np.dstack([RGB, np.full_like(GREY, 255)])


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
    share = GREY[..., None] / 255
    expected = palette[GREY] * share + 128 * (1 - share)
    np.testing.assert_allclose(read_image(tmp_path / "a.png"), expected, atol=1)


@pytest.mark.parametrize("name", ["a.png", "a.webp", "a.tif", "a.gif", "key.png", "deep.png"])
def test_what_alpha_erases_is_gone(tmp_path, name):
    erased = RGBA.copy()
    erased[:10, :, 3] = 0
    if name == "key.png":
        erased[:10, :, :3] = (1, 2, 3)
        Image.fromarray(erased[..., :3]).save(tmp_path / name, transparency=(1, 2, 3))
    elif name == "deep.png":
        cv2.imwrite(str(tmp_path / name), erased.astype(np.uint16) * 257)
    else:
        Image.fromarray(erased).save(tmp_path / name, lossless=True, exact=True)
    for source in (tmp_path / name, erased, erased / 255, Image.fromarray(erased).convert("LA")):
        pixels = read_image(source)
        assert (pixels[:10] == 128).all() and pixels[10:].std() > 30


@pytest.mark.parametrize("orientation", [1, 6])
def test_odd_tags_do_not_stop_the_turn(tmp_path, orientation):
    tags = struct.pack("<HHHIIHHI4sI", 2, 0x112, 3, 1, orientation, 0x128, 2, 3, b"in", 0)
    Image.fromarray(RGB).save(tmp_path / "a.jpg", exif=b"Exif\0\0II*\0\x08\0\0\0" + tags)
    assert read_image(tmp_path / "a.jpg").shape[:2] == ((24, 36) if orientation == 1 else (36, 24))


def test_a_pngs_exif_may_follow_its_pixels(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(RGB).save(path := tmp_path / "a.png")
    body, content = b"eXIf" + exif.tobytes()[6:], path.read_bytes()
    chunk = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    path.write_bytes(content[:-12] + chunk + content[-12:])
    np.testing.assert_array_equal(read_image(path), np.rot90(RGB, -1))
    assert image_size(path) == (24, 36)


@pytest.mark.parametrize("progressive", [False, True])
@given(st.integers(0, 1000))
def test_a_jpeg_needs_all_its_pixels_but_not_its_end_marker(tmp_path_factory, progressive, seed):
    path = tmp_path_factory.getbasetemp() / "unended.jpg"
    Image.fromarray(np.roll(RGB, seed)).save(path, progressive=progressive)
    content, whole = path.read_bytes(), read_image(path)
    path.write_bytes(content[: -1 - seed % 2])
    np.testing.assert_array_equal(read_image(path), whole)
    path.write_bytes(content[:-40])
    with pytest.raises(DetectorError, match="cut short"):
        read_image(path)


def test_a_preview_is_never_taken_for_the_picture(tmp_path):
    for name, below in (("a.tif", 0), ("b.tif", 1)):
        with tifffile.TiffWriter(tmp_path / name) as tiff:
            tiff.write(RGB[::4, ::4], subfiletype=1, subifds=below)
            tiff.write(RGB)
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), RGB)
    assert image_size(tmp_path / "a.tif") == (36, 24)
    with pytest.raises(DetectorError, match=r"b\.tif: .*raw"):
        read_image(tmp_path / "b.tif")


def test_a_format_that_cannot_hold_the_picture_says_so(tmp_path):
    with pytest.raises(DetectorError, match=r"a\.webp: WEBP holds at most 16,383 px"):
        write_image(tmp_path / "a.webp", np.zeros((2, 17_000), np.uint8))
    assert not list(tmp_path.iterdir())


def test_a_pillow_without_avif_reads_the_rest(tmp_path, monkeypatch):
    write_image(tmp_path / "a.jp2", RGB)
    Image.init()
    monkeypatch.delitem(Image.OPEN, "AVIF")
    np.testing.assert_array_equal(read_image(tmp_path / "a.jp2"), RGB)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_while_a_huge_picture_loads_leaves_no_lock_held():
    inside = threading.Event()

    def load():
        with opening._without_pillow_limit():
            inside.set()
            time.sleep(0.2)

    threading.Thread(target=load).start()
    inside.wait()
    if not (child := os.fork()):
        os._exit(opening._LIMIT_LOCK.locked() or Image.MAX_IMAGE_PIXELS is None)
    assert os.waitpid(child, 0)[1] == 0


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
        image = Image.open(path).convert("RGBA")
        shown = Image.alpha_composite(Image.new("RGBA", image.size, (128, 128, 128)), image)
        np.testing.assert_allclose(read_image(path), np.array(shown, int)[..., :3], atol=1)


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
        (np.zeros((4, 4, 4), np.uint8), "every pixel is transparent"),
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


def test_bytes_and_open_files_are_read_as_their_path_is(tmp_path):
    path, exif = tmp_path / "turned.jpg", Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.arange(72, dtype=np.uint8).reshape(4, 6, 3)).save(path, exif=exif)
    content, just_written = path.read_bytes(), io.BytesIO()
    just_written.write(content)
    reader, writer = os.pipe()
    os.write(writer, content)
    os.close(writer)
    with path.open("rb") as file, os.fdopen(reader, "rb") as pipe:
        for source in content, bytearray(content), memoryview(content), just_written, file, pipe:
            np.testing.assert_array_equal(read_image(source), read_image(path))
        assert not file.closed
    with pytest.raises(DetectorError, match=r"turned\.jpg: the file is closed"):
        read_image(file)
    with path.open() as text, pytest.raises(DetectorError, match='with "rb"'):
        read_image(text)
    with pytest.raises(DetectorError, match="not an image"):
        read_image(b"photo.jpg")
