"""Recognising video frames that were saved as numbered files."""

import re
from collections.abc import Iterable
from itertools import groupby

from detector.datasets.checking import Size
from detector.datasets.labels import Entry

MIN_FRAMES = 5
_MIN_FRAMES_AMONG_PHOTOGRAPHS = 30
"""Where sizes keep changing, a few neighbours are alike by chance."""


def mark_sequences(images: Iterable[tuple[Entry, Size]]) -> None:
    """Take each run of numbered files of one folder, name and size for a video.

    `images` are in natural order. Photographs mistaken for frames cost little: they are merely
    held out as a block instead of one by one.
    """
    for naming, named in groupby(images, _naming):
        runs = [[entry for entry, _ in run] for _, run in groupby(named, lambda image: image[1])]
        steady = sum(map(len, runs)) >= MIN_FRAMES * len(runs)
        for frames in runs if naming else []:
            if len(frames) >= (MIN_FRAMES if steady else _MIN_FRAMES_AMONG_PHOTOGRAPHS):
                name = str(frames[0].path)
                for frame in frames:
                    frame.sequence = name


def _naming(image: tuple[Entry, Size]) -> tuple[object, ...] | None:
    entry, _ = image
    before_number = re.match("([^0-9]*)[0-9]", entry.path.stem)
    if entry.photograph or entry.sequence or not before_number:
        return None
    return entry.path.parts[:-1], before_number[1]
