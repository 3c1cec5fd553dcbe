"""The best picture of each person."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from detector.core.arrays import Pixels
from detector.core.boxes import areas, heights, intersections
from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.core.files import check_place, numbered, with_time
from detector.media.authorship import check_copy_writable, mark_of
from detector.media.frames import Frame
from detector.media.images import write_image
from detector.media.marks import Mark

_BORDER = 0.1 * np.array([-1, -1, 1, 1])
"""Around the box, in its heights."""
_BETTER = 1.05
"""A smaller gain is not worth converting a frame for."""
_CUT_OFF = 0.3
"""What a picture is worth that touches the frame's edge."""


class Snapshots:
    """Person 7 of `stem` is stem-0007.jpg. `earlier` files go once there is a first frame."""

    def __init__(self, stem: Path, earlier: Iterable[Path], *, live: bool) -> None:
        self._stem, self._earlier, self._live = stem, list(earlier), live
        self._best: dict[int, tuple[float, Pixels]] = {}

    def add(self, frame: Frame, found: Detections) -> None:
        assert found.ids is not None and found.probabilities is not None
        while self._earlier:
            self._earlier.pop().unlink(missing_ok=True)
        boxes = found.xyxy
        covered = np.minimum(intersections(boxes, boxes).sum(axis=1) / areas(boxes) - 1, 0.9)
        whole = (boxes[:, :2] > 1).all(axis=1) & (boxes[:, 2:] + 1 < frame.size).all(axis=1)
        worth = found.probabilities * heights(boxes) * (1 - covered) * np.where(whole, 1, _CUT_OFF)
        if found.hidden is not None:
            worth[found.hidden] = 0
        for id, box, value in zip(found.ids.tolist(), boxes, worth.tolist(), strict=True):
            if id not in self._best or value > _BETTER * self._best[id][0]:
                x0, y0, x1, y1 = (box + _BORDER * (box[3] - box[1])).clip(0).astype(int)
                self._best[id] = value, frame.image[y0 : y1 + 1, x0 : x1 + 1].copy()

    def save(self, id: int) -> Path:
        """Ids start anew with each run, so a live source's names have the time too."""
        path = self._stem.with_name(f"{self._stem.name}.jpg")
        path = with_time(path) if self._live else path
        path = path.with_stem(f"{path.stem}-{id:04d}")
        if self._live:
            path = next(option for option in numbered(path) if not option.exists())
        path.parent.mkdir(parents=True, exist_ok=True)
        write_image(path, self._best.pop(id)[1], mark=Mark.LIVE if self._live else Mark.COPY)
        return path


def check_folder(folder: Path) -> None:
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not nearest.is_dir():
        raise DetectorError(f"{nearest}: is a file, and snapshots need a folder")
    check_place(nearest / "snapshot.jpg")


def earlier_snapshots(
    stems: Iterable[Path], inputs: Iterable[str], overwrite: bool
) -> dict[Path, list[Path]]:
    """By stem, our files that a run replaces. Any other that may be in its way refuses it."""
    ours: dict[Path, list[Path]] = {stem: [] for stem in stems}
    read = {Path(address).resolve() for address in inputs}
    for folder in {stem.parent for stem in ours}:
        for file in folder.glob("*.jpg"):
            named = re.fullmatch(r"(.+)-\d{4,}", file.stem)
            if named and (stem := folder / named[1]) in ours:
                check_copy_writable(file, [file] if file.resolve() in read else [], overwrite)
                if mark_of(file) is Mark.COPY:
                    ours[stem].append(file)
    return ours
