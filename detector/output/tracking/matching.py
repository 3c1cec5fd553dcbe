"""Deciding who is who, by the log odds that motion and clothes give.

Sightings extend tracks only where there is no doubt. The pieces that this leaves are joined
later, when there is a second of each to go by.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from detector.core.arrays import Floats, Indices, Mask
from detector.core.jit import tight_kernel
from detector.output.tracking import motion
from detector.output.tracking.clothes import likeness
from detector.output.tracking.track import Track

OPENING_SECONDS = 1.0
"""How much of a later track's path is compared with an earlier one's motion."""

_KNOWN = 2.0
"""The log odds, before any evidence, of someone known against a newcomer."""
_CLOTHES = 25.0
"""The log odds for each unit of likeness."""
_EVEN_SIGHTING, _EVEN_TRACK = 0.36, 0.28
"""The distances between clothes that say nothing. A whole track's colours are steadier."""
_DOUBT = 3.0
"""A match must beat any other reading by these log odds."""
_PER_SECOND_LOST, _PER_SECOND_OUTSIDE = 0.3, 4.0


class Match(NamedTuple):
    track: Track
    sighting: int
    likeness: float
    doubtful: bool


def match(tracks: Sequence[Track], rows: Floats, clothes: Floats) -> list[Match]:
    if not (tracks and len(rows)):
        return []
    alike = likeness(_clothes(tracks), clothes, _EVEN_SIGHTING)
    odds = _motion(tracks, rows, np.ones(len(rows), np.int64)) + _CLOTHES * alike
    chosen = _assign(odds)
    credible = np.array([track.credible for track in tracks])
    return [
        Match(tracks[row], column, alike[row, column], _lead(odds, chosen, credible, row) < _DOUBT)
        for row, column in enumerate(chosen.tolist())
        if column >= 0
    ]


def joins(ended: Sequence[Track], begun: Sequence[Track]) -> list[tuple[Track, Track]]:
    """The pairs of an earlier and a later track that are one person."""
    if not (ended and begun):
        return []
    openings = [track.until(track.first + OPENING_SECONDS) for track in begun]
    odds = _motion(ended, np.concatenate(openings), np.array([len(rows) for rows in openings]))
    odds += _CLOTHES * likeness(_clothes(ended), _clothes(begun), _EVEN_TRACK)
    firsts = np.array([track.first for track in begun])
    scenes = np.array([track.scene for track in begun])
    for row, track in zip(odds, ended, strict=True):
        row[scenes != track.scene] = 0
        row -= (_PER_SECOND_LOST + _PER_SECOND_OUTSIDE * track.left) * abs(firsts - track.last)
    return [(ended[row], begun[column]) for row, column in enumerate(_assign(odds)) if column >= 0]


def _motion(tracks: Sequence[Track], paths: Floats, lengths: Indices) -> Floats:
    states = np.array([track.state for track in tracks])
    times = np.array([track.last for track in tracks])
    return motion.continuations(states, times, paths, lengths) + _KNOWN


def _clothes(tracks: Sequence[Track]) -> Floats:
    sums = np.array([track.clothes for track in tracks])
    return sums / (np.sqrt((sums * sums).sum(axis=1, keepdims=True)) + 1e-12)


def _assign(odds: Floats) -> Indices:
    """Each row's column in the likeliest assignment, or -1."""
    rows, columns = linear_sum_assignment(np.maximum(odds, 0), maximize=True)
    chosen = np.full(len(odds), -1)
    chosen[rows] = np.where(odds[rows, columns] > 0, columns, -1)
    return chosen


@tight_kernel
def _lead(odds: Floats, chosen: Indices, credible: Mask, row: int) -> float:
    """The least that the assignment loses if another credible track takes this one's sighting."""
    least = np.inf
    for rival in range(len(odds)):
        if rival != row and credible[rival]:
            loss = odds[row, chosen[row]] - odds[rival, chosen[row]]
            if chosen[rival] >= 0:
                loss += odds[rival, chosen[rival]] - max(odds[row, chosen[rival]], 0)
            least = min(least, loss)
    return least
