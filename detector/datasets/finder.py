"""Finding the image that a label file means."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from detector.core.folders import folders_in, names_in
from detector.datasets.names import split_named, stem
from detector.media.images import IMAGE_SUFFIXES

_IMAGE_FOLDERS = ("images", "jpegimages", "pngimages", "img", "imgs", "frames", "data")


class ImageFinder:
    """Looks names up in any letter case, with or without a suffix, listing each folder once."""

    def __init__(self) -> None:
        self._indexes: dict[tuple[Path, str], tuple[Path, dict[str, str]]] = {}

    def find(self, names: Sequence[str], folders: Sequence[Path]) -> Path:
        """The first of `names` that one of `folders` holds."""
        for name in names:
            for below, base in tails(name):
                for folder in folders:
                    parent, index = self._index(folder, below)
                    if found := index.get(base) or index.get(base.lower()):
                        return parent / found
        raise ValueError(f"the image {names[-1]!r:.200} is missing")

    def _index(self, folder: Path, below: str) -> tuple[Path, dict[str, str]]:
        if (folder, below) not in self._indexes:
            names = names_in(folder / below, IMAGE_SUFFIXES)
            index = {key(name): name for key in (stem, str.lower, str) for name in names}
            self._indexes[folder, below] = folder / below, index
        return self._indexes[folder, below]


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
    bases = [home, home.parent, *([home.parent.parent] if split_named(home.name) else [])]
    split = split_named(labels.stem) or split_named(home.name)
    likely = []
    for base in bases:
        inner = [folder for parent in _with_image_folders(base) for folder in folders_in(parent)]
        # Splits often reuse file names, so a folder named after these labels goes first.
        namesakes = [
            f for f in inner if f.name == home.name or f"_{labels.stem}".endswith(f"_{f.name}")
        ]
        namesakes += [f for f in inner if split and split_named(f.name) == split]
        likely += [folder for each in (*namesakes, base) for folder in _with_image_folders(each)]
    return list(dict.fromkeys(likely))


def _with_image_folders(folder: Path) -> list[Path]:
    return [folder, *(each for each in folders_in(folder) if each.name.lower() in _IMAGE_FOLDERS)]
