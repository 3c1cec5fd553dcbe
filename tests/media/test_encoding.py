import av
import numpy as np
import pytest

from detector.core.errors import DetectorError
from detector.media.encoding import VideoWriter
from detector.media.video import read_video
from tests.media.clips import box_at, ffmpeg, joined, picture, probe, red_box, write_clip


def write(path, times, size=(160, 96), whole=True, **options):
    writer = VideoWriter(path, size, 25, **options)
    for step, time in enumerate(times):
        writer.write(picture(step, size), time)
    writer.close(whole=whole)
    return path


def with_sound(folder, codec, suffix, *, start=0.0, rate=44100):
    """Two seconds of video, with a tone during the second."""
    tone = f"aevalsrc='gt(t,1)*sin(2765*t)':d=2:s={rate}"
    path = folder / f"sound{suffix}"
    inputs = ["-i", write_clip(folder / "silent.mp4", 50, bf="0"), "-f", "lavfi", "-i", tone]
    ffmpeg(*inputs, "-c:v", "copy", "-c:a", codec, "-output_ts_offset", start, path)
    return str(path)


def tone_start(path):
    with av.open(path) as container:
        return next(f.time for f in container.decode(audio=0) if f.to_ndarray().max() > 0.3)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
def test_odd_sizes_and_uneven_times_survive(tmp_path, suffix):
    times = [0, 0.03, 0.07, 0.5, 0.52, 2.0, 2.1]
    path = write(tmp_path / f"a{suffix}", times, size=(161, 97))
    stream = probe(path)["video"]
    assert (stream["codec_name"], stream["pix_fmt"]) == ("h264", "yuv420p")
    assert (stream["width"], stream["height"], stream["nb_read_frames"]) == (162, 98, "7")
    frames = list(read_video(path))
    assert [frame.time for frame in frames] == pytest.approx(times, abs=1e-3)
    np.testing.assert_allclose(red_box(frames[5].image), box_at(5), atol=1)
    np.testing.assert_allclose(frames[0].image[45, 20], (230, 20, 20), atol=6)


def test_frames_of_another_size_or_in_grey_are_fitted(tmp_path):
    writer = VideoWriter(tmp_path / "a.mp4", (160, 96), 25)
    writer.write(picture(size=(321, 191)), 0)
    writer.write(picture()[..., 0].copy(), 0.04)
    writer.close()
    video = read_video(tmp_path / "a.mp4")
    assert [frame.image.shape for frame in video] == [(96, 160, 3)] * 2


@pytest.mark.parametrize(
    ("codec", "suffix", "options"),
    [
        ("aac", ".mp4", {}),
        ("aac", ".ts", {"start": 100}),
        ("aac", ".mkv", {}),
        ("mp3", ".avi", {}),
        ("pcm_s16le", ".mov", {}),
        ("pcm_mulaw", ".avi", {"rate": 8000}),
        ("ac3", ".mkv", {"start": 5}),
    ],
)
def test_sound_is_kept_and_stays_in_step(tmp_path, codec, suffix, options):
    source = with_sound(tmp_path, codec, suffix, **options)
    times = [frame.time for frame in read_video(source)]
    path = write(tmp_path / "a.mp4", times, sound_from=source)
    sound = probe(path)["audio"]
    assert sound["codec_name"] == ("mp3" if codec == "mp3" else "aac")
    assert float(sound["duration"]) == pytest.approx(2, abs=0.1)
    assert tone_start(path) - times[0] == pytest.approx(1, abs=0.06)


@pytest.mark.filterwarnings("error::UserWarning", "error::DeprecationWarning")
@pytest.mark.parametrize("suffix", [".m4v", ".mov", ".mkv"])
@pytest.mark.parametrize(("codec", "container"), [("mp3", ".avi"), ("aac", ".ts")])
def test_every_container_takes_copied_sound_quietly(tmp_path, caplog, suffix, codec, container):
    source = with_sound(tmp_path, codec, container)
    path = write(tmp_path / f"a{suffix}", np.arange(50) / 25, sound_from=source)
    assert probe(path)["audio"]["codec_name"] == codec
    assert not caplog.text


def test_sound_may_change_from_stereo_to_surround(tmp_path):
    clip = write_clip(tmp_path / "silent.mp4", 25)
    for part, channels in enumerate((2, 6)):
        sound = ["-f", "lavfi", "-i", "sine=d=1", "-c:a", "ac3", "-ac", channels]
        ffmpeg("-i", clip, *sound, "-c:v", "copy", tmp_path / f"{part}.ts")
    source = joined(tmp_path / "both.ts", tmp_path / "0.ts", tmp_path / "1.ts")
    path = write(tmp_path / "a.mp4", np.arange(50) / 25, sound_from=str(source))
    assert float(probe(path)["audio"]["duration"]) == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("codec", ["aac", "mp2"])
def test_sound_that_starts_late_stays_late(tmp_path, codec):
    clip, source = write_clip(tmp_path / "silent.mp4", 330, bf="0"), tmp_path / "late.ts"
    sound = ["-itsoffset", 12, "-f", "lavfi", "-i", "aevalsrc='sin(2765*t)':d=1"]
    ffmpeg("-i", clip, *sound, "-c:v", "copy", "-c:a", codec, source)
    path = write(tmp_path / "a.mp4", np.arange(330) / 25, sound_from=str(source))
    assert tone_start(path) == pytest.approx(12, abs=0.1)


@pytest.mark.parametrize("threads", [1, 3])
def test_uneven_times_survive_beside_sound(tmp_path, threads):
    times, source = np.linspace(0, 1.5, 20) ** 2, with_sound(tmp_path, "aac", ".mp4")
    path = write(tmp_path / "a.mp4", times, sound_from=source, threads=threads)
    assert [frame.time for frame in read_video(path)] == pytest.approx(times, abs=1e-3)


def test_sound_stops_with_an_unfinished_video(tmp_path):
    source = with_sound(tmp_path, "aac", ".mp4")
    path = write(tmp_path / "a.mp4", np.arange(10) / 25, whole=False, sound_from=source)
    assert float(probe(path)["audio"]["duration"]) == pytest.approx(0.4, abs=0.05)


def test_a_video_that_cannot_be_encoded_replaces_nothing(tmp_path):
    (tmp_path / "a.mp4").write_text("old")
    writer = VideoWriter(tmp_path / "a.mp4", (40_000, 2), 25)
    with pytest.raises(DetectorError, match=r"a\.mp4: the video cannot be written"):
        writer.write(picture(), 0)
    writer.close()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
