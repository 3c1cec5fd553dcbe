"""Live sources, served on the loopback interface to a real process."""

import csv
import json
import signal
import subprocess
import sys
import time
from contextlib import suppress
from datetime import datetime
from itertools import cycle, islice
from pathlib import Path

import cv2
import pytest

from detector import DetectorError, count
from detector.counting.intervals import Intervals
from tests.following.scenes import Walker, film
from tests.media.servers import Quiet, http_server


@pytest.fixture(scope="module")
def camera():
    """Someone who paces up and down."""
    frames = film([Walker({0: 130, 1.5: 270, 3: 130})], 3)
    jpegs = [cv2.imencode(".jpg", frame.image[..., ::-1])[1].tobytes() for frame in frames]

    used_up = set()

    class Webcam(Quiet):
        def do_GET(self):
            if self.path in used_up:
                return self.send_error(503)
            frames = cycle(jpegs)
            if self.path == "/once":
                used_up.add(self.path)
                frames = islice(frames, 16)
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(ConnectionError):
                for jpeg in frames:
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    self.wfile.write(f"{head}\r\n\r\n".encode() + jpeg + b"\r\n")
                    time.sleep(1 / 8)

    with http_server(Webcam) as host:
        yield f"http://{host}"


def rows():
    text = Path("log.csv").read_text("utf-8-sig") if Path("log.csv").exists() else ""
    return list(csv.DictReader(text.splitlines()))


def watch(sources, ending):
    """Until the rows of this run show a crossing at each camera."""
    options = "--line door=200,0,200,240 --results log.csv --every 1 --events log.jsonl --json"
    options += " --report page.html --snapshots faces"
    earlier, deadline = len(rows()), time.monotonic() + 120
    command = [sys.executable, "-m", "detector", "count", *sources, *options.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            while len({r["source"] for r in rows()[earlier:] if int(r["line door in"])}) < 2:
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
        finally:
            process.send_signal(ending)
        return [json.loads(line) for line in process.stdout], rows()[earlier:]


def test_two_cameras_are_killed_started_again_and_stopped(camera, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sources, began = [f"{camera}/door?token=sesame", f"{camera}/yard"], time.time()
    _, killed = watch(sources, signal.SIGKILL)
    page, log = Path("page.html").read_text(), Path("log.jsonl").read_text()
    assert "/door" in page and "/yard" in page and '"cross"' in log

    totals, stopped = watch(sources, signal.SIGTERM)
    assert rows() == killed + stopped and len(totals) == 2
    for total in totals:
        own = [row for row in stopped if row["source"] == total["source"]]
        assert total["lines"]["door"]["in"] == sum(int(row["line door in"]) for row in own)
        assert own[1]["start_clock"][19:23] == ".000"
    assert Path("page.html").read_text() == page and len(list(Path().glob("page-*.html"))) == 1
    assert Path("log.jsonl").read_text().startswith(log) and "sesame" not in page + log + str(
        rows()
    )
    for event in map(json.loads, Path("log.jsonl").read_text().splitlines()):
        assert began < datetime.fromisoformat(event["clock"]).timestamp() < time.time()
        assert event["event"] != "leave" or Path(event["snapshot"]).exists()

    with pytest.raises(DetectorError, match="other lines or zones"):
        count(sources[1], results="log.csv")
    Path("frames").mkdir()
    for name in "12":
        cv2.imwrite(f"frames/{name}.png", next(film([], 1)).image)
    for output in ({"results": "log.csv"}, {"events": "log.jsonl"}, {"report": "page.html"}):
        with pytest.raises(DetectorError, match="live source"):
            count("frames", overwrite=True, **output)


def test_a_row_is_written_while_the_camera_is_away(camera, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    overdue, filed = Intervals.overdue, []

    def a_day_later(self, now):
        if filed:
            raise DetectorError(f"{len(rows())} row, and a page: {Path('page.html').exists()}")
        if ended := overdue(self, now + 86_400):
            filed.append(ended)
        return ended

    monkeypatch.setattr(Intervals, "overdue", a_day_later)
    with pytest.raises(DetectorError, match="1 row, and a page: True"):
        count(f"{camera}/once", results="log.csv", report="page.html", every=86_400, timeout=60)
