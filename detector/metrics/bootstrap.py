"""How much the log-average miss rate depends on which images happen to be in the test set."""

import numpy as np

from detector.core.arrays import Floats, Indices, Mask
from detector.core.jit import kernel
from detector.metrics.curve import allowed_false_positives, log_average

RESAMPLES = 1000


def miss_rate_interval(
    scores: Floats, is_hit: Mask, found_in: Indices, people_in: Indices, images: int
) -> tuple[float, float]:
    """The middle 95% of the figure over sets of `images` images drawn with replacement.

    Detections come in order of falling score. `found_in` and `people_in` give the image of each
    detection and each person. The draws are seeded, so every detector meets the same ones.
    """
    random = np.random.default_rng(0)
    people = np.bincount(people_in, minlength=images)
    allowed = allowed_false_positives(images)
    miss_rates = []
    for _ in range(RESAMPLES):
        copies = np.bincount(random.integers(images, size=images), minlength=images)
        if drawn := copies @ people:
            miss_rates.append(1 - _hits_within(allowed, scores, is_hit, found_in, copies) / drawn)
    low, high = np.percentile(log_average(np.array(miss_rates)), [2.5, 97.5])
    return float(low), float(high)


@kernel
def _hits_within(
    allowed: Indices, scores: Floats, is_hit: Mask, found_in: Indices, copies: Indices
) -> Indices:
    """The hits at each allowed number of false positives, with each image counted `copies` times.

    Unlike tracing a whole curve, this stops after the last number, usually early in the ranking.
    """
    result = np.zeros_like(allowed)
    hits = hits_above_this_score = false_positives = done = 0
    for row in range(len(scores)):
        if row and scores[row] != scores[row - 1]:
            hits_above_this_score = hits
        if is_hit[row]:
            hits += copies[found_in[row]]
            continue
        false_positives += copies[found_in[row]]
        while false_positives > allowed[done]:
            result[done] = hits_above_this_score
            done += 1
            if done == len(allowed):
                return result
    result[done:] = hits
    return result
