"""Working out which image of a dataset a result file means."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from detector.core.folders import natural_order
from detector.datasets.dataset import Dataset
from detector.datasets.formats import mot
from detector.evaluation.scoring import evaluated
from detector.results.mot import frame_numbers
from detector.results.saved import ImageId, ImageName, Reference, VideoFrame


class Matches(NamedTuple):
    samples: list[int]
    closeness: int = 0
    """How much of a path agreed, since Train/pos/1.jpg also resembles Test/pos/1.jpg."""


class Lookup:
    """Names are looked up in every split, and numbers, which clash, only in the evaluated one."""

    def __init__(self, dataset: Dataset, references: Collection[Reference]) -> None:
        self._samples = dataset.samples
        self._evaluated = dict.fromkeys(evaluated(dataset))
        self._is_mot = mot.NAME in dataset.formats
        self._references = references

    def find(self, reference: Reference) -> Matches:
        match reference:
            case ImageName(path):
                known = [(n, end) for n, end in _endings(path) if end in self._by_ending]
                closeness, ending = max(known, default=(0, ""))
                found = self._by_ending.get(ending, [])
                return Matches([i for i in found if i in self._evaluated], closeness)
            case ImageId(id):
                # Tools that have no ids to hand write the file's name in their place.
                if self._by_id and (re.fullmatch("0|[1-9][0-9]*", id) or id in self._by_id):
                    return Matches(self._by_id.get(id, []))
                return self.find(ImageName(id))
            case VideoFrame(video, number):
                return self._mot_frame(video, number) if self._is_mot else self._frame(number)

    def _frame(self, number: int) -> Matches:
        return Matches([self._by_frame[number]] if number in self._by_frame else [])

    def _mot_frame(self, video: str, number: int) -> Matches:
        frames = self._by_id.get(str(number), [])
        for name in map(footage_name, (Path(video).stem, *reversed(Path(video).parts))):
            if sequence := self._sequences.get(name):
                return Matches([i for i in frames if self._samples[i].sequence == sequence], 1)
        if self._has_several_sequences:
            raise ValueError(
                "the data has several sequences; give a folder with a file named after each"
            )
        return Matches(frames)

    @cached_property
    def _by_frame(self) -> dict[int, int]:
        """By the numbers in the images' names, unless only their order fits the results."""
        wanted = {each.number for each in self._references if isinstance(each, VideoFrame)}
        numbers = frame_numbers([self._samples[i].path for i in self._evaluated])
        count = len(self._evaluated)
        if numbers and (wanted <= set(numbers) or max(wanted) > count):
            return dict(zip(numbers, self._evaluated, strict=True))
        if max(wanted) > count:
            cause = f"frames stand for the data's {count} images in order"
            raise ValueError(f"has a frame {max(wanted)}, but {cause}")
        return dict(enumerate(self._evaluated, 1))

    @cached_property
    def _sequences(self) -> dict[str, str | None]:
        names = dict.fromkeys(sample.sequence for sample in self._samples)
        return {footage_name(name or ""): name for name in names}

    @cached_property
    def _has_several_sequences(self) -> bool:
        return len({self._samples[i].sequence for i in self._evaluated}) > 1

    @cached_property
    def _by_id(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index in self._evaluated:
            if (id := self._samples[index].image_id) is not None:
                found[str(id)].append(index)
        return dict(found)

    @cached_property
    def _by_ending(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, sample in enumerate(self._samples):
            for ending in {ending for _, ending in _endings(str(sample.path))}:
                found[ending].append(index)
        return dict(found)


def footage_name(sequence: str) -> str:
    """MOT17 has each sequence three times, named after the detector of its public boxes."""
    return re.sub("-(dpm|frcnn|sdp)$", "", sequence.lower())


def _endings(path: str) -> Iterator[tuple[int, str]]:
    """Each tail of a path, with its closeness: exact, and without case, suffix or 0-padding."""
    *folders, name = re.split(r"[/\\]+", path)
    loose = natural_order(re.sub(r"\.[a-z][a-z0-9]{1,3}$", "", name.lower()))
    for depth in range(len(folders) + 1):
        parents = "/".join(folders[len(folders) - depth :])
        yield 2 * depth, f"{parents.lower()}//{loose}"
        yield 2 * depth + 1, f"{parents}/{name}"
