"""CVAT's XML, for images or for video. Pixels and frames count from 0."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from detector.core.detections import Detections
from detector.core.text import flag, number, opening
from detector.datasets.finder import image_folders
from detector.datasets.formats.common import files_at, from_xml
from detector.datasets.labels import (
    IGNORE_FLAGS,
    NOWHERE,
    Box,
    Entry,
    Reading,
    enclosing,
    from_centre,
    from_corner,
)
from detector.datasets.names import LABEL_FOLDERS, images_in, split_named

NAME = "CVAT XML"

_SIGNATURE = re.compile(r"<annotations[\s>]")
_FRAME = re.compile("frame_([0-9]+)")


def find(path: Path) -> list[Path]:
    files = [path] if path.is_file() else files_at(path, ".xml")
    return [f for f in files if f.suffix.lower() == ".xml" and _SIGNATURE.search(opening(f))]


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    root = from_xml(source, "annotations")
    reader = _images if root.find("image") is not None else _video
    return reader(root, source, reading)


def write_drafts(
    path: Path, images: Mapping[str, tuple[tuple[int, int], Detections]], label: str, note: str
) -> None:
    """Save each named image's size and detections, marked as a model's. Hidden ones are ignored."""

    def add(parent: Element, **texts: str) -> Element:
        for tag, text in texts.items():
            SubElement(parent, tag).text = "".join(filter(str.isprintable, text))
        return parent

    root = add(Element("annotations"), version="1.1")
    task = SubElement(SubElement(root, "meta"), "task")
    add(task, name=note, size=str(len(images)), mode="annotation")
    kind = add(SubElement(SubElement(task, "labels"), "label"), name=label)
    tick = SubElement(SubElement(kind, "attributes"), "attribute")
    add(tick, name="ignore", mutable="False", input_type="checkbox", default_value="false")
    add(tick, values="false")
    for index, (name, ((width, height), found)) in enumerate(images.items()):
        image = SubElement(root, "image", id=str(index), name=name)
        image.attrib |= {"width": str(width), "height": str(height)}
        for row, edges in enumerate(found.xyxy):
            hidden = found.hidden is not None and bool(found.hidden[row])
            box = SubElement(image, "box", label=label, source="auto", occluded=f"{hidden:d}")
            box.attrib |= zip(
                ("xtl", "ytl", "xbr", "ybr"), map("{:.2f}".format, edges), strict=True
            )
            SubElement(box, "attribute", name="ignore").text = str(hidden).lower()
    indent(root)
    ElementTree(root).write(path, "utf-8", xml_declaration=True)


def _images(root: Element, source: Path, reading: Reading) -> Iterator[Entry]:
    usual = image_folders(source)
    subsets = {image.get("subset", "") for image in root.iterfind("image")}
    folders = {subset: [*(folder / subset for folder in usual), *usual] for subset in subsets}
    for count, image in enumerate(root.iterfind("image"), 1):
        with reading.at(place := f"{source}: image {count}"):
            subset = image.get("subset", "")
            path = reading.images.find([_value(image, "name")], folders[subset])
            size = number(image.get("width") or 0), number(image.get("height") or 0)
            entry = Entry(path, place, stated_size=size, split=split_named(subset))
            for shape in image:
                if shape.tag != "tag":
                    reading.label(entry, _value(shape, "label"), _box(shape), place, _ignore(shape))
            yield entry


def _video(root: Element, source: Path, reading: Reading) -> Iterator[Entry]:
    if len(root.findall("meta//task")) > 1:
        raise ValueError("holds several videos; export each task, or choose CVAT for images")
    frames = _frames(root, source)
    for track_id, track in enumerate(root.iterfind("track"), 1):
        with reading.at(place := f"{source}: track {track_id}"):
            for frame, box, shape in _positions(track, frames):
                name = _value(track, "label")
                reading.label(frames[frame], name, box, place, _ignore(shape), track_id)
    yield from frames.values()


def _frames(root: Element, source: Path) -> dict[int, Entry]:
    images = _numbered(source, number(root.findtext("meta/*/size") or 0))
    width, height = (root.findtext(f"meta//original_size/{side}") for side in ("width", "height"))
    size, video = (number(width or 0), number(height or 0)), source.resolve().parent.name
    return {
        frame: Entry(image, str(source), stated_size=size, tracked=True, sequence=video)
        for frame, image in images.items()
    }


def _numbered(source: Path, size: float) -> dict[int, Path]:
    """A video's frames are saved under their numbers. Pictures keep their names and order.

    The file names no image, so any pictures would do. Those outside the export are not taken.
    """
    home = source.resolve().parent
    export = home.parent if home.name.lower() in LABEL_FOLDERS else home
    inside = (folder for folder in image_folders(source) if folder.resolve().is_relative_to(export))
    if not (choices := list(filter(None, map(images_in, inside)))):
        raise ValueError("the frames are missing; export them too, with Save images")
    for images in choices:
        if frames := {int(m[1]): each for each in images if (m := _FRAME.fullmatch(each.stem))}:
            return frames
    images = next((each for each in choices if len(each) == size), max(choices, key=len))
    if size and size != len(images):
        raise ValueError(f"labels {size:g} frames, but {images[0].parent} has {len(images)}")
    return dict(enumerate(images))


def _positions(track: Element, frames: dict[int, Entry]) -> Iterator[tuple[int, Box, Element]]:
    """A track's box in each frame where it is in view, moving evenly between those written."""
    shapes = {int(number(_value(shape, "frame"))): shape for shape in track}
    written = sorted(shapes)
    for start, end in pairwise([*written, *written[-1:]]):
        if flag(shapes[start].get("outside")):
            continue
        if start not in frames:
            raise ValueError(f"the image of frame {start} is missing")
        first, last = _box(shapes[start]), _box(shapes[end])
        yield start, first, shapes[start]
        between = range(start + 1, end)
        for frame in between if len(between) < len(frames) else frames:
            if frame in between and frame in frames:
                share = (frame - start) / (end - start)
                x0, y0, x1, y1 = (a + share * (b - a) for a, b in zip(first, last, strict=True))
                yield frame, (x0, y0, x1, y1), shapes[start]


def _box(shape: Element) -> Box:
    def numbers(*keys: str) -> list[float]:
        return [number(_value(shape, key)) for key in keys]

    angle = math.radians(number(shape.get("rotation", 0)))
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    match shape.tag:
        case "box":
            x0, y0, x1, y1 = numbers("xtl", "ytl", "xbr", "ybr")
            if not angle:
                return x0, y0, x1, y1
            w, h = x1 - x0, y1 - y0
            return from_centre(x0 + w / 2, y0 + h / 2, w * cos + h * sin, w * sin + h * cos)
        case "ellipse":
            x, y, rx, ry = numbers("cx", "cy", "rx", "ry")
            width, height = 2 * math.hypot(rx * cos, ry * sin), 2 * math.hypot(rx * sin, ry * cos)
            return from_centre(x, y, width, height)
        case "mask":
            return from_corner(*numbers("left", "top", "width", "height"))
        case "polygon":
            points = (point.partition(",") for point in _value(shape, "points").split(";"))
            return enclosing([(number(x), number(y)) for x, _, y in points])
    return NOWHERE


def _ignore(shape: Element) -> bool:
    """CVAT's own `occluded` does not say by how much, so such a person stays one."""
    attributes = shape.findall("attribute")
    return any(flag(a.text) for a in attributes if a.get("name", "").lower() in IGNORE_FLAGS)


def _value(element: Element, key: str) -> str:
    if (value := element.get(key)) is None:
        raise ValueError(f"<{element.tag}> has no {key}")
    return value
