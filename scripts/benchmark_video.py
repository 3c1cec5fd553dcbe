"""Time the whole `detector detect` command against a read-and-detect loop in OpenCV 4."""

import math
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import av
import cv2
import cyclopts
import numpy as np

from detector.media.images import write_image
from detector.media.video import read_video

PEER = """
import itertools, pathlib, sys, time
import cv2

source, limit = pathlib.Path(sys.argv[1]), int(sys.argv[2])
hog = cv2.HOGDescriptor()
hog.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
if source.is_dir():
    images = (cv2.imread(str(path)) for path in sorted(source.iterdir()))
else:
    capture = cv2.VideoCapture(str(source))
    images = (capture.read()[1] for _ in range(limit))
start = time.perf_counter()
for image in itertools.islice(images, limit):
    hog.detectMultiScale(image, winStride=(8, 8))
print((time.perf_counter() - start) / limit)
"""
PEER_PIXELS = 50_000_000
"""OpenCV is timed on the first frames, up to this many pixels, and without its start-up."""


def main(video: Path, *, peer_python: Path, hd_frames: int = 400, photos: int = 1000) -> None:
    """Print frames per second of wall-clock time, on every core that this process may use.

    Parameters
    ----------
    video
        OpenCV's vtest.avi. The 1080p video and the photos are made from it.
    peer_python
        An interpreter that has OpenCV 4, the last with HOGDescriptor.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        hd, album = _enlarge(video, folder / "hd.mp4", hd_frames), _cut(video, folder, photos)
        marked = ["-o", folder / "marked.mp4"]
        cases = [
            (video.name, video, [[], marked, ["--track"]]),
            ("1080p H.264", hd, [[], marked]),
            (f"{photos:,} photos, 320x240", album, [[], ["-o", folder / "marked"]]),
        ]
        _ours(next(album.iterdir()), [])  # compiles, if this is the first run
        print("| Input | Options | Whole command | Frames/s | OpenCV frames/s | Ratio |")
        print("| --- | --- | --- | --- | --- | --- |")
        for name, source, variants in cases:
            peer = _peer(peer_python, source)
            for options in variants:
                frames, seconds = _ours(source, options)
                print(
                    f"| {name} | {' '.join(['--json', *map(str, options[:1])])} | {seconds:.1f} s "
                    f"| {frames / seconds:.0f} | {peer:.1f} | {frames / seconds / peer:.1f} |",
                    flush=True,
                )


def _ours(source: Path, options: list[str | Path]) -> tuple[int, float]:
    """OpenCV's 128 px window holds a person of 96 px, so both search for the same people."""
    command = [sys.executable, "-m", "detector", "detect", source, "--min-height", "96", "--json"]
    start = time.perf_counter()
    lines = subprocess.run([*command, *options], check=True, capture_output=True).stdout
    return lines.count(b"\n"), time.perf_counter() - start


def _peer(python: Path, source: Path) -> float:
    files = list(source.iterdir()) if source.is_dir() else [source]
    with read_video(files[0]) as video:
        pixels = math.prod(next(video).image.shape[:2])
        limit = min(PEER_PIXELS // pixels, max(len(files), video.length or 1))
    # A cap meant for BLAS must not hold the peer back.
    environment = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key}
    command = [python, "-c", PEER, source, str(limit)]
    return 1 / float(subprocess.check_output(command, env=environment))


def _enlarge(video: Path, path: Path, frames: int) -> Path:
    """High profile at 8 Mbit/s, as cameras record."""
    with av.open(video) as source, av.open(path, "w") as target:
        stream = target.add_stream("libx264", 25, {"preset": "superfast", "b": "8M"})
        stream.width, stream.height = 1920, 1080
        for number, frame in enumerate(islice(source.decode(video=0), frames)):
            frame.pts, frame.time_base = number, 1 / stream.codec_context.framerate
            frame.pict_type = av.video.frame.PictureType.NONE
            target.mux(stream.encode(frame))
        target.mux(stream.encode())
    return path


def _cut(video: Path, folder: Path, count: int) -> Path:
    album = folder / "photos"
    album.mkdir()
    frames = [
        cv2.resize(frame.image, (768, 576)) for frame in islice(read_video(video), 0, 700, 20)
    ]
    random = np.random.default_rng(0)
    for number in range(count):
        top, left = random.integers((576 - 240, 768 - 320))
        crop = frames[number % len(frames)][top : top + 240, left : left + 320]
        write_image(album / f"{number:04d}.jpg", crop)
    return album


if __name__ == "__main__":
    cyclopts.run(main)
