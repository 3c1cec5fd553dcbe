"""What training makes of each label, and of each person who seems to lack one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

import numpy as np

from detector.core.arrays import Array, Floats
from detector.core.boxes import PERSON_ASPECT, heights, widths
from detector.datasets.dataset import Sample
from detector.metrics.matching import ImageBoxes
from detector.model.card import Subject
from detector.training.labels import Vetted

_WIDEST_PERSON, _WIDEST, _NARROWEST = 1.5, 2.0, 0.4
"""Times the usual aspect. A wider person sits, lies or is cut off; no box can widen past 2."""


class Reason(IntEnum):
    FITS = 0
    SMALL = 1
    MISSHAPEN = 2
    HIDDEN = 3
    UNRECOGNISABLE = 4
    MISPLACED = 5
    UNLABELLED = 6
    PARTLY_LABELLED = 7
    """Of a whole image, so it has no box."""

    def explain(self, subject: Subject) -> str:
        return {
            Reason.FITS: "learnt from",
            Reason.SMALL: f"under {subject.smallest} px tall",
            Reason.MISSHAPEN: "far from the usual shape",
            Reason.HIDDEN: "behind someone else",
            Reason.UNRECOGNISABLE: "unlike the rest (hidden, cut off or oddly posed)",
            Reason.MISPLACED: "beside a much better match",
            Reason.UNLABELLED: "likely but unlabelled",
        }[self]


VERDICT = np.dtype(
    [
        ("image", int),
        ("reason", int),
        ("box", float, 4),
        ("aligned", float, 4),
        ("score", float),
        ("untidy", bool),
    ]
)
"""`box` is as labelled and `aligned` as learnt from. Labels come first, in the dataset's order."""


def verdicts_on(images: Array | int, boxes: Floats, reason: Reason) -> Array:
    verdicts = np.zeros(len(boxes), VERDICT)
    verdicts["image"], verdicts["reason"] = images, reason
    verdicts["box"] = verdicts["aligned"] = boxes
    return verdicts


def by_geometry(samples: Sequence[Sample], subject: Subject, shapes: bool) -> Array:
    """A verdict on each label from its size and, with `shapes`, from its shape."""
    labels = ImageBoxes.join([sample.people for sample in samples])
    verdicts = verdicts_on(labels.images, labels.xyxy, Reason.FITS)
    if shapes:
        ratio = widths(labels.xyxy) / heights(labels.xyxy) / subject.aspect
        widest = _WIDEST_PERSON if subject.aspect == PERSON_ASPECT else _WIDEST
        verdicts["reason"][(ratio > widest) | (ratio < _NARROWEST)] = Reason.MISSHAPEN
    verdicts["reason"][heights(labels.xyxy) < subject.smallest] = Reason.SMALL
    return verdicts


def applied(samples: Sequence[Sample], verdicts: Array) -> tuple[Vetted, ...]:
    verdicts = verdicts[np.argsort(verdicts["image"], kind="stable")]
    parts = np.split(verdicts, np.searchsorted(verdicts["image"], np.arange(1, len(samples))))

    def vetted(sample: Sample, own: Array) -> Vetted:
        fits, partly = (own["reason"] == why for why in (Reason.FITS, Reason.PARTLY_LABELLED))
        exhaustive = sample.exhaustive and not partly.any()
        kept = replace(sample, people=own["aligned"][fits], ids=None, exhaustive=exhaustive)
        passed_over, untidy = own["box"][~fits & ~partly], bool(own["untidy"].any())
        return Vetted(**vars(kept), passed_over=passed_over, untidy=untidy)

    return tuple(map(vetted, samples, parts))


def labelled_like(samples: Sequence[Sample], vetted: Sequence[Vetted]) -> list[Sample]:
    """Images that were not vetted lack labels just where the vetted ones of their source do."""
    lacking = {sample.source for sample in vetted if sample.untidy and not sample.exhaustive}
    return [
        replace(sample, exhaustive=False)
        if sample.source in lacking and len(sample.people)
        else sample
        for sample in samples
    ]


def summarise(verdicts: Array, subject: Subject) -> str:
    counts = Counter(map(Reason, sorted(verdicts["reason"].tolist())))
    partly = counts.pop(Reason.PARTLY_LABELLED, 0)
    unlabelled, labels = counts.pop(Reason.UNLABELLED, 0), counts.total()
    lines = [f"Learning from {counts.pop(Reason.FITS, 0):,} of {labels:,} labels."]
    lines += [f"  Passed over {n:,} that are {why.explain(subject)}." for why, n in counts.items()]
    if unlabelled:
        lines.append(f"  Not mining {unlabelled:,} places that look like a missing label.")
    if partly:
        lines.append(f"  Not mining the background of {partly:,} images, of untidy sets.")
    return "\n".join(lines)
