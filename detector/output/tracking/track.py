"""The sightings that are taken for one person."""

import math

import numpy as np

from detector.core.arrays import Floats
from detector.output.tracking import motion
from detector.output.tracking.paths import MARGIN, TIME

_EVIDENCE = 0.15
"""The margins times seconds that make a track credible."""
_MOST_DOUBT = 1.0
"""However long a track has clung to the scenery, a person who takes it over soon counts."""
_MOST_MARGIN, _MOST_SECONDS = 1.0, 0.2
"""What one sighting can count for."""
_STIR_SECONDS, _STIR_FADES = 0.22, 2.0
"""Stirring must last, since a shadow or a change of light stirs a poster too."""
_TRAVEL = 0.3
"""In heights. The box of a poster jitters less."""
_CLOTHES_FADE = 15.0
"""Seconds over which the remembered colours give way, as the person turns or the light changes."""
_FILLED_SECONDS, _SAFE_SECONDS, _SURE_ODDS = 4.0, 0.8, 3.5
"""Unless a gap is short, its join must be sure for a straight line to say where the person was."""
_VOUCH = 2.0
"""What the likeness of their clothes adds to the margin of someone known."""


class Track:
    """It takes sightings while it is open. Once closed, it can only be joined to a later track."""

    def __init__(self, row: Floats, clothes: Floats, scene: int) -> None:
        self.scene = scene
        """How many cuts came before it."""
        self.path = row[None].copy()
        self.state = motion.state_after(self.path)
        self.clothes = clothes.copy()
        self.first = self.last = self.last_sure = float(row[TIME])
        self.open = True
        self.credible = False
        """It has been seen well enough to look like a person."""
        self.alive = False
        """It has moved, as a poster does not."""
        self.settled = False
        """It is too late to join it to an earlier track."""
        self.left = False
        """It closed on its way out of the picture."""
        self.id = 0
        self.blanks: list[tuple[float, float]] = []
        """The gaps in which it is too unsure where the person was."""
        self._faint_from = math.inf
        self._origin = self.state[:, 0].tolist()
        self._evidence = self._stirred = 0.0

    @property
    def end(self) -> float:
        """When it was last credibly seen. Faint pieces after that are only stepping stones."""
        return min(self.last, self._faint_from)

    def extend(self, row: Floats, clothes: Floats, likeness: float, *, stirring: bool) -> None:
        time, margin = float(row[TIME]), float(row[MARGIN])
        seconds = time - self.last
        motion.carry(self.state, self.last, row[None])
        self.path, self.last = np.concatenate((self.path, row[None])), time
        self.clothes *= math.exp(-seconds / _CLOTHES_FADE)
        self.clothes += clothes
        if margin + _VOUCH * max(likeness, 0) * self.credible >= 0:
            self.last_sure = time
        if not (self.credible and self.alive):
            self._weigh(seconds, stirring and margin >= 0)

    def close(self) -> None:
        """Faint sightings count only if a sure one follows, since they drift onto the scenery."""
        self.open = False
        if self.last_sure < self.last and self.path[0, TIME] <= self.last_sure:
            self.path, self.last = self.until(self.last_sure), self.last_sure
            self.state = motion.state_after(self.path)

    def absorb(self, later: "Track", odds: float) -> None:
        gap = later.first - self.last
        if gap > _FILLED_SECONDS or (gap > _SAFE_SECONDS and odds < _SURE_ODDS):
            self.blanks.append((self.last, later.first))
        if later.credible:
            self._faint_from = later._faint_from
        elif self.credible:
            self._faint_from = self.end
        self.path = np.concatenate((self.path, later.path))
        self.state, self.last, self.last_sure = later.state, later.last, later.last_sure
        self.open, self.left = later.open, later.left
        self.blanks += later.blanks
        self.credible |= later.credible
        self.clothes += later.clothes
        self.alive |= later.alive

    def is_placed(self, time: float) -> bool:
        return self.first <= time <= self.end and not any(a < time < b for a, b in self.blanks)

    def until(self, time: float) -> Floats:
        return self.path[: self.path[:, TIME].searchsorted(time, "right")]

    def forget_before(self, time: float) -> None:
        self.path = self.path[max(len(self.until(time)) - 1, 0) :]
        self.first = float(self.path[0, TIME])
        self.blanks = [blank for blank in self.blanks if blank[1] > time]

    def ahead(self, time: float) -> Floats:
        """The row that is expected at a later time."""
        row = self.path[-1].copy()
        motion.predict(self.state, time - self.last, row)
        return row

    def behind(self, time: float, opening: float) -> Floats:
        """The row that its first `opening` seconds suggest for an earlier time."""
        backwards = self.until(self.first + opening)[::-1].copy()
        backwards[:, TIME] *= -1
        row = self.path[0].copy()
        motion.predict(motion.state_after(backwards), self.first - time, row)
        row[TIME] = time
        return row

    def begin_at(self, row: Floats) -> None:
        self.path, self.first = np.concatenate((row[None], self.path)), float(row[TIME])

    def _weigh(self, seconds: float, stirring: bool) -> None:
        counted = min(seconds, _MOST_SECONDS)
        # The first sighting has no duration until the second comes.
        margins = self.path[:, MARGIN] if len(self.path) == 2 else self.path[-1:, MARGIN]
        self._evidence += counted * sum(min(margin, _MOST_MARGIN) for margin in margins.tolist())
        self._evidence = max(self._evidence, -_MOST_DOUBT)
        self.credible |= self._evidence >= _EVIDENCE
        self._stirred = self._stirred * math.exp(-seconds / _STIR_FADES) + counted * stirring
        x, y, size = (self.state[:, 0] - self._origin).tolist()
        height = math.exp(self._origin[2])
        travel = math.hypot(x / height, y / height, size)
        self.alive |= self._stirred >= _STIR_SECONDS or travel >= _TRAVEL
