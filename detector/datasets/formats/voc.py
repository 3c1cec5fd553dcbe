"""Pascal VOC XML, a file per image. Corners are inclusive, and pixels count from 1."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element

from detector.core.folders import files_in
from detector.core.text import flag, number
from detector.datasets.finder import image_folders
from detector.datasets.formats import cvat
from detector.datasets.formats.common import folders_with, from_xml, image_names
from detector.datasets.labels import Box, Entry, Reading
from detector.datasets.lists import listed_in

NAME = "Pascal VOC XML"

_SIGNATURE = re.compile(r"<annotation[\s>]")


def find(path: Path) -> list[Path]:
    if path.is_dir():
        return folders_with(path, ".xml", _SIGNATURE)
    is_xml = path.suffix.lower() == ".xml" and not cvat.find(path)
    return [path] if is_xml or _is_image_set(path) else []


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    if _is_image_set(source):
        home = source.absolute().parents[2] / "Annotations"
        files = [home / f"{name}.xml" for name in listed_in(source)]
    else:
        files = files_in(source, [".xml"]) or [source]
    folders = cache(lambda parts: image_folders(Path(*parts)))
    for file in files:
        with reading.at(file):
            yield _entry(file, folders(file.parts[:-1]), reading)


def _entry(file: Path, folders: list[Path], reading: Reading) -> Entry:
    root = from_xml(file, "annotation")
    stated = root.find("size")
    size = None if stated is None else (_side(stated, "width"), _side(stated, "height"))
    path = reading.images.find(image_names(file, root.findtext("filename", "")), folders)
    entry = Entry(path, str(file), stated_size=size)
    for count, each in enumerate(root.iter("object"), 1):
        with reading.at(place := f"{file}: object {count}"):
            if score := each.findtext("score") or each.findtext("confidence"):
                reading.check_score(number(score), file)
            ignore = flag(each.findtext("difficult")) or flag(each.findtext("ignore"))
            reading.label(entry, _text(each, "name"), _box(each), place, ignore)
            # VOC2012's action images label only the people who act.
            if each.find("actions") is not None and each.find("truncated") is None:
                entry.exhaustive = False
    return entry


def _side(size: Element, tag: str) -> float:
    return number(size.findtext(tag, "").strip() or 0)


def _box(element: Element) -> Box:
    if (corners := element.find("bndbox")) is None:
        raise ValueError("<bndbox> is missing")
    x0, y0, x1, y1 = [number(_text(corners, tag)) for tag in ("xmin", "ymin", "xmax", "ymax")]
    # Many tools write 0 for the border, although the format has no such pixel.
    left, top = (0 if 0 <= near < 1 else near - 1 for near in (x0, y0))
    return left, top, x1, y1


def _text(element: Element, tag: str) -> str:
    if (text := element.findtext(tag)) is None:
        raise ValueError(f"<{tag}> is missing")
    return text.strip()


def _is_image_set(path: Path) -> bool:
    return path.suffix == ".txt" and path.absolute().parent.parent.name == "ImageSets"
