"""Templates that are a few mixtures of channels, each with its own pattern over the cells.

Features are (n, channels, cells) here. Mixtures and patterns are orthonormal rows, so an SVM on
what they leave of the features has the objective of the whole template.
"""

import numpy as np

from detector.core.arrays import Floats

_SAMPLED = 2000
"""Windows enough to tell how the channels vary."""


def leading_patterns(template: Floats, features: Floats, rank: int) -> Floats:
    """Those that account for most of the variance of the scores.

    Ranked by their weights alone, channels that hardly vary would crowd out the rest.
    """
    sample = features[:: max(len(features) // _SAMPLED, 1)]
    channels = np.hstack(list(sample - sample.mean(axis=0)))
    variances, axes = np.linalg.eigh(channels @ channels.T)
    return leading_rows((axes * np.sqrt(variances.clip(0))).T @ template, rank)


def leading_rows(matrix: Floats, rank: int) -> Floats:
    """Orthonormal rows that span as much of a matrix's rows as that many can."""
    return np.linalg.svd(matrix, full_matrices=False)[2][:rank].astype(np.float32)
