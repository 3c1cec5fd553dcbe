"""Images that are listed twice, or that two splits share."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from pathlib import Path

from detector.core.folders import natural_order
from detector.datasets.labels import Entry, Reading
from detector.datasets.names import HELD_OUT

_SPLIT_PRECEDENCE = ("train", "val", "test", "trainval", None)
_GLANCE_BYTES = 4096


def distinct(entries: Iterable[Entry], reading: Reading) -> list[Entry]:
    """Each image once, and in one split only."""
    kept: dict[str, Entry] = {}
    leaked = []
    for entry in sorted(entries, key=lambda entry: _SPLIT_PRECEDENCE.index(entry.split)):
        first = kept.setdefault(os.path.normpath(entry.path), entry)
        if first is entry:
            continue
        if first.split == entry.split:
            first.labels += entry.labels
            reading.problems.append(f"{entry.place}: lists {entry.path.name} again; labels merged")
        elif entry.split in ("val", "test"):
            leaked.append(entry)
    for split, count in Counter(entry.split for entry in leaked).items():
        example = next(entry.path for entry in leaked if entry.split == split)
        reading.problems.append(
            f"{example}: is one of {count:,} {split} images that an earlier split also lists; "
            f"left out of {split}"
        )
    # One order whatever the format, so that the same labels give the same split and model.
    return [kept[path] for path in sorted(kept, key=natural_order)]


def report_copies(entries: list[Entry], reading: Reading) -> None:
    """Name the files that are the same, byte for byte, in two splits. Few need to be read."""
    groups = [entries] if _spans_splits(entries) else []
    for likeness in os.path.getsize, _middle, _digest:
        groups = [part for group in groups for part in _alike(group, likeness)]
    for group in groups:
        held = max(group, key=lambda entry: (entry.split == "test", entry.split == "val"))
        other = next(entry for entry in group if entry.split != held.split)
        reading.problems.append(
            f"{held.path}: this {held.split} image is the same as the "
            f"{other.split or 'train'} image {other.path}"
        )


def _alike(entries: list[Entry], likeness: Callable[[Path], Hashable]) -> list[list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        with suppress(OSError):  # measuring the image names the fault
            groups[likeness(entry.path)].append(entry)
    return [group for group in groups.values() if len(group) > 1 and _spans_splits(group)]


def _spans_splits(entries: list[Entry]) -> bool:
    return len({entry.split if entry.split in HELD_OUT else None for entry in entries}) > 1


def _middle(path: Path) -> int:
    with path.open("rb", buffering=0) as file:
        file.seek(os.fstat(file.fileno()).st_size // 2)
        return hash(file.read(_GLANCE_BYTES))


def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()
