"""The whole search: the first stage scans, and each later one looks again at what is left.

A candidate's score is the mean of its margins so far.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from detector.core.boxes import with_aspect
from detector.core.settings import SearchSettings
from detector.features import Picture
from detector.search.cut_off import credit_shares
from detector.search.pyramid import Tile, levels
from detector.search.stage import Candidates, Stage
from detector.search.suppression import suppress
from detector.search.window import BATCH

if TYPE_CHECKING:
    from detector.search.ignoring import Ignored

Map = Callable[..., Iterable[Any]]
"""The built-in `map`, or a thread pool's."""


def search(
    picture: Picture,
    stages: Sequence[Stage],
    settings: SearchSettings,
    heights: tuple[float, float],
    floors: Sequence[float] | None = None,
    spread: Map = map,
    ignored: "Ignored | None" = None,
) -> Candidates:
    """Every candidate that passes all stages, before the final suppression."""
    floors = floors or [stage.settings.floor for stage in stages]
    pyramid = levels(picture.size, heights, settings, stages[0].window)
    if ignored:
        pyramid = ignored.cut(pyramid, picture.size, stages[0].window)
    work = [tile for level in pyramid.values() for tile in level]
    found = scan(picture, stages, work, settings, floors[0], spread)
    return refine(picture, found, stages[1:], settings, floors[1:], spread)


def scan(
    picture: Picture,
    stages: Sequence[Stage],
    work: Sequence[Tile],
    settings: SearchSettings,
    floor: float,
    spread: Map = map,
) -> Candidates:
    """The first stage's candidates in these tiles."""
    if work:
        forms = dict.fromkeys(form for stage in stages for form in stage.window.features.forms)
        list(spread(picture.octaves, forms))
    found = Candidates.join(list(spread(partial(stages[0].scan, picture, floor), work)))
    return _credited(found, picture, settings)


def refine(
    picture: Picture,
    found: Candidates,
    stages: Sequence[Stage],
    settings: SearchSettings,
    floors: Sequence[float] | None = None,
    spread: Map = map,
    looks: int = 1,
) -> Candidates:
    """Let each stage look again at candidates whose scores are the mean of `looks` margins."""
    for index, stage in enumerate(stages):
        if not len(found.scores):
            break
        before = distinct(found, settings, stage.window.aspect)
        batches = [before.boxes[i : i + BATCH] for i in range(0, len(before.boxes), BATCH)]
        found = Candidates.join(list(spread(partial(stage.look, picture), batches)))
        found = _credited(found, picture, settings)
        scores = ((looks + index) * before.scores + found.scores) / (looks + index + 1)
        floor = floors[index] if floors else stage.settings.floor
        found = found._replace(scores=scores).take(scores >= floor)
    return found


def distinct(found: Candidates, settings: SearchSettings, aspect: float) -> Candidates:
    """The candidates worth another look, best first."""
    if len(found.scores) < 2:
        return found
    boxes = with_aspect(found.boxes, aspect)
    return found.take(suppress(boxes, found.scores, settings, final=False))


def _credited(found: Candidates, picture: Picture, settings: SearchSettings) -> Candidates:
    if not settings.cut_off or found.windows[:, 3].max(initial=0) <= picture.height:
        return found
    credit = settings.cut_off * credit_shares(found.windows, picture.height)
    return found._replace(scores=found.scores + credit)
