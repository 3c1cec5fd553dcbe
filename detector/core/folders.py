"""Listing folders, without the litter that other computers leave in them."""

import os
import re
from collections.abc import Collection
from pathlib import Path


def listing(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, without the hidden files that macOS and editors leave."""
    if not folder.is_dir():
        return []
    with os.scandir(folder) as found:
        return [each for each in found if not each.name.startswith((".", "__MACOSX"))]


def names_in(folder: Path, suffixes: Collection[str]) -> list[str]:
    endings = tuple(suffixes)
    found = (each for each in listing(folder) if each.name.lower().endswith(endings))
    return sorted(each.name for each in found if not each.is_dir())


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    return [folder / name for name in names_in(folder, suffixes)]


def folders_in(folder: Path) -> list[Path]:
    return sorted(folder / each.name for each in listing(folder) if each.is_dir())


def tree(folder: Path) -> list[Path]:
    """The folder and all below it. Links are followed, each folder once."""
    found, seen = [folder], {folder.resolve()}
    for parent in found:
        for child in folders_in(parent):
            if child.resolve() not in seen:
                seen.add(child.resolve())
                found.append(child)
    return found


def subfolder(folder: Path, *names: str) -> Path | None:
    """The first of `names` that is a folder inside `folder`, in any letter case."""
    found = {each.name.lower(): each for each in folders_in(folder)}
    return next((found[name] for name in names if name in found), None)


def natural_order(text: str) -> str:
    """A sort key that puts frame9 before frame10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), text)
