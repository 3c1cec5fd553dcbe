"""Tiny videos whose content is known, and a model that finds it: a red bar walks to the right."""

import json
import shutil
import subprocess
import time
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from detector.core.boxes import as_boxes
from detector.core.detections import Detections


def picture(step=0, size=(160, 96)):
    image = np.full((size[1], size[0], 3), 90, np.uint8)
    x0, y0, x1, y1 = box_at(step)
    image[y0:y1, x0:x1] = (230, 20, 20)
    return image


def box_at(step):
    left = 10 + 2 * (step % 60)
    return [left, 20, left + 20, 70]


def red_box(image):
    red, green, _ = cv2.split(image)
    x, y, width, height = cv2.boundingRect(((red > 160) & (green < 60)).astype(np.uint8))
    return [x, y, x + width, y + height] if width else None


def write_clip(path, frames=12, *, times=None, codec="libx264", size=(160, 96), **options):
    times = [step / 25 for step in range(frames)] if times is None else times
    index_first = {"movflags": "+faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", options=index_first) as container:
        stream = container.add_stream(codec, 25, {"g": "10"} | options)
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.pix_fmt = "yuv444p" if size[0] % 2 else "yuv420p"
        tick = Fraction(1, 25 if path.suffix in (".avi", ".mpg") else 1000)
        stream.codec_context.time_base = tick
        for step, moment in enumerate(times):
            frame = av.VideoFrame.from_ndarray(picture(step, size))
            frame.pts, frame.time_base = round(moment / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def ffmpeg(*arguments):
    command = [program("ffmpeg"), "-v", "error", "-nostdin", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def probe(path):
    """What another build of FFmpeg makes of each stream, having decoded it without complaint."""
    command = [program("ffprobe"), "-v", "error", "-count_frames", "-show_streams", "-of", "json"]
    done = subprocess.run([*command, path], check=True, capture_output=True, text=True)
    assert not done.stderr
    return {stream["codec_type"]: stream for stream in json.loads(done.stdout)["streams"]}


class RedFinder:
    threshold = 0.0

    def __init__(self, delay=0):
        self.delay = delay

    def probability(self, scores):
        return 1 / (1 + np.exp(-np.asarray(scores)))

    def detect(self, image, **_):
        if self.delay:
            time.sleep(self.delay)
        boxes = as_boxes((red_box(image) if image.ndim == 3 else None) or ())
        scores = np.ones(len(boxes))
        return Detections(boxes, scores, self.probability(scores))
