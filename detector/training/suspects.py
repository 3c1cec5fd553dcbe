"""A web page of the labels that training doubts, since those are often mistakes."""

import numpy as np

from detector.core.arrays import Array
from detector.core.files import PathLike
from detector.datasets.dataset import Dataset
from detector.model.card import Subject
from detector.report.gallery import Mistake
from detector.report.page import write_galleries
from detector.training.verdicts import Reason

_SHOWN = 96
"""The most pictures for one reason."""
_LIKELIEST_MISTAKES_FIRST = (
    *(Reason.UNLABELLED, Reason.MISPLACED, Reason.UNRECOGNISABLE),
    *(Reason.MISSHAPEN, Reason.HIDDEN, Reason.SMALL),
)


def write_suspects(
    path: PathLike, dataset: Dataset, verdicts: Array, subject: Subject, workers: int | None
) -> None:
    sections = {}
    for reason in _LIKELIEST_MISTAKES_FIRST:
        rows, missing = verdicts[verdicts["reason"] == reason], reason == Reason.UNLABELLED
        worst = rows[np.argsort(rows["score"] * (-1 if missing else 1), kind="stable")[:_SHOWN]]
        if len(rows):
            heading = f"{reason.explain(subject).capitalize()}: {len(worst)} of {len(rows):,}"
            sections[heading] = [
                Mistake(
                    dataset.samples[image],
                    box,
                    box[None] if missing else np.empty((0, 4)),
                    "at " + ", ".join(f"{edge:.0f}" for edge in box),
                )
                for image, box in zip(worst["image"], worst["box"], strict=True)
            ]
    write_galleries(path, f"Suspect labels in {dataset.name}", sections, workers)
