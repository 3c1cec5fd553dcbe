"""A video plays, whatever stopped its writing."""

import shutil
import signal
from contextlib import contextmanager

import numpy as np
import pytest

from detector.core.errors import DetectorError
from detector.media.authorship import mark_of
from detector.media.encoding import VideoWriter
from detector.media.marks import Mark
from detector.media.video import read_video
from tests.media.clips import ffmpeg, picture, probe

SUFFIXES = [".mp4", ".mov", ".mkv"]


def frames_in(path):
    return int(probe(path)["video"]["nb_read_frames"])


@contextmanager
def room_for(size):
    resource = pytest.importorskip("resource")
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("mark", "stated", "rate"),
    [(Mark.COPY, 25, 25), (Mark.COPY, 18, 18), (Mark.COPY, 2, 2), (Mark.LIVE, 25, 0.5)],
)
def test_what_a_kill_would_leave_lacks_two_seconds_at_most(tmp_path, suffix, mark, stated, rate):
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", tmp_path / "short.wav")
    sound = None if mark is Mark.LIVE else str(tmp_path / "short.wav")
    path, left = tmp_path / f"a{suffix}", tmp_path / f"left{suffix}"
    writer = VideoWriter(path, (160, 96), stated, mark=mark, sound_from=sound, threads=16)
    for step in range(90):
        writer.write(picture(step), step / rate)
        if step / rate >= 2:
            assert step + 1 - len(list(read_video(shutil.copy(path, left)))) <= 2 * rate
    assert frames_in(left) >= 90 - 2 * rate and mark_of(left) is mark
    writer.close()
    assert frames_in(path) == 90


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_full_disk_gives_one_line_and_keeps_what_fitted(tmp_path, suffix):
    noise = np.random.default_rng(0).integers(0, 256, (200, 96, 160), np.uint8)
    writer = VideoWriter(tmp_path / f"a{suffix}", (160, 96), 25, mark=Mark.LIVE)
    with room_for(400_000):
        with pytest.raises(DetectorError, match="cannot be written: File too large"):
            for step, image in enumerate(noise):
                writer.write(image, step / 25)
        with pytest.raises(DetectorError):  # frames that were already on their way
            writer.write(noise[0], 100)
        writer.close(whole=False)
    assert frames_in(tmp_path / f"a{suffix}") >= step - 25 > 20


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("spare", [0, 1500])
def test_a_disk_that_fills_during_the_finish_leaves_a_file_that_plays(tmp_path, suffix, spare):
    path = tmp_path / f"a{suffix}"
    writer = VideoWriter(path, (160, 96), 25, mark=Mark.LIVE)
    for step in range(1000):
        writer.write(picture(step), step / 25)
    with room_for(path.stat().st_size + spare * (suffix != ".mkv")), pytest.raises(DetectorError):
        writer.close()
    assert frames_in(path) >= 975


def test_a_finished_mp4_has_one_index_and_that_comes_first(tmp_path):
    writer = VideoWriter(tmp_path / "a.mp4", (160, 96), 25)
    for step in range(40):
        writer.write(picture(step), step / 25)
    writer.close()
    content = (tmp_path / "a.mp4").read_bytes()
    assert b"moof" not in content and content.index(b"moov") < content.index(b"mdat")
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"]
