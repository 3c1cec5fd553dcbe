"""Listing folders, without the litter that other computers leave in them."""

import os
import re
from collections.abc import Collection, Iterable
from itertools import takewhile
from pathlib import Path

# What NASes, Windows and macOS add: thumbnails, deleted files and earlier versions.
_LITTER = re.compile(
    r"\.|__MACOSX|(@(eaDir|Recycle|Recently-Snapshot|Transcode|sharebin|tmp)|#recycle|#snapshot"
    r"|\$RECYCLE\.BIN|RECYCLER|System Volume Information|Network Trash Folder)$",
    re.IGNORECASE,
)


def is_litter(name: str) -> bool:
    return _LITTER.match(name) is not None


def listing(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, without hidden files and other litter."""
    if not folder.is_dir():
        return []
    with os.scandir(folder) as found:
        return [each for each in found if not _LITTER.match(each.name)]


def names_in(folder: Path, suffixes: Collection[str]) -> list[str]:
    endings = tuple(suffixes)
    found = (each for each in listing(folder) if each.name.lower().endswith(endings))
    return sorted(each.name for each in found if not each.is_dir())


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    return [folder / name for name in names_in(folder, suffixes)]


def folders_in(folder: Path) -> list[Path]:
    return sorted(folder / each.name for each in listing(folder) if each.is_dir())


def tree(folder: Path, problems: list[Exception] | None = None) -> list[Path]:
    """The folder and all below it. Links are followed, each folder once.

    A subfolder that cannot be read is left out and added to `problems`. Without those, it raises,
    unless it is the lost+found at the top of every Linux drive.
    """
    found, waiting, seen = [], [folder], {folder.resolve()}
    for parent in waiting:
        try:
            children = folders_in(parent)
        except OSError as error:
            if parent is folder or (problems is None and parent.name != "lost+found"):
                raise
            if problems is not None:
                problems.append(error)
            continue
        found.append(parent)
        for child in children:
            if child.resolve() not in seen:
                seen.add(child.resolve())
                waiting.append(child)
    return found


def subfolder(folder: Path, *names: str) -> Path | None:
    """The first of `names` that is a folder inside `folder`, in any letter case."""
    found = {each.name.lower(): each for each in folders_in(folder)}
    return next((found[name] for name in names if name in found), None)


def shared_depth(paths: Iterable[tuple[str, ...]]) -> int:
    """How many of their leading parts all have in common."""
    levels = zip(*paths, strict=False)
    return len(list(takewhile(lambda names: len(set(names)) == 1, levels)))


def natural_order(text: str) -> str:
    """A sort key that puts frame9 before frame10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), text)
