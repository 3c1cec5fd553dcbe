import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PIL import Image

from detector.media.frames import Frame
from detector.media.video import read_video
from tests.media.clips import box_at, ffmpeg, picture, red_box, write_clip


def test_a_frame_converts_once_on_any_thread_after_its_video_has_closed(tmp_path):
    frames = list(read_video(write_clip(tmp_path / "a.mp4")))
    with ThreadPoolExecutor(4) as pool:
        images = list(pool.map(lambda frame: frame.image, np.repeat(frames, 4)))
    for step, frame in enumerate(frames):
        assert all(image is frame.image for image in images[4 * step : 4 * step + 4])
        np.testing.assert_allclose(red_box(frame.image), box_at(step), atol=1)
        assert (frame.size, frame.clock) == ((160, 96), None)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(frames[3])).image, frames[3].image)


@pytest.mark.parametrize(
    ("pixels", "is_view"),
    [(name, True) for name in ("yuv420p", "yuv444p", "nv12", "gray")]
    + [(name, False) for name in ("yuyv422", "yuv420p10le", "rgb24", "gbrp", "pal8")],
)
def test_luma_is_the_images_brightness_in_every_pixel_format(tmp_path, pixels, is_view):
    clip = write_clip(tmp_path / "a.mp4", 1, size=(150, 96))
    ffmpeg("-i", clip, "-pix_fmt", pixels, "-c:v", "rawvideo", tmp_path / "a.nut")
    frame = next(read_video(tmp_path / "a.nut"))
    luma = frame.luma
    assert isinstance(frame._image, np.ndarray) != is_view
    grey = cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)
    expected = 16 + grey * (219 / 255) if is_view and pixels != "gray" else grey
    assert luma.dtype == np.uint8 and not luma.flags.writeable
    assert np.abs(luma - expected.astype(float)).mean() < 2


def test_a_frame_from_an_array():
    image = picture()
    frame = Frame(image, 0, 0.0)
    assert frame.image is image and frame.size == (160, 96)
    np.testing.assert_allclose(frame.luma, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), atol=1)
    assert Frame(frame.luma, 0, 0.0).luma is frame.luma


@pytest.mark.parametrize(("stored", "shown"), [("80:96", 2), ("160:48", 1 / 2), ("120:96", 4 / 3)])
def test_pixels_that_are_not_square_are_stretched(tmp_path, stored, shown):
    clip = write_clip(tmp_path / "a.mp4", 1)
    ffmpeg("-i", clip, "-vf", f"scale={stored},setsar={shown}", tmp_path / "b.mp4")
    frame = next(read_video(tmp_path / "b.mp4"))
    assert frame.size == frame.image.shape[1::-1] == (160, 96)
    np.testing.assert_allclose(red_box(frame.image), box_at(0), atol=2)


def test_what_a_videos_alpha_erases_is_gone(tmp_path):
    Image.fromarray(np.dstack([picture(), np.zeros((96, 160), np.uint8)])).save(tmp_path / "a.png")
    ffmpeg("-i", tmp_path / "a.png", "-c:v", "ffv1", "-pix_fmt", "yuva420p", tmp_path / "a.mkv")
    frame = next(read_video(tmp_path / "a.mkv"))
    assert (frame.image == 128).all() and (frame.luma == 128).all()


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_looks_like_the_ordinary_picture_that_it_was_made_from(tmp_path, transfer):
    if b"zscale" not in ffmpeg("-filters"):
        pytest.skip("this FFmpeg cannot make HDR")
    ramp = np.linspace(0, 200, 160)[None, :, None] * np.array([(1, 1, 1), (1, 0.7, 0.5)])[:, None]
    image = np.repeat(ramp, 48, axis=0).astype(np.uint8)
    Image.fromarray(image).save(tmp_path / "a.png")
    hdr = f"zscale=tin=bt709:pin=bt709:t={transfer}:p=bt2020:m=bt2020nc:r=tv:npl=203"
    tags = ["-color_trc", transfer, "-color_primaries", "bt2020", "-colorspace", "bt2020nc"]
    filters = f"format=gbrp,{hdr},format=yuv420p10le"
    ffmpeg("-i", tmp_path / "a.png", "-vf", filters, *tags, "-c:v", "ffv1", tmp_path / "a.mkv")
    assert np.abs(next(read_video(tmp_path / "a.mkv")).image - image.astype(int)).mean() < 5


def test_plain_decoding_does_not_load_opencv(tmp_path):
    program = (
        "import sys, detector; next(detector.read_video(sys.argv[1])).image; print(*sys.modules)"
    )
    command = [sys.executable, "-c", program, write_clip(tmp_path / "a.mp4", 1)]
    assert "cv2" not in subprocess.check_output(command, text=True).split()
