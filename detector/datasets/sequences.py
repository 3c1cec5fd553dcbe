"""Recognising video frames that were saved as numbered files."""

import re
from collections.abc import Iterable
from itertools import groupby

from detector.datasets.checking import Size
from detector.datasets.labels import Entry

MIN_FRAMES = 5


def mark_sequences(images: Iterable[tuple[Entry, Size]]) -> None:
    """Take each run of numbered files of one folder, name and size for a video.

    `images` are in natural order. Photographs mistaken for frames cost little: they are merely
    held out as a block instead of one by one.
    """
    for likeness, run in groupby(images, _likeness):
        frames = [entry for entry, _ in run]
        if likeness and len(frames) >= MIN_FRAMES:
            name = str(frames[0].path)
            for frame in frames:
                frame.sequence = name


def _likeness(image: tuple[Entry, Size]) -> tuple[object, ...] | None:
    entry, size = image
    before_number = re.match("([^0-9]*)[0-9]", entry.path.stem)
    if entry.photograph or entry.sequence or not before_number:
        return None
    return entry.path.parts[:-1], before_number[1], size
