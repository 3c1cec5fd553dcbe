"""Pascal VOC XML, a file per image. Corners are inclusive, and pixels count from 1."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from detector.core.folders import files_in, names_in, subfolder
from detector.core.text import flag, lines, number, opening, read_text
from detector.datasets.finder import image_folders
from detector.datasets.labels import Box, Entry, Reading
from detector.datasets.names import split_named, stem

NAME = "Pascal VOC XML"

_LABEL_FOLDERS = ("annotations", "labels", "xml", "xmls")


def find(path: Path) -> list[Path]:
    if path.is_file():
        return [path] if path.suffix.lower() == ".xml" or _is_image_set(path) else []
    for folder in (path, *filter(None, (subfolder(path, name) for name in _LABEL_FOLDERS))):
        names = names_in(folder, [".xml"])[:10]
        if any(re.search(r"<annotation[\s>]", opening(folder / name)) for name in names):
            return [folder]
    return []


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    if _is_image_set(source):
        home = source.absolute().parents[2] / "Annotations"
        files = [home / f"{name}.xml" for name in _image_set(source)]
    elif source.is_file():
        home, files = source.parent, [source]
    else:
        home, files = source, files_in(source, [".xml"])
    folders = image_folders(home)
    splits = _splits(home.absolute().parent / "ImageSets" / "Main") if home is source else {}
    for file in files:
        with reading.at(file):
            entry = _entry(file, folders, reading)
            entry.split = splits.get(file.stem)
            yield entry


def _entry(file: Path, folders: list[Path], reading: Reading) -> Entry:
    try:
        root = ElementTree.fromstring(read_text(file).lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(f"not valid XML: {error}") from None
    if root.tag != "annotation":
        raise ValueError(f"expected <annotation>, found <{root.tag}>")
    # Renaming the files leaves <filename> stale, so the label file's own name weighs more.
    written = root.findtext("filename", "").strip() or file.stem
    names = [written, file.stem] if stem(written) == stem(file.name) else [file.stem, written]
    width, height = (root.findtext(f"size/{side}", "").strip() for side in ("width", "height"))
    size = number(width or 0), number(height or 0)
    entry = Entry(reading.images.find(names, folders), str(file), stated_size=size)
    for count, each in enumerate(root.iter("object"), 1):
        with reading.at(place := f"{file}: object {count}"):
            ignore = flag(each.findtext("difficult")) or flag(each.findtext("ignore"))
            reading.label(entry, _text(each, "name"), _box(each), place, ignore)
    return entry


def _box(element: ElementTree.Element) -> Box:
    x0, y0, x1, y1 = (
        number(_text(element, "bndbox", tag)) for tag in ("xmin", "ymin", "xmax", "ymax")
    )
    # Many tools write 0 for the border, although the format has no such pixel.
    left, top = (0 if 0 <= near < 1 else near - 1 for near in (x0, y0))
    return left, top, x1, y1


def _text(element: ElementTree.Element, *tags: str) -> str:
    for tag in tags:
        if (child := element.find(tag)) is None:
            raise ValueError(f"<{tag}> is missing")
        element = child
    return (element.text or "").strip()


def _is_image_set(path: Path) -> bool:
    return path.suffix == ".txt" and path.absolute().parent.parent.name == "ImageSets"


def _image_set(file: Path) -> list[str]:
    """The names in a list. Lists for one class follow each name with -1, 0 or 1."""
    return [re.sub(r"\s+(-1|0|1)$", "", line) for _, line in lines(file)]


def _splits(folder: Path) -> dict[str, str]:
    """The split of each listed image. One that is listed twice stays in the earlier split."""
    lists = {split_named(f.stem): f for f in files_in(folder, [".txt"]) if "_" not in f.stem}
    return {
        name: split
        for split in ("trainval", "test", "val", "train")
        for name in (_image_set(lists[split]) if split in lists else [])
    }
