"""From a model or its detections to an Evaluation."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from detector.core.boxes import as_boxes
from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.core.parallel import each
from detector.datasets.dataset import Dataset, Sample
from detector.evaluation.figures import Evaluation
from detector.evaluation.subset import EVERYONE, Subset
from detector.evaluation.tracks import follow_samples, score_tracks, why_not_tracks
from detector.media.frames import check_rate
from detector.metrics.matching import ImageBoxes

if TYPE_CHECKING:
    from detector.model import Detector


def evaluate(
    model: "Detector",
    dataset: Dataset,
    min_height: float | None = None,
    *,
    max_height: float | None = None,
    threshold: float | None = None,
    probability: float | None = None,
    subset: Subset = EVERYONE,
    track: bool = False,
    fps: float | None = None,
    threads: int | None = None,
) -> Evaluation:
    """Run `model` over the dataset and score it.

    The heights bound the search only: `subset` says who counts. Precision and recall are read at
    `threshold` or `probability`, or else at the model's own. With `track`, people are followed
    through each sequence, at `fps` frames a second if that is given, and the tracks are scored too.
    """
    threshold = model.threshold_for(threshold, probability)
    dataset = dataset.for_evaluation()
    samples = _counted(dataset)
    if track:
        if obstacle := why_not_tracks(samples):
            raise DetectorError(f"{dataset.name}: cannot score tracks: {obstacle}")
        check_rate(fps)
        found = follow_samples(model, samples, (min_height, max_height), threshold, fps, threads)
        return score(found, replace(dataset, samples=samples), name=model.name, subset=subset)
    detect = partial(
        model.detect, threshold=-math.inf, min_height=min_height, max_height=max_height, threads=1
    )
    found = list(each(detect, [sample.path for sample in samples], "Evaluating", threads))
    return score(found, replace(dataset, samples=samples), threshold, model.name, subset)


def score(
    found: Sequence[Detections],
    dataset: Dataset,
    threshold: float = -math.inf,
    name: str = "detections",
    subset: Subset = EVERYONE,
) -> Evaluation:
    """Score any detector's results, given as one Detections per sample of the dataset.

    Of a root with several splits only one counts, as in `evaluate`.
    """
    kept = evaluated(dataset)
    if len(found) == len(dataset):
        found = [found[index] for index in kept]
    if len(found) != len(kept):
        raise DetectorError(f"{name}: results for {len(found)} images, not all {len(dataset)}")
    dataset = replace(dataset, samples=tuple(dataset.samples[index] for index in kept))
    samples = _counted(dataset)
    pairs = zip(found, dataset.samples, strict=True)
    found = [_as_arrays(one, name, sample) for one, sample in pairs if sample.counted]
    boxes = ImageBoxes.join([one.xyxy for one in found])
    scores = np.concatenate([one.scores for one in found], dtype=np.float64)
    if not (np.isfinite(scores).all() and np.isfinite(boxes.xyxy).all()):
        raise DetectorError(f"{name}: a box or a score is not a finite number")
    if (boxes.xyxy[:, 2:] < boxes.xyxy[:, :2]).any():
        raise DetectorError(f"{name}: a box ends before it starts; give x0, y0, x1, y1, not sizes")
    order = np.lexsort((-scores, boxes.images))
    order = order[subset.admits(boxes.xyxy[order])]
    tracks = None if why_not_tracks(samples, found) else score_tracks(found, samples)
    samples = subset.of(samples)
    if not any(len(sample.people) for sample in samples):
        raise DetectorError(f"{dataset.name}: has no labelled people {subset}")
    return Evaluation(name, samples, boxes[order], scores[order], threshold, tracks, subset)


def evaluated(dataset: Dataset) -> list[int]:
    """The places of the samples that `Dataset.for_evaluation` keeps."""
    kept = [i for i, sample in enumerate(dataset.samples) if sample.role in ("any", "evaluation")]
    if not kept:
        dataset.for_evaluation()  # which says why
    return kept


def _as_arrays(found: Detections, name: str, sample: Sample) -> Detections:
    """Other detectors give lists, a column of scores, or a shapeless nothing."""
    boxes, scores = np.asarray(found.xyxy), np.ravel(found.scores)
    if boxes.shape != (len(scores), 4) and (boxes.size or scores.size):
        raise DetectorError(
            f"{name}: {sample.path.name} has {len(scores)} scores, so its boxes need the shape "
            f"({len(scores)}, 4), not {boxes.shape}"
        )
    return replace(found, xyxy=as_boxes(boxes), scores=scores)


def _counted(dataset: Dataset) -> tuple[Sample, ...]:
    samples = tuple(sample for sample in dataset.samples if sample.counted)
    if not any(len(sample.people) for sample in samples):
        raise DetectorError(f"{dataset.name}: has no labelled people to evaluate on")
    return samples
