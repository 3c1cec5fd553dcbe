"""Where a detection's score comes from.

A stage's margin is a sum over the cells of its window, plus a bias, and the score is the mean of
the margins. So the score divides exactly among the cells that the stages looked at.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from detector.core.arrays import Floats, Pixels
from detector.core.boxes import iou
from detector.core.detections import Detections
from detector.media.images import ImageLike, read_image
from detector.search.cut_off import credit_shares
from detector.search.stage import Candidates, Stage

if TYPE_CHECKING:
    from detector.model.detector import Detector


class Evidence(NamedTuple):
    """One stage's part of a score."""

    region: Floats
    """The window in the image, as x0, y0, x1, y1."""
    cells: Floats
    """What each of its (rows, columns) equal tiles added to the score."""
    bias: float
    """What the stage added whatever it saw, with any credit for legs below the picture."""


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    image: Pixels
    detections: Detections
    evidence: list[list[Evidence]]
    """For each detection, that of each stage."""

    def __repr__(self) -> str:
        return f"<Explanation of {len(self.detections)} detections>"


def explain(model: "Detector", image: ImageLike, **options: Any) -> Explanation:
    witnesses = [_Witness(stage, slides=not n) for n, stage in enumerate(model.stages)]
    pixels = read_image(image)
    found = replace(model, stages=tuple(witnesses)).detect(pixels, **options)
    corner = pixels.shape[1::-1] * 2
    evidence = [
        _retraced(box, witnesses, corner, model.config.search.cut_off) for box in found.xyxy
    ]
    return Explanation(pixels, found, evidence)


class _Witness(Stage):
    """A stage that remembers what it saw, so that the very search of `detect` is explained."""

    def __init__(self, stage: Stage, slides: bool) -> None:
        super().__init__(stage.settings, slides, stage.weights, stage.biases, stage.window.aspect)
        self.seen: list[tuple[Floats, Floats, Floats]] = []
        """For each candidate: where it looked, where it moved the box, and each cell's sum."""

    def judge(self, features: Floats, windows: Floats) -> Candidates:
        found = super().judge(features, windows)
        cells = np.einsum("ncyx,cyx->nyx", features.reshape(-1, *self.window.shape), self.template)
        self.seen += list(zip(windows, found.boxes, cells, strict=True))
        return found


def _retraced(
    box: Floats, witnesses: list[_Witness], corner: tuple[int, ...], cut_off: float
) -> list[Evidence]:
    """Each stage looked where the one before had put the box, so follow that back."""
    evidence, share = [], 1 / len(witnesses)
    for stage in reversed(witnesses):
        moved = np.array([moved for _, moved, _ in stage.seen])
        if stage is witnesses[-1]:
            moved = moved.clip(0, corner)
        box, _, cells = stage.seen[iou(box[None], moved).argmax()]
        bias = float(stage.biases[0] + cut_off * credit_shares(box[None], corner[1])[0])
        evidence.append(Evidence(_region(stage, box), share * cells, share * bias))
    return evidence[::-1]


def _region(stage: Stage, person: Floats) -> Floats:
    window, height = stage.window, person[3] - person[1]
    centre = (person[:2] + person[2:]) / 2 + (0, height * (stage.settings.focus - 0.5))
    half = np.array([window.columns, window.rows]) * height / (2 * window.person)
    return np.concatenate([centre - half, centre + half])
