"""Rendered clips in which people walk where a test tells them to."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from detector import Detector
from detector.core.boxes import as_boxes, iou
from detector.demo.canvas import HEIGHT, Canvas, rectangle
from detector.demo.figure import STRIDE, Figure
from detector.demo.street import paint_street
from detector.following import follow
from detector.media.encoding import VideoWriter
from detector.media.frames import Frame

SIZE = (400, 240)
MODEL = Detector.load()
_UNITS = HEIGHT / SIZE[1]
_TOPS = [(184, 52, 48), (44, 88, 156), (226, 176, 56), (46, 116, 96)]


@dataclass(frozen=True)
class Walker:
    """`route` maps seconds to the x of the feet, in pixels. Outside its times, nobody is there."""

    route: dict
    ground: float = 205
    height: float = 105
    outfit: int = 0

    def box(self, time):
        if not min(self.route) <= time <= max(self.route):
            return None
        x, half = np.interp(time, list(self.route), list(self.route.values())), 0.205 * self.height
        return [x - half, self.ground - self.height, x + half, self.ground]

    def paint(self, canvas, x):
        colours = (214, 164, 128), (34, 28, 26), _TOPS[self.outfit], (40, 52, 84)
        figure = Figure(*np.array(colours, float), 1.05, 0.6, 0.48, 0.0, True)
        phase = 2 * np.pi * x / (STRIDE * self.height)
        figure.paint(canvas, (x * _UNITS, self.ground * _UNITS), self.height * _UNITS, 1, phase)


@cache
def _street(seed, size):
    canvas = Canvas.blank(size)
    paint_street(canvas, np.random.default_rng(seed))
    return canvas


def film(walkers, seconds, rate=8, street=1, size=SIZE, pillar=None, start=0):
    """The frames. `pillar` is the x range of something that hides whoever is behind it."""
    last, image = None, None
    for index in range(round(start * rate), round(seconds * rate)):
        boxes = [walker.box(index / rate) for walker in walkers]
        if boxes != last:
            canvas = _street(street, size).copy()
            for walker, box in zip(walkers, boxes, strict=True):
                if box:
                    walker.paint(canvas, (box[0] + box[2]) / 2)
            if pillar:
                canvas.fill(rectangle(pillar[0], 0, pillar[1], size[1]) * _UNITS, (150, 140, 130))
            last, image = boxes, canvas.picture()
        yield Frame(image, index, index / rate)


def save(frames, path, rate=8):
    frames = list(frames)
    writer = VideoWriter(path, frames[0].size, rate)
    for frame in frames:
        writer.write(frame.image, frame.time)
    writer.close()
    return path


def followed(frames, model=MODEL, **options):
    """The people, by time."""
    results = follow(model, frames, **options)
    return {frame.time: found for frame, found in results if found is not None}


def ids_of(walker, people, start, stop, shift=lambda time: 0):
    """The ids that the walker has between two times, with None for being missed."""
    ids = set()
    for time, found in people.items():
        if start <= time <= stop:
            overlaps = iou(as_boxes(walker.box(time)) - shift(time), found.xyxy)[0]
            near = found.ids[np.argsort(-overlaps)[: (overlaps > 0.5).sum()]].tolist()
            if ids.isdisjoint(near):
                ids.add(near[0] if near else None)
    return ids


def everyone(people):
    return {id for found in people.values() for id in found.ids.tolist()}
