"""Several live sources in one run, served on the loopback interface."""

import json
import re
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from detector.core.errors import DetectorError
from detector.media.video import read_video
from detector.pipeline import Job, Search, run
from detector.results import Result
from tests.media.clips import RedFinder, write_clip
from tests.media.servers import Quiet, http_server, webcam_handler


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def camera(**options):
    with http_server(webcam_handler([], **options)) as host:
        yield f"http://{host}"


def watch(sources, enough, model=None, **job):
    """The events until each source has given `enough` results or failed."""
    events, counts = [], Counter()
    with closing(run(Search(model or RedFinder()), sources, Job(**job))) as running:
        for event in running:
            events.append(event)
            if isinstance(event, Result):
                counts[event.source] += 1
            done = sum(n >= enough for n in counts.values())
            if done + sum(isinstance(one, DetectorError) for one in events) == len(sources):
                break
    return events, counts


def test_cameras_take_even_turns_on_one_core_and_say_when():
    class Counting(RedFinder):
        inside = threading.Semaphore(1)

        def detect(self, image, **_):
            assert self.inside.acquire(blocking=False)
            found = super().detect(image)
            self.inside.release()
            return found

    start = time.time()
    with camera() as url:
        events, _ = watch([f"{url}/{name}" for name in "abc"], 25, Counting(0.02), threads=1)
    assert all(start <= event.clock <= time.time() for event in events)
    assert min(Counter(event.source for event in events[-30:]).values()) >= 7


def test_a_camera_that_is_lost_or_never_answers_holds_up_nothing():
    released = threading.Event()

    class Silent(Quiet):
        def do_GET(self):
            released.wait(30)

    with camera() as good, camera(per_connection=5, total=5) as lost, http_server(Silent) as silent:
        clip = str(write_clip(Path("a.mp4"), 40))
        events, counts = watch([lost, good, clip], 40, timeout=0.3)
        assert counts[good] >= counts[clip] == 40
        with closing(run(Search(RedFinder()), [f"http://{silent}", good], Job(timeout=30))) as both:
            assert next(both).source == good
        released.set()
    (error,) = (event for event in events if isinstance(event, DetectorError))
    assert str(error).startswith(f"{lost}: lost")


@pytest.mark.parametrize("output", ["out/", "out/night.mp4"])
def test_a_second_run_adds_to_the_log_and_records_beside_the_first(output):
    Path("out").mkdir()
    with camera() as url:
        for _ in range(2):
            sources = [f"{url}/door?token=sesame", f"{url}/yard"]
            watch(sources, 5, output=output, results="log.jsonl")
    films = sorted(Path("out").iterdir())
    shape = r"(?:night-)?127-0-0-1-\d+-(door|yard)-\d{8}-\d{6}(?:-2)?\.mp4"
    assert [re.fullmatch(shape, film.name)[1] for film in films] == ["door"] * 2 + ["yard"] * 2
    lines = [json.loads(line) for line in Path("log.jsonl").read_text().splitlines()]
    assert len(lines) == sum(len(list(read_video(film))) for film in films) >= 20
    write_clip(Path("a.mp4"))
    with pytest.raises(DetectorError, match="live source"):
        next(run(Search(RedFinder()), ["a.mp4"], Job(output=films[0], overwrite=True)))


def test_leaving_does_not_wait_for_a_camera_that_has_gone():
    with camera(per_connection=5, total=5) as url:
        running = run(Search(RedFinder()), [url], Job(timeout=3600))
        next(running)
        time.sleep(0.3)
        (leaving := threading.Thread(target=running.close, daemon=True)).start()
        leaving.join(20)
        assert not leaving.is_alive()
