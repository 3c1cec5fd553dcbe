"""Plain folders: pos/ holds crops of one centred person each, and neg/ images of nobody."""

from collections.abc import Iterator
from pathlib import Path

from detector.core.boxes import PERSON_ASPECT
from detector.core.folders import subfolder, tree
from detector.datasets.labels import Entry, Label, Reading, from_centre
from detector.datasets.names import images_in
from detector.media.images import image_size

NAME = "pos/ and neg/ folders"

_POSITIVE = ("pos", "positive", "positives")
_NEGATIVE = ("neg", "negative", "negatives")
_PERSON_SHARE = 0.75
"""Of a crop's height, as in the 64x128 window."""
_INRIA_SIZES = {(70, 134), (96, 160)}
"""That window with a margin added."""
_INRIA_PERSON = 96


def find(path: Path) -> list[Path]:
    name = path.name.lower()
    # Beside annotations, pos/ holds whole photographs.
    crops = name in _POSITIVE and not subfolder(path.parent, "annotations", "annotation")
    return [path] if path.is_dir() and (crops or name in _NEGATIVE) else []


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    for image in (image for folder in tree(source) for image in images_in(folder)):
        if source.name.lower() in _NEGATIVE:
            yield Entry(image, str(image))
            continue
        with reading.at(image):
            yield _crop(image)


def _crop(image: Path) -> Entry:
    width, height = image_size(image)
    if width > height:
        raise ValueError(f"is {width}x{height}, and a crop of one standing person is not so wide")
    tall = _INRIA_PERSON if (width, height) in _INRIA_SIZES else _PERSON_SHARE * height
    box = from_centre(width / 2, height / 2, PERSON_ASPECT * tall, tall)
    return Entry(image, str(image), [Label(box, False, str(image))], exhaustive=False)
