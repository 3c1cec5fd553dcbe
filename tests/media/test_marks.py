import cv2
import pytest
from PIL import Image

from detector.media.authorship import FILM_SUFFIXES, mark_of
from detector.media.encoding import VideoWriter
from detector.media.images import IMAGE_SUFFIXES, read_header, read_image, write_image
from detector.media.marks import Mark
from tests.media.clips import ffmpeg, picture, write_clip


@pytest.mark.parametrize("suffix", sorted(IMAGE_SUFFIXES))
def test_every_picture_format_carries_the_mark(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    for mark in Mark:
        write_image(path, picture(), mark=mark)
        assert read_header(path) == ((160, 96), mark)
    assert read_image(path).shape == (96, 160, 3)
    assert suffix == ".avif" or cv2.imread(str(path)).shape == (96, 160, 3)
    write_image(path, picture())
    assert not mark_of(path).is_marked_copy
    Image.fromarray(picture()).save(path)
    assert mark_of(path) is None


@pytest.mark.parametrize("suffix", FILM_SUFFIXES)
@pytest.mark.parametrize("mark", Mark)
def test_every_video_format_carries_the_mark(tmp_path, suffix, mark):
    writer = VideoWriter(tmp_path / f"a{suffix}", (160, 96), 25, mark=mark)
    writer.write(picture(), 0)
    writer.close()
    assert mark_of(tmp_path / f"a{suffix}") is mark


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_users_edit_of_our_video_is_theirs(tmp_path, suffix):
    writer = VideoWriter(tmp_path / f"a{suffix}", (160, 96), 25, mark=Mark.COPY)
    writer.write(picture(), 0)
    writer.close()
    ffmpeg("-i", tmp_path / f"a{suffix}", "-vf", "hflip", tmp_path / f"b{suffix}")
    assert mark_of(tmp_path / f"b{suffix}") is None


def test_other_files_have_no_mark(tmp_path):
    write_clip(tmp_path / "theirs.mp4", 1)
    for name in ("text.mp4", "text.jpg", "text.txt"):
        (tmp_path / name).write_text(Mark.COPY.value)
    assert {mark_of(path) for path in [*tmp_path.iterdir(), tmp_path / "absent.png"]} == {None}
