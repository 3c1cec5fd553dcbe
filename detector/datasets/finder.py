"""Finding the image that a label file means."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from detector.core.folders import folders_in, names_in
from detector.datasets.names import (
    IMAGE_FOLDERS,
    LABEL_FOLDERS,
    folded,
    is_split,
    split_named,
    stem,
    telling_words,
)
from detector.media.images import IMAGE_SUFFIXES

_Index = tuple[Path, dict[str, str]]
"""A folder, and its images by each way of spelling them."""


class ImageFinder:
    """Looks names up in any letter case, with or without a suffix, listing each folder once."""

    def __init__(self, problems: list[str]) -> None:
        self._problems = problems
        self._indexes: dict[tuple[Path, str], _Index] = {}
        self._written_in: dict[tuple[Path, str], str] = {}
        self._moved: set[str] = set()

    def find(self, names: Sequence[str], folders: Sequence[Path]) -> Path:
        """The first of `names` that one of `folders` holds."""
        for name in names:
            for below, base in tails(name):
                folder_is_here = False
                for folder in folders:
                    parent, index = self._index(folder, below)
                    if found := index.get(base) or index.get(folded(base)):
                        self._check_folder(name, parent, found)
                        return parent / found
                    folder_is_here |= bool(index)
                if folder_is_here:
                    break  # so a namesake further up is another picture
        if "\ufffd" in names[-1]:
            raise ValueError(f"the name {names[-1]!r:.200} is not UTF-8; save the file as UTF-8")
        raise ValueError(f"the image {names[-1]!r:.200} is missing")

    def _index(self, folder: Path, below: str) -> _Index:
        if (known := self._indexes.get((folder, below))) is None:
            parent = spelt_as_on_disk(folder, below)
            names = names_in(parent, IMAGE_SUFFIXES)
            index = {key(name): name for key in (stem, folded, str) for name in names}
            known = self._indexes[folder, below] = parent, index
        return known

    def _check_folder(self, written: str, parent: Path, found: str) -> None:
        """An image outside the folder that the labels name may be another of the same name."""
        folder = written.strip().replace("\\", "/").rpartition("/")[0]
        last = folder and folded(folder.rpartition("/")[2])
        moved = last not in ("", ".", "..", *IMAGE_FOLDERS) and last != folded(parent.name)
        claim = folder if moved else ""
        if (other := self._written_in.setdefault((parent, found), claim)) != claim:
            raise ValueError(
                f"the image '{claim or other}/{found}' is missing; {parent / found} is another"
            )
        if moved and folder not in self._moved:
            self._moved.add(folder)
            if not PureWindowsPath(folder).root:
                self._problems.append(f"{parent}: stands in for the missing folder {folder!r}")


def tails(written: str) -> Iterator[tuple[str, str]]:
    """A path as folder and name, then with ever fewer of its leading folders.

    Label files often hold the paths of the computer that they were made on.
    """
    *parents, name = written.strip().replace("\\", "/").rstrip("/").split("/")
    for start in range(len(parents) + 1):
        yield "/".join([*parents[start:], ""]), name


def image_folders(labels: Path) -> list[Path]:
    """Where the images of a label file or folder may be, likeliest first."""
    labels = labels.resolve() if labels.name in ("", "..") else labels.absolute()
    home = labels if labels.is_dir() else labels.parent
    likely = [*_near(labels, home, home), *_mirrors(home), *_near(labels, home, home.parent)]
    if split_named(home.name):
        above = _near(labels, home, top := home.parent.parent)
        # ann/val goes with img/val. Other pictures that far up may be anybody's.
        if home.parent.name.lower() not in LABEL_FOLDERS:
            above = [f for f in above if f != top and (is_split(home.name) or f.name == home.name)]
        likely += above
    return list(dict.fromkeys(likely))


def _near(labels: Path, home: Path, base: Path) -> list[Path]:
    inner = [folder for parent in _with_image_folders(base) for folder in folders_in(parent)]
    # Splits often reuse file names, so a folder named after these labels goes first.
    namesakes = [
        f for f in inner if f.name == home.name or f"_{labels.stem}".endswith(f"_{f.name}")
    ]
    if split_named(home.name):
        # test_images belongs to test_labels, but test_day does not to test_night.
        words = telling_words(home.name)
        inner = [f for f in inner if f.parent != home.parent or telling_words(f.name) == words]
    if split := split_named(labels.stem) or split_named(home.name):
        namesakes += [f for f in inner if split_named(f.name) == split]
    return [folder for each in (*namesakes, base) for folder in _with_image_folders(each)]


def _mirrors(home: Path) -> list[Path]:
    """Such as JPEGImages/cam1 for Annotations/cam1."""
    return [
        folder / home.relative_to(top)
        for top in home.parents[:3]
        if top.name.lower() in LABEL_FOLDERS
        for folder in _with_image_folders(top.parent)
    ]


def _with_image_folders(folder: Path) -> list[Path]:
    return [folder, *(each for each in folders_in(folder) if each.name.lower() in IMAGE_FOLDERS)]


def spelt_as_on_disk(folder: Path, below: str) -> Path:
    """A path below a folder, where its folders may be written in another letter case."""
    if (folder / below).is_dir():
        return folder / below
    for part in Path(below).parts:
        alike = (each for each in folders_in(folder) if folded(each.name) == folded(part))
        folder = folder / part if (folder / part).is_dir() else next(alike, folder / part)
    return folder
