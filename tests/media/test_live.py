import socket
import time
import traceback
from itertools import islice

import cv2
import numpy as np
import pytest

from detector.core.errors import DetectorError
from detector.media.video import read_video
from tests.media.clips import box_at, picture, red_box, write_clip
from tests.media.servers import http_server, rtsp_server, webcam_handler


def test_a_slow_reader_gets_the_newest_frame_and_a_count_of_the_rest():
    sent = []
    with http_server(webcam_handler(sent)) as host, read_video(f"http://{host}/") as video:
        assert video.live
        for _ in range(3):
            already = len(sent)
            while len(sent) < already + 25:
                time.sleep(0.01)
            frame = next(video)
            assert frame.index > already
            assert frame.clock == pytest.approx(time.time(), abs=5)
            np.testing.assert_allclose(red_box(frame.image), box_at(frame.index), atol=2)
    assert video.dropped >= frame.index + 1 - 3


def test_a_broken_stream_is_rejoined_and_a_lost_one_is_given_up(caplog):
    frames = []
    with (
        http_server(webcam_handler([], per_connection=20, total=40)) as host,
        pytest.raises(DetectorError, match=r"ann:\*\*\*@.* lost, and not back in 1 s"),
    ):
        frames.extend(read_video(f"http://ann:sesame@{host}/", timeout=1))
    assert frames[-1].index == 39
    assert (np.diff([frame.time for frame in frames]) > 0).all()
    assert "reconnecting" in caplog.text and "sesame" not in caplog.text


def test_a_cameras_rate_is_the_one_that_it_keeps():
    with http_server(webcam_handler([])) as host, read_video(f"http://{host}/") as video:
        last = next(frame for frame in video if frame.time > 1.2)
        assert video.rate == pytest.approx(last.index / last.time, rel=0.15)


def test_rtsp_with_a_password_and_a_restart(tmp_path):
    with rtsp_server(tmp_path) as port:
        with pytest.raises(DetectorError, match="401"):
            read_video(f"rtsp://ann:wrong@127.0.0.1:{port}/walk")
        video = read_video(f"rtsp://ann:sesame@127.0.0.1:{port}/walk")
        before = list(islice(video, 3))
    assert video.live and "sesame" not in video.name
    with video, rtsp_server(tmp_path, port):
        after = list(islice(video, 10))
    for frame in (before[0], after[-1]):
        np.testing.assert_allclose(red_box(frame.image), box_at(0), atol=1)
    assert after[-1].time > before[-1].time + 0.5


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
@pytest.mark.parametrize(("listening", "cause"), [(True, "no answer in 0.3 s"), (False, "refused")])
def test_a_dead_address_fails_without_its_password(scheme, listening, cause):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if listening:
            dead.listen()
        address = f"{scheme}://ann:sesame@127.0.0.1:{dead.getsockname()[1]}/"
        with pytest.raises(DetectorError, match=cause) as caught:
            read_video(address, timeout=0.3)
    assert "sesame" not in "".join(traceback.format_exception(caught.value))


def test_a_camera_by_number(tmp_path, monkeypatch):
    """No camera is at hand, so OpenCV captures from a file in its place."""
    files = {3: write_clip(tmp_path / "a.mp4", 1), 4: tmp_path / "absent.mp4"}
    capture = cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: capture(str(files[number])))
    with read_video("3") as video:
        assert (video.name, video.live) == ("camera 3", True)
        assert red_box(next(video).image) == red_box(picture())
    with pytest.raises(DetectorError, match="camera 4: absent"):
        read_video(4)
