"""Working out which image of a dataset a result file means."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from detector.core.folders import natural_order
from detector.datasets.dataset import Dataset
from detector.datasets.formats import mot
from detector.results.saved import ImageId, ImageName, Reference, VideoFrame


class Matches(NamedTuple):
    samples: list[int]
    closeness: int = 0
    """How much of a path agreed, since Train/pos/1.jpg also resembles Test/pos/1.jpg."""


class Lookup:
    def __init__(self, dataset: Dataset) -> None:
        self._samples = dataset.samples
        self._has_frame_numbers = mot.NAME in dataset.formats

    def find(self, reference: Reference) -> Matches:
        match reference:
            case ImageName(path):
                known = [(n, end) for n, end in _endings(path) if end in self._by_ending]
                closeness, ending = max(known, default=(0, ""))
                return Matches(self._by_ending.get(ending, []), closeness)
            case ImageId(id):
                # Tools that have no ids to hand write the file's name in their place.
                if self._by_id and (id.isdecimal() or id in self._by_id):
                    return Matches(self._by_id.get(id, []))
                return self.find(ImageName(id))
            case VideoFrame(video, number):
                return self._frame(video, number)

    def _frame(self, video: str, number: int) -> Matches:
        if not self._has_frame_numbers:
            if not 1 <= number <= len(self._samples):
                raise ValueError(
                    f"has a frame {number}, but frames stand for the data's {len(self._samples)} "
                    "images in order"
                )
            return Matches([number - 1])
        frames = self._by_id.get(str(number), [])
        for name in (Path(video).stem, *reversed(Path(video).parts)):
            if name in self._sequences:
                return Matches([i for i in frames if self._samples[i].sequence == name], 1)
        if len(self._sequences) > 1:
            raise ValueError(
                "the data has several sequences; give a folder with a file named after each"
            )
        return Matches(frames)

    @cached_property
    def _sequences(self) -> set[str | None]:
        return {sample.sequence for sample in self._samples}

    @cached_property
    def _by_id(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, sample in enumerate(self._samples):
            if sample.image_id is not None:
                found[str(sample.image_id)].append(index)
        return dict(found)

    @cached_property
    def _by_ending(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, sample in enumerate(self._samples):
            for ending in {ending for _, ending in _endings(str(sample.path))}:
                found[ending].append(index)
        return dict(found)


def _endings(path: str) -> Iterator[tuple[int, str]]:
    """Each tail of a path, with its closeness: exact, and without case, suffix or 0-padding."""
    *folders, name = re.split(r"[/\\]+", path)
    loose = natural_order(re.sub(r"\.[a-z][a-z0-9]{1,3}$", "", name.lower()))
    for depth in range(len(folders) + 1):
        parents = "/".join(folders[len(folders) - depth :])
        yield 2 * depth, f"{parents.lower()}//{loose}"
        yield 2 * depth + 1, f"{parents}/{name}"
