"""Scoring tracks as MOTChallenge does, with the `trackers` package's port of TrackEval."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from detector.core.arrays import Floats, Indices
from detector.core.boxes import iou
from detector.core.detections import Detections
from detector.core.parallel import each
from detector.datasets import frame_rate
from detector.datasets.dataset import Sample
from detector.media.frames import DEFAULT_RATE, Frame
from detector.media.images import read_image

if TYPE_CHECKING:
    from detector.model import Detector

_MATCH_IOU = 0.5


@dataclass(frozen=True)
class TrackFigures:
    mota: float
    idf1: float
    hota: float
    id_switches: int
    people_counted: int
    """How many ids were given."""
    people_labelled: int


def follow_samples(
    model: "Detector",
    samples: Sequence[Sample],
    heights: tuple[float | None, float | None],
    threshold: float | None,
    fps: float | None,
    workers: int | None,
) -> list[Detections]:
    """What `detect --track` finds in each sequence."""
    videos = [samples[frames] for frames in _sequences(samples)]
    work = partial(_follow, model, heights, threshold, fps)
    return [found for video in each(work, videos, "Tracking", workers) for found in video]


def why_not_tracks(samples: Sequence[Sample], found: Sequence[Detections] = ()) -> str | None:
    if any(sample.ids is None for sample in samples):
        return "the labels have no track ids, as MOTChallenge's do"
    for sample, one in zip(samples, found, strict=False):
        if one.ids is None:
            return "the results have no track ids"
        if len(set(one.ids.tolist())) < len(one):
            return f"two boxes in {sample.path} have one id"
    return None


def score_tracks(found: Sequence[Detections], samples: Sequence[Sample]) -> TrackFigures:
    from trackers import eval as trackeval

    clear, identity, hota, counted, labelled = [], [], [], 0, 0
    for frames in _sequences(samples):
        true, given, overlaps = map(
            list, zip(*map(_paired, samples[frames], found[frames]), strict=True)
        )
        clear.append(trackeval.compute_clear_metrics(true, given, overlaps))
        identity.append(trackeval.compute_identity_metrics(true, given, overlaps))
        hota.append(trackeval.compute_hota_metrics(true, given, overlaps))
        counted += len(np.unique(np.concatenate([np.asarray(one.ids) for one in found[frames]])))
        labelled += len(np.unique(np.concatenate(true)))
    whole = trackeval.aggregate_clear_metrics(clear)
    return TrackFigures(
        float(whole["MOTA"]),
        float(trackeval.aggregate_identity_metrics(identity)["IDF1"]),
        float(trackeval.aggregate_hota_metrics(hota)["HOTA"]),
        int(whole["IDSW"]),
        counted,
        labelled,
    )


def _sequences(samples: Sequence[Sample]) -> Iterator[slice]:
    start = 0
    for _, frames in groupby(samples, lambda sample: (sample.sequence, sample.path.parent)):
        yield slice(start, start := start + len(list(frames)))


def _follow(
    model: "Detector",
    heights: tuple[float | None, float | None],
    threshold: float | None,
    fps: float | None,
    samples: Sequence[Sample],
) -> list[Detections]:
    from detector.following import follow

    rate = fps or frame_rate(samples[0].path.parent) or DEFAULT_RATE
    frames = (Frame(read_image(sample.path), n, n / rate) for n, sample in enumerate(samples))
    followed = follow(model, frames, threshold=threshold, heights=heights, threads=1)
    return [found for _, found in followed if found is not None]


def _paired(sample: Sample, found: Detections) -> tuple[Indices, Indices, Floats]:
    """The true and the given ids of one frame, and their IoUs.

    People count however hidden they are. A box that matches any other ignore region is dropped.
    """
    from scipy.optimize import linear_sum_assignment

    ids = np.append(np.asarray(sample.ids), np.asarray(sample.ignored_ids))
    overlaps = iou(np.vstack([sample.people, sample.ignored]), found.xyxy)
    matches = overlaps * (overlaps >= _MATCH_IOU)
    rows, columns = linear_sum_assignment(matches, maximize=True)
    excused = columns[(ids[rows] == 0) & (matches[rows, columns] > 0)]
    kept = np.delete(np.arange(len(found)), excused)
    return ids[ids > 0], np.asarray(found.ids)[kept], overlaps[ids > 0][:, kept]
