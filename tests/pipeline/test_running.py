import json
import signal
import time
import weakref
from contextlib import nullcontext
from pathlib import Path, PureWindowsPath

import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_info

from detector.core.errors import DetectorError
from detector.media.frames import Frame
from detector.media.images import read_image, write_image
from detector.media.video import read_video
from detector.pipeline import Job, Search, run
from detector.pipeline.planning import below_common_folder
from detector.results import Result, Writer
from tests.media.clips import RedFinder, box_at, ffmpeg, picture, probe, write_clip
from tests.media.servers import http_server, webcam_handler


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def events(*sources, model=None, **job):
    return list(run(Search(model or RedFinder()), sources, Job(**job)))


def results(*sources, **job):
    return [event for event in events(*sources, **job) if isinstance(event, Result)]


def pictures(*names):
    for step, name in enumerate(names):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        write_image(name, picture(step))


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*.*"))


def has_outline(image, step):
    x0, y0, _, y1 = box_at(step)
    return image[(y0 + y1) // 2, x0 - 1 : x0 + 2, 1].max() > 150


def test_folders_and_globs_give_each_picture_once_in_natural_order():
    pictures("in/10.png", "in/9.PNG", "in/._9.png", "in/深い/1.png", "[a].png", "b.png")
    Path("in/notes.txt").touch()
    Path("b.png").rename("no-suffix")
    found = results("in", "in/**/*.png", "[a].png", "no-suffix")
    names = ["in/9.PNG", "in/10.png", "in/深い/1.png", "[a].png", "no-suffix"]
    assert [result.source for result in found] == names
    assert [result.detections.xyxy[0].tolist() for result in found] == [
        *map(box_at, (1, 0, 3, 4, 5))
    ]


def test_bad_sources_are_reported_and_the_rest_are_done():
    pictures("a.png", "z.png")
    Path("empty.jpg").touch()
    Path("empty.mp4").touch()
    Path("hollow").mkdir()
    done = events("a.png", "empty.jpg", "absent*.jpg", "", "hollow", "empty.mp4", "z.png")
    assert [str(event) for event in done if isinstance(event, DetectorError)] == [
        "absent*.jpg: no such file",
        "a source's name is empty",
        "hollow: holds no pictures or videos",
        "empty.jpg: the file is empty",
        "empty.mp4: the file is empty",
    ]
    assert [event.source for event in done if isinstance(event, Result)] == ["a.png", "z.png"]


def test_inputs_of_one_name_keep_separate_outputs():
    pictures("in/x/a.png", "in/y/a.png", "in/y/A.png")
    write_clip(Path("in/v.mkv"))
    write_clip(Path("in/v.mp4"))
    for _ in range(2):  # the second run must not take the first one's output for input
        events("in", output="in/out")
        assert files_under("in/out") == ["v-2.mp4", "v.mp4", "x/a.png", "y/A.png", "y/a-2.png"]
    assert has_outline(read_image("in/out/y/a-2.png"), 1)


@pytest.mark.parametrize(
    ("sources", "job", "cause"),
    [
        (["a.png"], {"output": "a.png"}, "also an input"),
        (["a.png", "b.png"], {"output": "."}, "also an input"),
        (["v.mp4"], {"output": "link.mp4"}, "also an input"),
        (["a.png", "b.png"], {"output": "c.png"}, "must be a folder"),
        (["v.mp4"], {"output": "c.png"}, r"\.mp4"),
        (["v.mp4"], {"output": "c.avi"}, r"\.mp4"),
        (["a.png"], {"output": "c.doc"}, "name a picture"),
        (["v.mp4"], {"output": "absent/c.mp4"}, "does not exist"),
        (["v.mp4", "a.png"], {"results": "c.txt"}, "one video"),
        (["v.mp4"], {"stride": 0}, "at least 1"),
    ],
)
def test_an_impossible_job_is_refused_before_any_work(sources, job, cause):
    pictures("a.png", "b.png")
    Path("link.mp4").symlink_to(write_clip(Path("v.mp4"), 1))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(DetectorError, match=cause):
        events(*sources, **job)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("threads", [1, 3])
def test_a_video_keeps_its_frames_times_and_sound(threads):
    times = np.cumsum([0] + [0.02, 0.1, 0.04] * 13)
    silent = write_clip(Path("a.mp4"), times=times)
    ffmpeg("-i", silent, "-f", "lavfi", "-i", "sine=d=2", "-c:v", "copy", "b.mp4")
    found = results("b.mp4", output="c.mp4", threads=threads)
    assert [result.time for result in found] == pytest.approx(times)
    boxes = [result.detections.xyxy[0] for result in found]
    np.testing.assert_allclose(boxes, [box_at(step) for step in range(40)], atol=1)
    frames = list(read_video("c.mp4"))
    assert [frame.time for frame in frames] == pytest.approx(times)
    assert all(has_outline(frame.image, frame.index) for frame in frames)
    assert float(probe("c.mp4")["audio"]["duration"]) == pytest.approx(2, abs=0.05)


def test_a_stride_searches_fewer_frames_but_writes_them_all():
    *found, summary = events(write_clip(Path("a.mp4"), 20), output="b.mp4", stride=3)
    assert [result.frame for result in found] == list(range(0, 20, 3))
    assert str(summary) == "a.mp4: 20 frames, 7 detections"
    frames = list(read_video("b.mp4"))
    assert len(frames) == 20 and has_outline(frames[8].image, 6)


def test_a_folder_of_frames_is_one_film():
    pictures(*(f"in/{number}.png" for number in range(12)))
    events("in", results="a.txt", output="a.mp4", fps=4)
    assert Path("a.txt").read_text().splitlines()[-1].startswith("12,-1,33.00,21.00,20.0,50.0,")
    assert [frame.time for frame in read_video("a.mp4")] == pytest.approx(np.arange(12) / 4)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_truncated_video_keeps_what_was_there(threads):
    path = write_clip(Path("a.mp4"), 100)
    path.write_bytes(path.read_bytes()[:-1500])
    *found, summary, error = events(path, output="b.mp4", results="b.json", threads=threads)
    assert str(error) == f"a.mp4: damaged or cut short; read {len(found)} frames"
    assert 20 < len(found) == summary.frames == int(probe("b.mp4")["video"]["nb_read_frames"])
    assert len(json.loads(Path("b.json").read_text())["images"]) == len(found)


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_in_the_middle_of_saving_leaves_matching_files(threads, monkeypatch):
    write = Writer.write

    def interrupted(file, result):
        if result.frame == 17:
            signal.raise_signal(signal.SIGINT)
        write(file, result)

    monkeypatch.setattr(Writer, "write", interrupted)
    with pytest.raises(KeyboardInterrupt):
        events(write_clip(Path("a.mp4"), 600), output="b.mp4", results="b.jsonl", threads=threads)
    frames = [json.loads(line)["frame"] for line in Path("b.jsonl").read_text().splitlines()]
    assert frames == list(range(int(probe("b.mp4")["video"]["nb_read_frames"])))
    assert 17 < len(frames) < 600
    assert files_under(".") == ["a.mp4", "b.jsonl", "b.mp4"]


def test_only_a_few_frames_are_held_at_once():
    held = weakref.WeakValueDictionary()

    class Watching(RedFinder):
        def detect(self, image, **_):
            held[id(image)] = image
            return super().detect(image)

    job = Job(output="b.mp4", results="b.json", threads=2)
    running = run(Search(Watching()), [write_clip(Path("a.mp4"), 200)], job)
    assert max(len(held) for _ in running) < 12


def test_a_live_source_is_recorded_until_it_is_lost():
    with http_server(webcam_handler([], per_connection=40, total=40)) as host:
        job = {"output": "out", "results": "a.csv", "timeout": 0.4}
        done = events(f"http://ann:sesame@{host}/", model=RedFinder(delay=0.1), **job)
    *found, summary, error = done
    assert summary.dropped > 0 and summary.frames + summary.dropped == 40
    assert "lost" in str(error) and "sesame" not in f"{done}{Path('a.csv').read_text()}"
    recorded = [frame.time for frame in read_video(*Path("out").iterdir())]
    np.testing.assert_allclose(np.diff(recorded), np.diff([each.time for each in found]), atol=2e-3)


@pytest.mark.parametrize("job", [{}, {"output": "out"}, {"threads": 1}])
def test_whatever_one_source_raises_costs_one_line(job):
    class Fussy(RedFinder):
        def detect(self, image, **_):
            if image.shape[1] == 200:
                raise ZeroDivisionError("two\nlines")
            return super().detect(image)

    pictures("a.png", "z.png")
    write_image("b.png", picture(size=(200, 96)))
    write_clip(Path("c.mp4"), size=(200, 96))
    done = events("a.png", "b.png", "c.mp4", "z.png", model=Fussy(), **job)
    assert [getattr(event, "source", str(event)) for event in done] == [
        "a.png",
        "b.png: ZeroDivisionError: two lines",
        "c.mp4: ZeroDivisionError: two lines",
        "z.png",
    ]


def test_a_bad_picture_in_a_film_is_passed_over():
    pictures("in/1.png", "in/3.png")
    Path("in/2.png").touch()
    done = events("in", output="a.mp4")
    assert [str(e) for e in done if isinstance(e, DetectorError)] == ["in/2.png: the file is empty"]
    assert [event.frame for event in done if isinstance(event, Result)] == [0, 2]


@pytest.mark.parametrize("end", ["the end", "damage", "ctrl-c"])
def test_a_search_that_answers_late_is_finished_and_drawn_on_its_own_frames(end, monkeypatch):
    def late(search, frames, *_, **__):
        held = []
        for frame in frames:
            held.append((frame, search(frame.image, 1)))
            if end == "ctrl-c" and frame.index == 20:
                signal.raise_signal(signal.SIGINT)
                time.sleep(0.5)
        yield from held

    monkeypatch.setattr("detector.pipeline.watching.search_frames", late)
    path, done = write_clip(Path("a.mp4"), 100), []
    path.write_bytes(path.read_bytes()[: -1500 if end == "damage" else None])
    with pytest.raises(KeyboardInterrupt) if end == "ctrl-c" else nullcontext():
        done.extend(run(Search(RedFinder()), [path], Job(output="b.mp4", results="b.jsonl")))
    frames = list(read_video("b.mp4"))
    assert 20 < len(frames) == len(Path("b.jsonl").read_text().splitlines())
    assert len(frames) == sum(isinstance(event, Result) for event in done)
    assert all(has_outline(frame.image, frame.index) for frame in frames)


def test_frames_that_nothing_needs_are_never_converted(monkeypatch):
    converted, image = set(), Frame.image.fget
    watched = property(lambda frame: converted.add(frame.index) or image(frame))
    monkeypatch.setattr(Frame, "image", watched)
    events(write_clip(Path("a.mp4")), stride=4, results="a.csv")
    assert converted == {0, 4, 8}


def test_two_runs_side_by_side_leave_other_libraries_threads_alone():
    def limits():
        return cv2.getNumThreads(), threadpool_info()

    pictures("a.png", "b.png")
    events("a.png", "b.png")
    before = limits()
    first, second = (run(Search(RedFinder()), ["a.png", "b.png"]) for _ in range(2))
    assert all(limits() == before for _ in zip(first, second, strict=True))
    assert limits() == before


@pytest.mark.parametrize(
    ("folders", "mirrored"),
    [
        (["C:/a/b", "D:/a/b", "//nas/share/c"], ["C/a/b", "D/a/b", "nas-share/c"]),
        (["C:/a/b", "C:/a/c/d"], ["b", "c/d"]),
    ],
)
def test_sources_on_several_windows_drives_get_a_folder_each(folders, mirrored):
    below = below_common_folder([PureWindowsPath(folder) for folder in folders])
    assert [folder.as_posix() for folder in below.values()] == mirrored
