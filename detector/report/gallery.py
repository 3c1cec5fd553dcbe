"""Pictures of each detector's worst mistakes."""

import io
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from detector.core.arrays import Floats, Indices
from detector.core.boxes import centres, heights, iou, widths
from detector.core.errors import DetectorError
from detector.core.parallel import each
from detector.datasets.dataset import Sample
from detector.evaluation import Evaluation
from detector.media.images import read_image
from detector.metrics.matching import ImageBoxes

THUMBNAILS = 16
"""The most in one gallery."""
_THUMBNAIL_SIZE = (192, 288)
_CONTEXT = 1.4
_SAME_SPOT = 0.3
"""The IoU from which mistakes in two frames of a video are taken for the same one."""
_FOUND_COLOUR, _LABEL_COLOUR = "#ff3b30", "#2fe06b"


@dataclass(frozen=True, eq=False)
class Mistake:
    sample: Sample
    box: Floats
    detections: Floats
    """The boxes to draw as the detector's."""
    caption: str


@dataclass(frozen=True)
class Thumbnail:
    jpeg: bytes
    path: Path
    caption: str


def galleries(
    evaluations: Sequence[Evaluation], workers: int | None = None
) -> list[tuple[list[Thumbnail], list[Thumbnail]]]:
    """For each evaluation, its false positives and its misses."""
    kinds = (worst_false_positives, worst_misses)
    pictures = thumbnails([kind(one) for one in evaluations for kind in kinds], workers)
    return list(zip(pictures[::2], pictures[1::2], strict=True))


def thumbnails(lists: Sequence[list[Mistake]], workers: int | None) -> list[list[Thumbnail]]:
    """A picture of each mistake whose image can be read. Each image is read once."""
    by_image = defaultdict(list)
    for mistake in chain(*lists):
        by_image[mistake.sample.path].append(mistake)
    made = dict(chain(*each(_thumbnails, by_image.values(), workers=workers)))
    return [[made[mistake] for mistake in mistakes if mistake in made] for mistakes in lists]


def worst_false_positives(evaluation: Evaluation) -> list[Mistake]:
    """Those at or above the threshold, highest score first."""
    found, scores = evaluation.found, evaluation.found_scores
    rows = evaluation.false_positives()
    return [
        Mistake(
            evaluation.samples[found.images[row]],
            found.xyxy[row],
            found.xyxy[[row]],
            f"score {scores[row]:.3g}",
        )
        for row in _varied(rows[scores[rows] >= evaluation.threshold], found, evaluation)
    ]


def worst_misses(evaluation: Evaluation) -> list[Mistake]:
    """People not found at the threshold: lowest score first, and among equals the tallest."""
    people, scores = evaluation.labelled, evaluation.person_scores()
    rows = np.lexsort((-heights(people.xyxy), scores))
    missed = (scores < evaluation.threshold) | np.isinf(scores)
    shown = evaluation.found[evaluation.found_scores >= evaluation.threshold]
    return [
        Mistake(
            evaluation.samples[people.images[row]],
            people.xyxy[row],
            shown.xyxy[shown.images == people.images[row]],
            f"{heights(people.xyxy[[row]])[0]:.0f} px, "
            + ("no match" if math.isinf(scores[row]) else f"score {scores[row]:.3g}"),
        )
        for row in _varied(rows[missed[rows]], people, evaluation)
    ]


def _varied(rows: Indices, boxes: ImageBoxes, evaluation: Evaluation) -> list[int]:
    """The first rows, less those that repeat one at the same spot in another frame of a video."""
    kept: list[int] = []

    def repeats(row: int) -> bool:
        image, others = boxes.images[row], boxes[np.array(kept, int)]
        video = evaluation.samples[image].sequence
        near = iou(boxes.xyxy[[row]], others.xyxy)[0] > _SAME_SPOT
        return video is not None and any(
            other != image and evaluation.samples[other].sequence == video
            for other in others.images[near]
        )

    for row in rows[: 200 * THUMBNAILS]:
        if len(kept) == THUMBNAILS:
            break
        if not repeats(row):
            kept.append(row)
    return kept


def _thumbnails(mistakes: list[Mistake]) -> list[tuple[Mistake, Thumbnail]]:
    path = mistakes[0].sample.path
    try:
        image = Image.fromarray(read_image(path))
    except DetectorError:
        return []
    return [(one, Thumbnail(_jpeg(image, one), path, one.caption)) for one in mistakes]


def _jpeg(image: Image.Image, mistake: Mistake) -> bytes:
    box, size = mistake.box[None], np.array(_THUMBNAIL_SIZE)
    zoom = 1 / (_CONTEXT * max(widths(box)[0] / size[0], heights(box)[0] / size[1], 0.1))
    corner = centres(box)[0] - size / zoom / 2
    thumbnail = _view(image, corner, zoom)
    pen = ImageDraw.Draw(thumbnail)
    for boxes, colour in (
        (mistake.sample.people, _LABEL_COLOUR),
        (mistake.detections, _FOUND_COLOUR),
    ):
        for original in boxes:
            edges = ((original - np.tile(corner, 2)) * zoom).clip(-10, size.max() + 10)
            width = 4 if np.array_equal(original, mistake.box) else 1
            pen.rectangle(edges.tolist(), outline=colour, width=width)
    content = io.BytesIO()
    thumbnail.save(content, "JPEG", quality=80)
    return content.getvalue()


def _view(image: Image.Image, corner: Floats, zoom: float) -> Image.Image:
    """From `corner` on. Unlike resizing, a transform may cross the edge, but it aliases."""
    shrink = int(np.clip(1 / zoom, 1, min(image.size)))
    extent = np.r_[corner, corner + np.divide(_THUMBNAIL_SIZE, zoom)] / shrink
    return (
        image.reduce(shrink)
        .transform(
            _THUMBNAIL_SIZE, Image.Transform.EXTENT, extent.tolist(), Image.Resampling.BILINEAR
        )
        .convert("RGB")
    )
