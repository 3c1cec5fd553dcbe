"""The parts of each detection that spoke for a person, and those that spoke against."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from detector.core.arrays import Floats, Pixels
from detector.model.explaining import Evidence, Explanation
from detector.report.plots import as_pixels

_MOST, _PER_ROW = 18, 6
_SIZE = 256
"""The height in pixels at which each detection is drawn."""


def draw_evidence(explanation: Explanation) -> Pixels:
    """The best detections, each beside its evidence: red for a person, and blue against."""
    found = explanation.detections[:_MOST]
    columns, rows = min(max(len(found), 2), _PER_ROW), max(math.ceil(len(found) / _PER_ROW), 1)
    figure = Figure(figsize=(2.6 * columns, 2.9 * rows + 0.4), layout="constrained")
    shown = f"The best {len(found)} of {len(explanation.detections)}"
    figure.suptitle(f"{shown}: red is for, and blue against" if len(found) else "Nothing was found")
    image = Image.fromarray(explanation.image).convert("RGB")
    for row, stages in enumerate(explanation.evidence[:_MOST]):
        axes = figure.add_subplot(rows, columns, row + 1)
        axes.set_title(f"Score {found.scores[row]:.2f}", fontsize="medium")
        _panel(axes, image, stages)
    return as_pixels(figure)


def heat(stages: list[Evidence], frame: Floats, size: tuple[int, int]) -> Floats:
    """What each pixel added to the score, in a picture of this size that shows `frame`."""
    total = np.zeros(size[::-1])
    for region, cells, _ in stages:
        corners = (region.reshape(2, 2) - frame[:2]) / (frame[2:] - frame[:2]) * size
        x0, y0, x1, y1 = np.rint(corners).astype(int).ravel().tolist()
        tiles = Image.fromarray(cells.astype(np.float32))
        spread = np.asarray(tiles.resize((x1 - x0, y1 - y0), Image.Resampling.BILINEAR))
        total[y0:y1, x0:x1] += spread * cells.size / spread.size
    return total


def _panel(axes: Axes, image: Image.Image, stages: list[Evidence]) -> None:
    regions = np.array([stage.region for stage in stages])
    frame = np.r_[regions[:, :2].min(axis=0), regions[:, 2:].max(axis=0)]
    width = math.ceil(_SIZE * (frame[2] - frame[0]) / (frame[3] - frame[1]))
    crop = image.crop(tuple(frame.tolist())).resize((width, _SIZE))
    values = heat(stages, frame, crop.size)
    strength = (values / (np.quantile(abs(values), 0.99) + 1e-12)).clip(-1, 1)[..., None]
    pale = 96 + 0.6 * np.asarray(crop.convert("L"))[..., None]
    colour = np.where(strength > 0, (215, 25, 28), (20, 90, 220))
    tinted = pale + abs(strength) * (colour - pale)
    axes.imshow(np.hstack([np.asarray(crop), tinted.astype(np.uint8)]))
    axes.set_axis_off()
