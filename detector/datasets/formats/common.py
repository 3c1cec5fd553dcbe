"""What several formats share: XML, and a label file for each image."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

from pydantic import FiniteFloat

from detector.core.folders import files_in, folders_in, names_in, subfolder, tree
from detector.core.text import opening, read_text
from detector.datasets.names import LABEL_FOLDERS

JsonBox = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]

_FILES_TRIED = 20
"""How many of a folder's files are opened to tell its format."""


def from_xml(file: Path, tag: str) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(read_text(file).lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(f"not valid XML: {error}") from None
    if root.tag != tag:
        raise ValueError(f"expected <{tag}>, found <{root.tag}>")
    return root


def files_at(folder: Path, *suffixes: str) -> list[Path]:
    """For formats with one file for many images: those in a folder, or in its labels' folder."""
    homes = folder, subfolder(folder, "annotations"), subfolder(folder, "labels")
    return [file for home in homes if home for file in files_in(home, suffixes)]


def openings(folder: Path, suffix: str) -> Iterator[str]:
    """The beginnings of a folder's first few files that are not empty."""
    texts = (opening(folder / name).strip() for name in names_in(folder, [suffix]))
    return islice(filter(None, texts), _FILES_TRIED)


def folders_with(folder: Path, suffix: str, signature: re.Pattern[str]) -> list[Path]:
    """For formats with a file for each image: the folder, or else all in its labels' folder."""
    inner = [each for each in folders_in(folder) if each.name.lower() in LABEL_FOLDERS]
    for top in (folder, *inner):
        below = tree(top) if top.name.lower() in LABEL_FOLDERS else [top]
        if found := [each for each in below if any(map(signature.search, openings(each, suffix)))]:
            return found
    return []


def image_names(file: Path, written: str) -> list[str]:
    """What a label file's image may be called. Renaming both leaves the written name stale."""
    own = file.stem
    written = written.strip() or own
    same = written.replace("\\", "/").rpartition("/")[2].rpartition(".")[0] == own
    return [written, own] if same else [own, written]
