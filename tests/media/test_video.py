import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.core.errors import DetectorError
from detector.media.frames import Clock
from detector.media.video import read_video
from tests.media.clips import box_at, ffmpeg, joined, red_box, write_clip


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


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["-mpegts_start_pid", 512],
        ["-mpegts_start_pid", 512, "-tables_version", 1, "-output_ts_offset", 6.8],
        ["-mpegts_start_pid", 512, "-mpegts_pmt_start_pid", 4352, "-mpegts_service_id", 5],
    ],
)
@pytest.mark.parametrize("count", [2, 3])
def test_joined_transport_streams_give_every_frame_and_no_error(tmp_path, options, count):
    first = write_clip(tmp_path / "a.ts", 203)
    ffmpeg("-i", first, "-c", "copy", *options, tmp_path / "b.ts")
    parts = [first, tmp_path / "b.ts", first][:count]
    frames = list(read_video(joined(tmp_path / "all.ts", *parts)))
    boxes = [red_box(frame.image) for frame in frames]
    np.testing.assert_allclose(boxes, [box_at(step) for step in range(203)] * count, atol=2)
    assert frames[-1].time == pytest.approx(203 * count / 25, abs=0.5)


def test_of_two_channels_side_by_side_one_is_read(tmp_path):
    clips = ["-i", write_clip(tmp_path / "a.ts", 50), "-i", write_clip(tmp_path / "b.ts", 60)]
    ffmpeg(*clips, "-map", 0, "-map", 1, "-c", "copy", tmp_path / "both.ts")
    assert len(list(read_video(tmp_path / "both.ts"))) in (50, 60)


def test_a_hole_in_a_transport_stream_is_still_damage(tmp_path):
    path = write_clip(tmp_path / "a.ts", 100, g="100")
    content = path.read_bytes()
    path.write_bytes(content[: 60 * 188] + content[67 * 188 :])
    with pytest.raises(DetectorError, match="damaged"):
        list(read_video(path))


@pytest.mark.parametrize(("name", "codec"), [("a.webm", "libvpx"), ("a.mp4", "libx264")])
@pytest.mark.parametrize("rate", [2, 30])
def test_the_rate_comes_from_the_timestamps(tmp_path, name, codec, rate):
    """The header says 25, the frames come unevenly as a browser's do, and there is a pause."""
    steps = np.arange(40) + np.random.default_rng(0).uniform(0, 0.4, 40)
    times = steps / rate + 20 * (steps > 9)
    video = read_video(write_clip(tmp_path / name, times=times, codec=codec))
    assert video.rate == pytest.approx(rate, rel=0.1)


def test_tags_that_are_not_utf8_do_no_harm(tmp_path):
    ffmpeg("-i", write_clip(tmp_path / "a.mp4"), "-metadata", "title=café", tmp_path / "b.avi")
    (tmp_path / "b.avi").write_bytes(
        (tmp_path / "b.avi").read_bytes().replace("é".encode(), b"\xe9 ")
    )
    assert len(list(read_video(tmp_path / "b.avi"))) == 12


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
