"""Text files such as train.txt that list the images of a split, for labels in any format."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from detector.core.folders import names_in
from detector.core.text import lines
from detector.datasets.labels import Entry, Reading
from detector.datasets.names import HELD_OUT, folded, is_split, split_named, stem
from detector.media.images import IMAGE_SUFFIXES


class _Mention(NamedTuple):
    split: str | None
    written: str
    folders: list[str]
    """From the inside out."""


_Listing = dict[str, list[_Mention]]
"""By the image's stem."""


def listed_in(file: Path) -> list[str]:
    """The names in a list. VOC's lists for one class follow each name with -1, 0 or 1."""
    return [re.sub(r"\s+(-1|0|1)$", "", line) for _, line in lines(file)]


class SplitLists:
    """Reads each folder's lists once, however many label files lie below it."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._listings: dict[Path, _Listing] = {}

    def divide(self, entries: list[Entry], labels: Path) -> list[Entry]:
        """The entries of `labels`, each once for every split that a list nearby puts it in."""
        # Labels that are a list, a split, or divided already need no more.
        if (
            labels.suffix == ".txt"
            or is_split(labels.stem)
            or any(e.split in HELD_OUT for e in entries)
        ):
            return entries
        for folder in self._places(labels.absolute()):
            if folder not in self._listings:
                self._listings[folder] = _listing(folder, entries)
            if listing := self._listings[folder]:
                splits = [_splits(entry, listing, folder) for entry in entries]
                if any(splits):
                    return self._divided(entries, splits, folder)
        return entries

    def _places(self, labels: Path) -> Iterator[Path]:
        home = labels if labels.is_dir() else labels.parent
        for folder in (home, *home.parents[:2]):
            yield from (folder / "ImageSets" / "Main", folder / "ImageSets")
        yield home
        # Above what was given, lists may be another dataset's.
        given = self._reading.given.absolute()
        yield from (folder for folder in home.parents if folder.is_relative_to(given))
        if home == given and home.name.lower() in ("images", "obj", "annotations"):
            yield home.parent

    def _divided(
        self, entries: list[Entry], splits: list[set[str | None]], folder: Path
    ) -> list[Entry]:
        # A test list alone leaves the rest for training. Otherwise the rest was left out for a
        # reason, as are VOC2012's action images, which label only some of their people.
        complete = any(each & {"train", "trainval"} for each in splits)
        for entry, each in zip(entries, splits, strict=True):
            if not each and (entry.split or not complete):
                each.add("train")
        if rest := [entry for entry, each in zip(entries, splits, strict=True) if not each]:
            self._reading.problems.append(
                f"{rest[0].path}: is one of {len(rest):,} images in none of the lists in {folder}; "
                "left out"
            )
            self._reading.left_out += [entry.path for entry in rest]
        divided = []
        for entry, each in zip(entries, splits, strict=True):
            if each:
                entry.split, *others = each - {"trainval"} or each
                divided += [entry, *(replace(entry, split=split) for split in others)]
        return divided


def _listing(folder: Path, entries: list[Entry]) -> _Listing:
    names = set(names_in(folder, [".txt"]))
    if names:  # Those named after an image hold its labels.
        images = {stem(entry.path.name) for entry in entries}
        names = {name for name in names if stem(name) not in images and split_named(name)}
    if folder.name == "Main":
        names = {name for name in names if is_split(name[:-4])} or names
    listing, suffixes = defaultdict(list), tuple(IMAGE_SUFFIXES)
    for name in sorted(names):
        split = split_named(name)
        for written in listed_in(folder / name):
            *folders, image = folded(written).replace("\\", "/").split("/")
            key = stem(image) if image.endswith(suffixes) else image
            listing[key].append(_Mention(split, written, folders[::-1]))
    return listing


def _splits(entry: Entry, listing: _Listing, home: Path) -> set[str | None]:
    """Of several images with one name, a mention means the one whose folders agree best."""
    mentions = listing.get(stem(entry.path.name), [])
    if not any(mention.folders for mention in mentions):
        return set() if entry.split else {mention.split for mention in mentions}
    by_agreement: dict[int, set[str | None]] = defaultdict(set)
    for split, written, folders in mentions:
        pairs = zip(folders, map(folded, entry.path.parts[-2::-1]), strict=False)
        agreement = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        if agreement or not (entry.split or (folders and _is_another(home / written, entry))):
            by_agreement[agreement].add(split)
    return by_agreement[max(by_agreement, default=0)]


def _is_another(path: Path, entry: Entry) -> bool:
    return path.is_file() and not path.samefile(entry.path)
