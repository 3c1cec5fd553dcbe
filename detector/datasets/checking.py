"""The checks that labels of every format pass on their way to becoming samples."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from detector.core.boxes import as_boxes
from detector.core.errors import DetectorError
from detector.core.folders import names_in
from detector.datasets.dataset import Role, Sample
from detector.datasets.labels import MIN_VISIBLE, Box, Entry, Reading
from detector.media.images import IMAGE_SUFFIXES, read_header

Size = tuple[int, int]

_RELATIVE_SLACK = 0.01
"""How far rounding may push a box, given in fractions of the image, past the border."""


def report_unlabelled(entries: Iterable[Entry], reading: Reading) -> None:
    """Name the images that lie among the labelled ones and have no labels themselves."""
    labelled = defaultdict(set)
    for path in (*(entry.path for entry in entries), *reading.left_out):
        labelled[path.parts[:-1]].add(path.name)
    for parts, names in labelled.items():
        folder = Path(*parts)
        if others := [n for n in names_in(folder, IMAGE_SUFFIXES) if n not in names]:
            more = f", nor do {len(others) - 1:,} more in its folder" if others[1:] else ""
            reading.problems.append(f"{folder / others[0]}: has no labels{more}; left out")


def measured(entries: Iterable[Entry], reading: Reading) -> Iterator[tuple[Entry, Size]]:
    """The entries whose images can be read and are the size that was labelled, with that size."""
    for entry in entries:
        with reading.at(entry.place):
            try:
                size, mark = read_header(entry.path)
            except DetectorError as error:
                if not (reading.skip_unreadable and entry.path.is_file()):
                    raise
                reading.problems.append(f"{error}; image left out")
                continue
            if mark and mark.is_marked_copy:
                if entry.labels:
                    reading.problems.append(f"{entry.path}: has our boxes drawn on it; left out")
                continue
            stated = entry.stated_size
            # Some tools write 0 for a size that they do not know.
            if stated is None or stated == size or not all(stated):
                yield entry, size
                continue
            turned = ", as after EXIF rotation" if stated == size[::-1] else ""
            reading.problems.append(
                f"{entry.place}: labelled at {stated[0]:g}x{stated[1]:g} but {entry.path.name} "
                f"is {size[0]}x{size[1]}{turned}; image left out"
            )


def as_sample(entry: Entry, size: Size, source: str, role: Role, reading: Reading) -> Sample:
    people: dict[tuple[Box, int], float] = {}
    ignored: list[tuple[Box, int]] = []
    exhaustive = entry.exhaustive
    for written, ignore, place, track, visible in entry.labels:
        box = _in_pixels(written, size) if entry.relative else written
        if box[2] <= box[0] or box[3] <= box[1]:
            reading.problems.append(f"{place}: the box has no area; left out")
            # Reversed corners still mark somebody, who must not be mined as background.
            exhaustive &= box[2] >= box[0] and box[3] >= box[1]
        elif 0 < box[2] < 2 and 0 < box[3] < 2:
            reading.problems.append(f"{place}: the box is in fractions, not pixels; left out")
            exhaustive = False
        elif ignore:
            ignored.append((box, track))
        elif (in_view := _share_in_view(box, size)) == 0 and not track:
            reading.problems.append(f"{place}: the box lies outside the image; left out")
        elif in_view < MIN_VISIBLE:
            ignored.append((box, track))
        elif (box, track) in people:
            reading.problems.append(f"{place}: the box repeats an earlier one; left out")
        else:
            people[box, track] = min(visible, in_view)
    return Sample(
        entry.path.absolute(),  # cluster workers start in other folders
        as_boxes([box for box, _ in people]),
        as_boxes([box for box, _ in ignored]),
        exhaustive=exhaustive,
        counted=entry.counted,
        sequence=entry.sequence,
        image_id=entry.image_id,
        size=size,
        source=source,
        role=role,
        ids=np.array([track for _, track in people], int) if entry.tracked else None,
        ignored_ids=np.array([track for _, track in ignored], int) if entry.tracked else None,
        visibility=np.array([*people.values()]) if min(people.values(), default=1) < 1 else None,
    )


def _in_pixels(box: Box, size: Size) -> Box:
    def scaled(fraction: float, extent: int) -> float:
        if -_RELATIVE_SLACK <= fraction <= 0:
            return 0
        if 1 <= fraction <= 1 + _RELATIVE_SLACK:
            return extent
        # Fractions are written to about six places; rounding gives the labelled pixel back.
        return round(fraction * extent * 100) / 100

    (x0, y0, x1, y1), (width, height) = box, size
    return scaled(x0, width), scaled(y0, height), scaled(x1, width), scaled(y1, height)


def _share_in_view(box: Box, size: Size) -> float:
    x0, y0, x1, y1 = box
    if x0 >= 0 and y0 >= 0 and x1 <= size[0] and y1 <= size[1]:
        return 1
    across = max(min(x1, size[0]) - max(x0, 0), 0) / (x1 - x0)
    down = max(min(y1, size[1]) - max(y0, 0), 0) / (y1 - y0)
    return across * down
