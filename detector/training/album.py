"""Visiting the training images, in parallel and without repeating work."""

import logging
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from functools import partial
from typing import TypeVar

import numpy as np

from detector.core.errors import DetectorError
from detector.core.parallel import each
from detector.model.card import Card
from detector.search.stage import Stage
from detector.training.labels import Vetted
from detector.training.photo import Photo, Proposals, UnreadableImage

Job = TypeVar("Job")
Result = TypeVar("Result")


class Skipped:
    """The images that could not be read. Each is reported once."""

    def __init__(self, images: int) -> None:
        # More than this is no stray file, but a missing disk or a worker without the data.
        self._most = min(max(images // 10, 3), images // 2)
        self._reported: set[str] = set()

    def report(self, error: UnreadableImage) -> None:
        if str(error) in self._reported:
            return
        self._reported.add(str(error))
        if len(self._reported) > self._most:
            raise DetectorError(f"{error}; too many images are unreadable to go on")
        logging.getLogger("detector").warning("warning: %s; it is skipped", error)


class Album:
    """The images of one cascade's training, whose finished stages may only grow."""

    def __init__(
        self, samples: Sequence[Vetted], card: Card, skipped: Skipped, workers: int | None
    ) -> None:
        self.samples, self.card = samples, card
        self.order = np.random.default_rng(card.config.training.seed).permutation(len(samples))
        """Shuffled, so that any stretch of it represents the whole."""
        self._skipped, self._workers = skipped, workers
        self._proposed: dict[int, dict[bool, Proposals]] = {}

    def visit(
        self,
        function: Callable[[Photo], Result],
        numbers: Iterable[int],
        earlier: tuple[Stage, ...],
        description: str,
    ) -> Generator[tuple[int, Result], None, None]:
        """Yield the number and the result of each image that can be read, in order."""
        jobs = [(n, self.samples[n], dict(self._proposed.get(n, {}))) for n in map(int, numbers)]
        work = partial(_visit, function, self.card, earlier)
        with closing(readable(work, jobs, description, self._skipped, self._workers)) as outcomes:
            for index, (result, proposed) in outcomes:
                number = jobs[index][0]
                self._proposed[number] = proposed
                yield number, result


def _visit(
    function: Callable[[Photo], Result],
    card: Card,
    earlier: tuple[Stage, ...],
    job: tuple[int, Vetted, dict[bool, Proposals]],
) -> tuple[Result, dict[bool, Proposals]]:
    number, sample, proposed = job
    return function(Photo(number, sample, card, earlier, proposed)), proposed


def readable(
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    description: str,
    skipped: Skipped,
    workers: int | None,
) -> Generator[tuple[int, Result], None, None]:
    """Yield the index and the result of each job whose image can be read, in order."""
    with closing(each(partial(_attempt, function), jobs, description, workers)) as outcomes:
        for index, outcome in enumerate(outcomes):
            if isinstance(outcome, UnreadableImage):
                skipped.report(outcome)
            else:
                yield index, outcome


def _attempt(function: Callable[[Job], Result], job: Job) -> Result | UnreadableImage:
    try:
        return function(job)
    except UnreadableImage as error:
        return error
