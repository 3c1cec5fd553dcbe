"""Average precision as the COCO benchmark defines it, for one class and all object sizes."""

import numpy as np

from detector.core.arrays import Floats, Indices, Mask
from detector.metrics.curve import envelope
from detector.metrics.matching import IGNORED, ImageBoxes, match

OVERLAPS = np.linspace(0.5, 0.95, 10)
RECALLS = np.linspace(0, 1, 101)
MOST_PER_IMAGE = 100


def average_precisions(
    found: ImageBoxes, scores: Floats, people: ImageBoxes, crowds: ImageBoxes, places: Indices
) -> Floats:
    """One average precision for each of OVERLAPS.

    Each image's detections must come best first. Among equal scores, the image with the lower
    number in `places` ranks first.
    """
    rank_in_image = np.arange(len(found)) - found.starts(len(places))[found.images]
    kept = rank_in_image < MOST_PER_IMAGE
    found, scores = found[kept], scores[kept]
    ranking = np.lexsort((places[found.images], -scores))
    results = []
    for overlap in OVERLAPS:
        matches = match(found, people, crowds, overlap)[ranking]
        results.append(_sampled_precision(matches[matches != IGNORED] >= 0, len(people)))
    return np.array(results)


def _sampled_precision(is_hit: Mask, people: int) -> float:
    # Precision peaks at hits, so the envelope needs no other point.
    ranks = np.flatnonzero(is_hit) + 1
    hits = np.arange(len(ranks)) + 1
    precision = np.append(envelope(hits / ranks), 0)
    return float(precision[np.searchsorted(hits / people, RECALLS)].mean())
