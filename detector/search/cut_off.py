"""People whose legs are below the picture.

Features that do not mark the outside see the bottom row repeated where their legs would be, which
costs every margin about the same. Few things at the bottom edge have a head and shoulders, so that
cost can simply be given back.
"""

from detector.core.arrays import Floats

MOST_CUT = 0.48
"""Of a person's height: down to about their waist must be in the picture."""
SMALLEST_CUT = 96
"""The least full height, in pixels, at which half a person is enough to go by."""
_FREE, _FULL = 0.12, 0.35
"""The credit grows between these shares of the height."""


def credit_shares(windows: Floats, bottom: int) -> Floats:
    """From 0 to 1, how much of the credit each window gets for reaching below the row `bottom`."""
    heights = windows[:, 3] - windows[:, 1]
    cut = (windows[:, 3] - bottom) / heights
    return ((cut - _FREE) / (_FULL - _FREE)).clip(0, 1) * (heights >= SMALLEST_CUT)
