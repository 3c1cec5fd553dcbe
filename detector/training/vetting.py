"""Deciding, from a scout's opinions, which labels to learn from and where not to mine.

The scout errs, so it is believed only as far as a source is evidently untidy. A tidy source keeps
its hard people and its hard background, which teach the most. Margins are measured from that of
the typical label, since some subjects are harder than others.
"""

from collections.abc import Sequence

import numpy as np

from detector.core.arrays import Array, Floats, Indices, Mask
from detector.core.boxes import around, centres, heights, iou, widths, with_aspect
from detector.datasets.dataset import Sample
from detector.model.card import Card
from detector.training.album import Album, Skipped
from detector.training.scout import Scout, scout_card
from detector.training.verdicts import Reason, applied, by_geometry, verdicts_on

_FEWEST_LABELS = 100
"""With fewer, a scout knows too little to doubt any."""
_LOWEST_TYPICAL = -0.3
"""Nor does one that gives the typical label a lower margin than this."""

_FEWEST_IMAGES = 100
"""For a source to be judged by itself."""
_DOUBTFUL = 1.3
"""How far below the typical margin a label is doubtful. A tenth of INRIA's are, half of COCO's."""
_TIDY, _UNTIDY = 0.15, 0.35
"""The shares of doubtful labels from which, and up to which, a source is treated more strictly."""
_LENIENT, _STRICT = 2.2, 0.8
"""How far below the typical margin a label may then be."""
_TRUSTED_IOU, _LOOSE_IOU = 0.75, 0.55
"""With the best window. A label stays put above the first, and moves all the way at the second."""

_PIXELS_PER_MISTAKE = 15e6
"""In this much true background, at most about one window outscores the typical label."""
_SUSPECTS_PER_SURE = 10
"""For each unlabelled person who outscores the typical label, more score less."""
_UNSAFE, _FEWEST_SURE = 3, 20
"""With that many times the mistakes expected, and at least this many, a source is taken to have
more unlabelled people than the scout can find, and so to be untidy."""
_SAFE_BACKGROUND = 1 / 3
"""The background around an untidy source's people is passed over if this part of all is left."""


def vet(samples: Sequence[Sample], card: Card, skipped: Skipped, workers: int | None) -> Array:
    """A verdict on every label, and on every place that seems to lack one."""
    verdicts = by_geometry(samples, card.subject, shapes=True)
    if np.sum(verdicts["reason"] == Reason.FITS) < _FEWEST_LABELS:
        return verdicts
    album = Album(applied(samples, verdicts), scout_card(card), skipped, workers)
    scout = Scout.train(album)
    if scout is None:
        return verdicts
    opinions = _opinions(album, scout, verdicts)
    if _typical(opinions, _sources(samples)) < _LOWEST_TYPICAL:
        return verdicts
    return judged(samples, opinions, card.subject.aspect)


def _opinions(album: Album, scout: Scout, verdicts: Array) -> Array:
    """Each label's best window and its margin, then whatever the scout finds in the background."""
    verdicts, strangers = verdicts.copy(), []
    rows = np.flatnonzero(verdicts["reason"] == Reason.FITS)
    starts = np.searchsorted(verdicts["image"][rows], np.arange(len(album.samples) + 1))
    numbers = range(len(album.samples))
    for image, opinion in album.visit(scout.opinion, numbers, (), "Checking labels"):
        own = rows[starts[image] : starts[image + 1]]
        verdicts["aligned"][own], verdicts["score"][own] = opinion.people[1:]
        verdicts["reason"][own[opinion.misplaced]] = Reason.MISPLACED
        strangers.append(verdicts_on(image, opinion.strangers.boxes, Reason.UNLABELLED))
        strangers[-1]["score"] = opinion.strangers.scores
    return np.concatenate([verdicts, *strangers])


def judged(samples: Sequence[Sample], opinions: Array, aspect: float) -> Array:
    verdicts, sources = opinions.copy(), _sources(samples)
    typical = _typical(opinions, sources)
    fits, unlabelled = (opinions["reason"] == why for why in (Reason.FITS, Reason.UNLABELLED))
    verdicts["aligned"][fits] = _realigned(verdicts["box"][fits], verdicts["aligned"][fits], aspect)

    pixels = np.array([np.prod(sample.size or 0) * sample.exhaustive for sample in samples])
    kept, partly = ~unlabelled, np.zeros(len(samples), bool)
    for source in np.unique(sources[verdicts["image"]]):
        own = sources[verdicts["image"]] == source
        rows = np.flatnonzero(own & fits)
        unlike, untidy = _unlike_the_rest(verdicts["score"][rows], typical)
        verdicts["reason"][rows[unlike]] = Reason.UNRECOGNISABLE
        rows = np.flatnonzero(own & unlabelled)
        scores, area = verdicts["score"][rows], pixels[sources == source].sum()
        mistakes = area / _PIXELS_PER_MISTAKE
        sure = np.sum(scores > typical) - mistakes
        kept[rows] = np.argsort(np.argsort(-scores, kind="stable")) < _SUSPECTS_PER_SURE * sure
        untidy |= bool(sure > max(_UNSAFE * mistakes, _FEWEST_SURE))
        verdicts["untidy"][own] = untidy
        # People come in groups, so those without a label are where others have one.
        partly[verdicts["image"][own & ~unlabelled]] = untidy

    if pixels[~partly].sum() < _SAFE_BACKGROUND * pixels.sum():
        partly[:] = False
    images = np.flatnonzero(partly & (pixels > 0))
    unmined = verdicts_on(images, np.zeros((len(images), 4)), Reason.PARTLY_LABELLED)
    return np.concatenate([verdicts[kept], unmined])


def _sources(samples: Sequence[Sample]) -> Indices:
    """A number for each image's source. Those too small to judge alone share one."""
    names = [sample.source for sample in samples]
    _, sources, sizes = np.unique(names, return_inverse=True, return_counts=True)
    return np.where(sizes[sources] >= _FEWEST_IMAGES, sources, -1)


def _typical(opinions: Array, sources: Indices) -> float:
    """The median margin in the tidiest source, so that worse ones cannot lower the standard.

    Nor can an easy one raise it beyond the margin that an SVM asks for.
    """
    labels = opinions[opinions["reason"] == Reason.FITS]
    own = [labels["score"][sources[labels["image"]] == source] for source in np.unique(sources)]
    enough = [scores for scores in own if len(scores) >= _FEWEST_LABELS] or [labels["score"]]
    return min(max(float(np.median(scores)) for scores in enough), 1.0)


def _unlike_the_rest(scores: Floats, typical: float) -> tuple[Mask, bool]:
    """The labels of one source to pass over, and whether it is untidy."""
    if not len(scores):
        return np.zeros(0, bool), False
    lenient = max(typical, float(np.median(scores))) - _LENIENT
    doubtful = np.mean(scores < typical - _DOUBTFUL)
    least = np.interp(doubtful, (_TIDY, _UNTIDY), (lenient, typical - _STRICT))
    return scores < least, bool(doubtful > (_TIDY + _UNTIDY) / 2)


def _realigned(labels: Floats, best: Floats, aspect: float) -> Floats:
    """Labels moved towards their best windows, each keeping its own shape."""
    pairs = zip(with_aspect(labels, aspect), with_aspect(best, aspect), strict=True)
    overlaps = [iou(label[None], window[None]).item() for label, window in pairs]
    pull = np.interp(overlaps, (_LOOSE_IOU, _TRUSTED_IOU), (1, 0))[:, None]
    moved = labels + pull * (best - labels)
    return around(centres(moved), heights(moved) * widths(labels) / heights(labels), heights(moved))
