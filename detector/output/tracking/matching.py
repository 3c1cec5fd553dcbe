"""Deciding who is who, by the log odds that motion and clothes give.

Sightings extend only the tracks that were seen a moment ago. The pieces that this leaves are
joined later, when there is a second of each to go by.
"""

from collections.abc import Sequence

import numpy as np

from detector.core.arrays import Floats, Indices
from detector.output.tracking import motion
from detector.output.tracking.clothes import likeness
from detector.output.tracking.track import Track

OPENING_SECONDS = 1.0
"""How much of a later track's path is compared with an earlier one's motion."""

_KNOWN = 2.0
"""The log odds, before any evidence, of someone known against a newcomer."""
_CLOTHES = 25.0
"""The log odds for each unit of likeness."""
_EVEN_SIGHTING, _EVEN_TRACK = 0.3, 0.28
"""The distances between clothes that say nothing. A whole track's colours are steadier."""
_PER_SECOND_LOST, _PER_SECOND_OUTSIDE = 0.3, 4.0
"""What a gap takes from the log odds, and what more if the person was leaving the picture."""


def match(tracks: Sequence[Track], rows: Floats, clothes: Floats) -> list[tuple[Track, int, float]]:
    """The tracks that were seen, each with its row and the likeness of their clothes."""
    if not (tracks and len(rows)):
        return []
    alike = likeness(_clothes(tracks), clothes, _EVEN_SIGHTING)
    odds = _motion(tracks, rows, np.ones(len(rows), np.int64)) + _CLOTHES * alike
    return [(tracks[i], j, alike[i, j]) for i, j in _assign(odds)]


def joins(ended: Sequence[Track], begun: Sequence[Track]) -> list[tuple[Track, Track, float]]:
    """The pairs of an earlier and a later track that are one person, with the log odds."""
    if not (ended and begun):
        return []
    openings = [track.until(track.first + OPENING_SECONDS) for track in begun]
    odds = _motion(ended, np.concatenate(openings), np.array([len(rows) for rows in openings]))
    odds += _CLOTHES * likeness(_clothes(ended), _clothes(begun), _EVEN_TRACK)
    firsts = np.array([track.first for track in begun])
    scenes = np.array([track.scene for track in begun])
    for row, track in zip(odds, ended, strict=True):
        row[scenes != track.scene] = -np.inf
        row -= (_PER_SECOND_LOST + _PER_SECOND_OUTSIDE * track.left) * abs(firsts - track.last)
    return [(ended[i], begun[j], odds[i, j]) for i, j in _assign(odds)]


def _motion(tracks: Sequence[Track], paths: Floats, lengths: Indices) -> Floats:
    states = np.array([track.state for track in tracks])
    times = np.array([track.last for track in tracks])
    return motion.continuations(states, times, paths, lengths) + _KNOWN


def _clothes(tracks: Sequence[Track]) -> Floats:
    sums = np.array([track.clothes for track in tracks])
    return sums / (np.sqrt((sums * sums).sum(axis=1, keepdims=True)) + 1e-12)


def _assign(odds: Floats) -> list[tuple[int, int]]:
    """The rows and columns of the likeliest assignment."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(np.maximum(odds, 0), maximize=True)
    return [pair for pair in zip(rows.tolist(), columns.tolist(), strict=True) if odds[pair] > 0]
