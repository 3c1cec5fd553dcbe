"""The whole search: the first stage scans, and each later one looks again at what is left.

A candidate's score is the mean of its margins so far.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from detector.core.boxes import with_aspect
from detector.core.settings import SearchSettings
from detector.features import Picture
from detector.search.pyramid import level_heights, tallest_person, tiles
from detector.search.stage import Candidates, Stage
from detector.search.suppression import suppress
from detector.search.window import BATCH

Map = Callable[..., Iterable[Any]]
"""The built-in `map`, or a thread pool's."""


def search(
    picture: Picture,
    stages: Sequence[Stage],
    settings: SearchSettings,
    heights: tuple[float, float],
    floors: Sequence[float] | None = None,
    spread: Map = map,
) -> Candidates:
    """Every candidate that passes all stages, before the final suppression."""
    floors = floors or [stage.settings.floor for stage in stages]
    first, size = stages[0], (picture.width, picture.height)
    aspect = first.window.aspect
    levels = level_heights(
        heights[0], min(heights[1], tallest_person(*size, aspect)), settings.levels_per_octave
    )
    work = [tile for height in levels for tile in tiles(*size, height, first.window)]
    if work:
        forms = dict.fromkeys(form for stage in stages for form in stage.window.features.forms)
        list(spread(picture.octaves, forms))
    found = Candidates.join(list(spread(partial(first.scan, picture, floors[0]), work)))

    for earlier, stage in enumerate(stages[1:], start=1):
        before = distinct(found, settings, aspect)
        batches = [before.boxes[i : i + BATCH] for i in range(0, len(before.boxes), BATCH)]
        found = Candidates.join(list(spread(partial(stage.look, picture), batches)))
        scores = (earlier * before.scores + found.scores) / (earlier + 1)
        found = found._replace(scores=scores).take(scores >= floors[earlier])
    return found


def distinct(found: Candidates, settings: SearchSettings, aspect: float) -> Candidates:
    """The candidates worth another look, best first."""
    boxes = with_aspect(found.boxes, aspect)
    return found.take(suppress(boxes, found.scores, settings.duplicate_iou))
