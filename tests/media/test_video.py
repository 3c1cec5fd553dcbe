import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.core.errors import DetectorError
from detector.media.frames import Clock
from detector.media.video import read_video
from tests.media.clips import box_at, ffmpeg, red_box, write_clip


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264"),
        ("12:30 散歩.mkv", "libx264"),
        ("a.ts", "libx264"),
        ("a.h264", "libx264"),
        ("a.avi", "libx264"),
        ("b.avi", "mpeg4"),
        ("a.mpg", "mpeg2video"),
        ("a.webm", "libvpx"),
    ],
)
@pytest.mark.parametrize("threads", [1, 3])
def test_every_frame_comes_in_order_and_in_rgb(tmp_path, monkeypatch, name, codec, threads):
    write_clip(tmp_path / name, 25, codec=codec, bf="2", b="4M")
    monkeypatch.chdir(tmp_path)
    frames = list(read_video(name, threads=threads))
    assert [frame.index for frame in frames] == list(range(25))
    np.testing.assert_allclose([frame.time for frame in frames], np.arange(25) / 25, atol=1e-3)
    boxes = [red_box(frame.image) for frame in frames]
    np.testing.assert_allclose(boxes, [box_at(step) for step in range(25)], atol=2)


def test_variable_rate_keeps_its_times(tmp_path):
    times = [0, 0.03, 0.07, 0.5, 0.52, 2.0, 2.1]
    frames = read_video(write_clip(tmp_path / "a.mp4", times=times))
    assert [frame.time for frame in frames] == pytest.approx(times)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_rotation_agrees_with_ffmpeg(tmp_path, degrees, mirrored):
    path = tmp_path / "turned.mp4"
    with av.open(write_clip(tmp_path / "a.mp4", 2)) as source, av.open(path, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        stream.set_display_rotation(degrees, hflip=mirrored)
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                target.mux(packet)
    frame = next(read_video(path))
    image = frame.image
    assert frame.size == image.shape[1::-1]
    assert np.corrcoef(frame.luma.ravel(), image[..., 1].ravel())[0, 1] > 0.9
    assert image.shape == ((160, 96, 3) if degrees % 180 else (96, 160, 3))
    raw = ffmpeg("-i", path, "-frames:v", 1, "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
    assert red_box(image) == red_box(np.frombuffer(raw, np.uint8).reshape(image.shape))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_truncated_file_gives_its_frames_and_then_says_so(tmp_path, name, threads):
    path = write_clip(tmp_path / name, 150, codec="mpeg4")
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2])
    frames = []
    with pytest.raises(DetectorError, match=f"{name}: damaged or cut short"):
        frames.extend(read_video(path, threads=threads))
    assert 40 < len(frames) < 80
    np.testing.assert_allclose(red_box(frames[30].image), box_at(30), atol=1)


def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path):
    clip = write_clip(tmp_path / "a.mp4")
    ffmpeg("-i", clip, "-f", "lavfi", "-i", "sine=d=3", "-c:v", "copy", tmp_path / "b.mkv")
    assert len(list(read_video(tmp_path / "b.mkv"))) == 12


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", b"", "empty"),
        ("a.mp4", b"hello" * 99, "not a picture or video"),
        ("a.txt", b"hello\n" * 999, "holds no picture or video"),
        ("a.mp4", None, "No such file"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(DetectorError, match=f"{name}: .*{cause}"):
        read_video(tmp_path / name)


@given(st.lists(st.none() | st.floats(-1e4, 1e4)))
def test_the_clock_always_advances(recorded):
    clock = Clock(25)
    times = [clock.tick(moment) for moment in recorded]
    assert all(moment >= 0 for moment in times) and (np.diff(times) > 0).all()


def test_the_clock_carries_on_where_recordings_were_joined():
    clock = Clock(10)
    assert [clock.tick(moment) for moment in (0, 5, 0, 0.3)] == pytest.approx([0, 5, 5.1, 5.4])
