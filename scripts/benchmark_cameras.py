"""Watch several loopback cameras with one `detector detect`, and measure its lag and memory."""

import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cyclopts
import numpy as np
from PIL import Image

from detector.media.video import read_video

SIZE, RATE = (640, 480), 10
WARM_UP = 5
"""Seconds after the first result that are left out of the lag."""


def main(
    video: Path,
    *,
    minutes: float = 10,
    cameras: int = 4,
    track: bool = False,
    record: bool = False,
) -> None:
    """Lag runs from a frame's sending to its line's arrival. One camera stops at three quarters.

    Parameters
    ----------
    video
        What the cameras show, as Motion JPEG: OpenCV's vtest.avi, for one.
    record
        Also save marked videos and a log.
    """
    server = _Cameras(_jpegs(video))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    urls = [f"http://127.0.0.1:{server.server_port}/{number}" for number in range(cameras)]
    with TemporaryDirectory() as scratch:
        options = ["--track"] * track + ["-o", scratch, "--results", f"{scratch}/log.csv"] * record
        command = [sys.executable, "-m", "detector", "detect", *urls, "--json", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            _measure(process, server, 60 * minutes)
            process.send_signal(signal.SIGTERM)
            process.communicate()


def _measure(process: subprocess.Popen, server: "_Cameras", seconds: float) -> None:
    lags, last, memory, start = defaultdict(list), {}, [], None
    for line in process.stdout:
        now, result = time.monotonic(), json.loads(line)
        start = start or now
        camera, elapsed = int(result["source"].rpartition("/")[2]), now - start
        last[camera] = elapsed
        if elapsed > WARM_UP:
            lags[camera].append(now - server.sent[camera][result["frame"]])
        if elapsed >= seconds * (len(memory) + 1) / 10:
            memory.append(_resident_megabytes(process.pid))
        if elapsed > 0.75 * seconds:
            server.stopped.add(0)
        if elapsed >= seconds:
            break
    print("| Camera | Results a second | Median lag | 99% | Worst | Last result |")
    print("| --- " * 6 + "|")
    for camera, each in sorted(lags.items()):
        figures = " | ".join(f"{1000 * lag:.0f} ms" for lag in np.percentile(each, [50, 99, 100]))
        rate = len(each) / (last[camera] - WARM_UP)
        print(f"| {camera} | {rate:.1f} | {figures} | {last[camera]:.0f} s |")
    print("Resident MB after each tenth of the time:", *memory)


def _resident_megabytes(pid: int) -> int:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)


def _jpegs(video: Path) -> list[bytes]:
    files = []
    for frame in islice(read_video(video), 300):
        Image.fromarray(frame.image).resize(SIZE).save(file := io.BytesIO(), "JPEG", quality=85)
        files.append(file.getvalue())
    return files


class _Cameras(ThreadingHTTPServer):
    def __init__(self, jpegs: list[bytes]) -> None:
        super().__init__(("127.0.0.1", 0), _Camera)
        self.jpegs = jpegs
        self.sent: dict[int, list[float]] = defaultdict(list)
        """When each frame was due, so that a camera held up by its reader counts as lag."""
        self.stopped: set[int] = set()


class _Camera(BaseHTTPRequestHandler):
    server: _Cameras

    def do_GET(self) -> None:
        camera, due = int(self.path[1:]), time.monotonic()
        if camera in self.server.stopped:
            return self.send_error(503)
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(ConnectionError):
            for jpeg in islice(cycle(self.server.jpegs), 70 * camera, None):
                if camera in self.server.stopped:
                    return
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.server.sent[camera].append(due)
                self.wfile.write(head.encode() + jpeg + b"\r\n")
                due += 1 / RATE
                time.sleep(max(0, due - time.monotonic()))

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    cyclopts.run(main)
