"""The tracks that are remembered, and the joining of those that are one person.

A decision is put off until the moment that it concerns is reported, since waiting brings evidence.
"""

import math

from detector.output.tracking.matching import OPENING_SECONDS, joins
from detector.output.tracking.track import Track

MEMORY_SECONDS = 12.0
"""How long a lost person can get their id back."""
_LEAD_SECONDS = 0.35
"""How long before its first sighting a track is settled, so that it can be led in."""
_KEPT_SECONDS = 2.0
"""Of each path's past, for smoothing."""


class Roster:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._told = self._tidied = -math.inf

    def settle(self, time: float) -> list[Track]:
        """Join the tracks that begin or end now, and give those that turn out to be newcomers."""
        newcomers = []
        if any(self._is_due(track, time) for track in self.tracks):
            while self._join(time):
                pass
            newcomers = [t for t in self.tracks if _awaits_a_name(t) and _is_ripe(t, time)]
        for track in newcomers:
            track.settled = True
        self._told = time
        if time - self._tidied >= 1:
            self._forget(time)
        return newcomers

    def _is_due(self, track: Track, time: float) -> bool:
        if _awaits_a_name(track):
            return _is_ripe(track, time)
        begins = self._told < track.first - _LEAD_SECONDS <= time
        ends = self._told <= track.end < time
        return not track.open and (begins or ends)

    def _join(self, time: float) -> bool:
        # Even one sighting, which would get no id, helps to carry someone across a gap.
        ended = [track for track in self.tracks if not track.open]
        begun = [t for t in self.tracks if not t.settled and (t.credible or not t.open)]
        joined = False
        # From the last back, so that a chain of tracks ends up in its first.
        for earlier, later, odds in sorted(joins(ended, begun), key=lambda pair: -pair[1].first):
            wanted = earlier.end < time if earlier.settled else _is_ripe(earlier, time)
            ripe = _is_ripe(later, time) or (wanted and _is_grown(later))
            if ripe and later.first - earlier.end < MEMORY_SECONDS:
                earlier.absorb(later, odds)
                self.tracks.remove(later)
                joined = True
        return joined

    def _forget(self, time: float) -> None:
        self._tidied = time
        self.tracks = [
            track
            for track in self.tracks
            if track.open or time - track.end < (MEMORY_SECONDS if track.credible else 0)
        ]
        for track in self.tracks:
            track.forget_before(time - _KEPT_SECONDS)


def _awaits_a_name(track: Track) -> bool:
    return track.credible and not track.settled


def _is_grown(track: Track) -> bool:
    """Whether waiting would tell no more of how it began."""
    return not track.open or track.last - track.first >= OPENING_SECONDS


def _is_ripe(track: Track, time: float) -> bool:
    return track.first <= time + (_LEAD_SECONDS if _is_grown(track) else 0)
