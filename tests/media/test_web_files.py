"""A file on a web server is a recording or a picture, however it is sent."""

import numpy as np
import pytest

from detector.media import demuxing
from detector.media.images import write_image
from detector.media.video import read_video
from tests.media.clips import box_at, ffmpeg, picture, red_box, write_clip
from tests.media.servers import file_handler, http_server

FRAMINGS = ["length", "chunks", "hang-up"]


@pytest.mark.parametrize("framing", FRAMINGS)
@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".avi", ".flv", ".h264"])
def test_a_recording_loses_no_frame_and_is_fetched_once(tmp_path, suffix, framing):
    content, asked = write_clip(tmp_path / f"a{suffix}", 60).read_bytes(), []
    with http_server(file_handler(content, asked, framing=framing)) as host:
        video = read_video(f"http://{host}/clip")
        assert not video.live and not video.still
        assert [frame.index for frame in video] == list(range(60))
    assert len(asked) == 1


@pytest.mark.parametrize("framing", FRAMINGS)
@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_an_mp4_whose_index_comes_last(tmp_path, framing, codec):
    noise = ["-f", "lavfi", "-i", "testsrc=d=2,noise=alls=60:allf=t", "-pix_fmt", "yuv420p"]
    ffmpeg(*noise, "-c:v", codec, "-preset", "ultrafast", "-b:v", "4M", tmp_path / "a.mp4")
    with http_server(file_handler((tmp_path / "a.mp4").read_bytes(), [], framing=framing)) as host:
        assert len(list(read_video(f"http://{host}/a.mp4"))) == 50


def test_a_file_sent_as_slowly_as_a_camera_sends_is_not_played_twice(tmp_path):
    content = write_clip(tmp_path / "a.ts", 50).read_bytes()
    with http_server(file_handler(content, [], framing="chunks", pieces=50, pause=0.04)) as host:
        video = read_video(f"http://{host}/clip")
        assert video.live
        assert [frame.index for frame in video][-1] == 49


def test_a_download_may_pause_for_longer_than_a_camera(tmp_path, monkeypatch):
    monkeypatch.setattr(demuxing, "_STALL_SECONDS", 0.1)
    content = write_clip(tmp_path / "a.mkv", 500).read_bytes()
    with http_server(file_handler(content, [], pieces=2, pause=0.8)) as host:
        assert len(list(read_video(f"http://{host}/a.mkv"))) == 500


@pytest.mark.parametrize("framing", FRAMINGS)
@pytest.mark.parametrize(("suffix", "name"), [(".jpg", "a.jpg"), (".jpg", "a.cgi"), (".png", "a")])
def test_a_snapshot_is_one_picture_fetched_once(tmp_path, framing, suffix, name):
    write_image(path := tmp_path / f"a{suffix}", picture())
    with http_server(file_handler(path.read_bytes(), asked := [], framing=framing)) as host:
        video = read_video(f"http://{host}/{name}")
        assert video.still and not video.live
        [frame] = video
    np.testing.assert_allclose(red_box(frame.image), box_at(0), atol=1)
    assert len(asked) == 1
