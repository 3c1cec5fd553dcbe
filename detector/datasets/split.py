"""Holding part of a dataset out for validation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from detector.core.errors import DetectorError
from detector.datasets.dataset import Dataset, Sample

Group = list[Sample]
"""A photograph alone, or the frames of one video in order."""


def split(dataset: Dataset, fraction: float, seed: int) -> tuple[Dataset, Dataset]:
    """The training part and a validation part of about `fraction` of the images.

    Each source gives that share of its images with people, and of those without. Videos are held
    out whole, except that the last one drawn is cut once to make up the share. A root's own
    validation and test splits are in neither part.
    """
    if not 0 <= fraction < 1:
        raise DetectorError(f"the validation fraction must be from 0 to below 1, not {fraction}")
    dataset = dataset.for_training()
    random = np.random.default_rng(seed)
    held = {s for groups in _strata(dataset.samples) for s in _draw(groups, fraction, random)}
    return (
        replace(dataset, samples=tuple(s for s in dataset.samples if s not in held)),
        replace(dataset, samples=tuple(s for s in dataset.samples if s in held)),
    )


def _strata(samples: Sequence[Sample]) -> list[list[Group]]:
    groups: dict[object, Group] = defaultdict(list)
    for sample in samples:
        groups[sample.source, sample.sequence or sample.path].append(sample)
    strata: dict[object, list[Group]] = defaultdict(list)
    for group in groups.values():
        strata[group[0].source, group[0].sequence is None, _has_people(group)].append(group)
    return list(strata.values())


def _draw(groups: list[Group], fraction: float, random: np.random.Generator) -> Iterator[Sample]:
    # A video's empty frames do not count, or its share might hold nobody.
    with_people = _has_people(groups[0])

    def counts(sample: Sample) -> bool:
        return not with_people or len(sample.people) > 0

    total = sum(counts(sample) for group in groups for sample in group)
    wanted = min(max(round(fraction * total), fraction > 0), total - 1)
    for index in random.permutation(len(groups)):
        group = groups[index]
        whole = sum(map(counts, group)) <= wanted
        for sample in reversed(group):
            if wanted == 0 and not whole:
                return
            wanted -= counts(sample)
            yield sample


def _has_people(group: Group) -> bool:
    return any(len(sample.people) for sample in group)
