"""How people move: a Kalman filter for each of a box's x, y and log height.

A state has a row for each axis: the position, the speed, and their covariance as (position²,
position · speed, speed²). Spreads are in the person's own heights, so they hold at any distance.
Speed fades, as people stop and turn. Of a path, only the time and these axes are read.
"""

import math

import numpy as np

from detector.core.arrays import Floats, Indices
from detector.core.jit import kernel, tight_kernel

_ERRORS = (0.06, 0.06, 0.1)
"""Of a sighting, on each axis."""
_SPEEDS = (0.6, 0.15, 0.1)
"""The usual ones, per second."""
_STEADY_SECONDS = 4.0
"""About how long a speed lasts."""
_FREEDOM = 8
"""Errors follow Student's t, since a box now and then takes in a neighbour or loses the legs."""
_IMPOSSIBLE = -1e3


@kernel
def state_after(path: Floats) -> Floats:
    state = np.empty((3, 5))
    _begin(state, path)
    return state


@tight_kernel
def predict(state: Floats, seconds: float, row: Floats) -> None:
    """Move a path's row to where the state will be."""
    for axis in range(3):
        row[1 + axis] = state[axis, 0] + _reach(seconds) * state[axis, 1]


@tight_kernel
def carry(state: Floats, time: float, path: Floats) -> float:
    """Take the state of `time` along a later path, and give that path's log-likelihood."""
    total = 0.0
    for row in path:
        _advance(state, row[0] - time)
        time, height = row[0], math.exp((state[2, 0] + row[3]) / 2)
        for axis in range(3):
            own = state[axis]
            miss, spread = row[1 + axis] - own[0], own[2] + _ERRORS[axis] ** 2
            surprise = (miss / (height if axis < 2 else 1)) ** 2 / spread
            total -= (math.log(spread) + (_FREEDOM + 1) * math.log1p(surprise / _FREEDOM)) / 2
            position_gain, speed_gain = own[2] / spread, own[3] / spread
            own[0] += position_gain * miss
            own[1] += speed_gain * miss
            own[4] -= speed_gain * own[3]
            own[3] -= position_gain * own[3]
            own[2] -= position_gain * own[2]
    return total


@kernel
def continuations(states: Floats, times: Floats, paths: Floats, lengths: Indices) -> Floats:
    """For each state and each path, the log of how much better that state explains the path.

    That is against someone new, who could have begun anywhere. `paths` holds one after another.
    """
    odds, state, first = np.empty((len(states), len(lengths))), np.empty((3, 5)), 0
    for column, length in enumerate(lengths):
        path = paths[first : first + length]
        first += length
        alone = _begin(state, path)
        for row in range(len(states)):
            for axis in range(3):
                for part in range(5):
                    state[axis, part] = states[row, axis, part]
            earlier = times[row] < path[0, 0]
            odds[row, column] = carry(state, times[row], path) - alone if earlier else _IMPOSSIBLE
    return odds


@tight_kernel
def _begin(state: Floats, path: Floats) -> float:
    for axis in range(3):
        own = state[axis]
        own[0], own[1] = path[0, 1 + axis], 0
        own[2], own[3], own[4] = _ERRORS[axis] ** 2, 0, _SPEEDS[axis] ** 2
    return carry(state, path[0, 0], path[1:])


@tight_kernel
def _advance(state: Floats, seconds: float) -> None:
    reach, kept = _reach(seconds), math.exp(-seconds / _STEADY_SECONDS)
    for axis in range(3):
        own, usual = state[axis], _SPEEDS[axis] ** 2
        own[0] += reach * own[1]
        own[1] *= kept
        own[2] += reach * (2 * own[3] + reach * own[4])
        own[2] += usual * _STEADY_SECONDS * (2 * seconds - reach * (3 - kept))
        own[3] = kept * (own[3] + reach * own[4]) + usual * reach * (1 - kept)
        own[4] = kept * kept * own[4] + usual * (1 - kept * kept)


@tight_kernel
def _reach(seconds: float) -> float:
    """How far a speed of 1 gets, as it fades."""
    return _STEADY_SECONDS * (1 - math.exp(-seconds / _STEADY_SECONDS))
