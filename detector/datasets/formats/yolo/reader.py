"""Pairing YOLO's images with their label files. One with no file, or an empty one, shows nobody."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from detector.core.folders import names_in, subfolder, tree
from detector.core.text import lines, opening, spaced_numbers
from detector.datasets.finder import image_folders
from detector.datasets.formats import kitti
from detector.datasets.formats.common import openings
from detector.datasets.formats.yolo import description
from detector.datasets.formats.yolo.description import Classes, Splits
from detector.datasets.formats.yolo.rows import shape_of
from detector.datasets.labels import Entry, Reading
from detector.datasets.names import folded, images_in, split_named, split_of, stem
from detector.media.images import IMAGE_SUFFIXES

_YOLO_ROW = re.compile(r"\s*[\d.]+,?\s+[-.\d]")
_MOT_ROW = re.compile(r"\d+,-?\d+,")


def find(path: Path) -> list[Path]:
    if path.is_file():
        listing = path.suffix.lower() == ".txt" and description.is_image_list(path)
        return [path] if listing or path.suffix.lower() in description.SUFFIXES else []
    if file := description.description_in(path):
        return [file]
    images = subfolder(path, "images") or _counterpart(path, "labels", "images") or path
    if labels := _counterpart(images, "images", "labels"):
        folders = [folder for folder in tree(labels) if names_in(folder, [".txt"])]
        if folders and not any(map(kitti.SIGNATURE.match, openings(folders[0], ".txt"))):
            return [images]
    return [images] if _has_labels_beside(images) else []


def _has_labels_beside(images: Path) -> bool:
    stems = set(map(stem, names_in(images, IMAGE_SUFFIXES)))
    files = [name for name in names_in(images, [".txt"]) if stem(name) in stems]
    if first := next(filter(None, (opening(images / name).strip() for name in files)), None):
        return not (kitti.SIGNATURE.match(first) or _MOT_ROW.match(first))
    return len(files) == len(stems) > 0


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    classes, splits = _contents(source, reading)
    files = _LabelFiles(classes, reading)
    for split, images in splits.items():
        entries = list(files.entries(images, split))
        if any(entry.place != str(entry.path) for entry in entries):
            yield from entries
        elif images:
            # Far likelier unlabelled than a whole split with nobody in it.
            reading.problems.append(f"{images[0].parent}: has no label files; left out")
    # Any one outline may fit a pose by chance, but not most of them.
    if len(files.possible_poses) > files.outlines / 2:
        reading.errors.append(
            f"{files.possible_poses[0]}: could be an outline, or a box and a pose; "
            "for poses, add kpt_shape to data.yaml"
        )
    if not classes and reading.other_classes and reading.is_person("person"):
        reading.problems.append(f"{source}: nothing names the classes, so 0 is taken as person")


def _contents(source: Path, reading: Reading) -> tuple[Classes | None, Splits]:
    if source.is_dir():
        return _classes_near(source), _splits_below(source)
    home = source.parent
    if source.suffix.lower() not in description.SUFFIXES:
        images = list(description.images_of(source, image_folders(source), reading))
        classes = description.classes_among([home])
        return classes or _classes_near(images[0].parent if images else home), {None: images}
    stated = description.parsed(source)
    splits = description.splits_in(stated, source, reading)
    if splits is None:
        splits = _splits_below(subfolder(home, "images") or home)
    return description.classes_in(stated) or _classes_near(home), splits


@dataclass
class _LabelFiles:
    classes: Classes | None
    reading: Reading
    outlines: int = 0
    possible_poses: list[str] = field(default_factory=list)

    def entries(self, images: list[Path], split: str | None) -> Iterator[Entry]:
        by_folder = defaultdict(list)
        for image in images:
            by_folder[image.parts[:-1]].append(image)
        for among in by_folder.values():
            files, orphaned = self._files_for(among[0].parent)
            for image in among:
                file = files.get(stem(image.name)) or files.get(folded(image.name))
                entry = Entry(image, str(file or image), relative=True, split=split)
                if file:
                    with self.reading.at(file):
                        self._add_labels(entry, file)
                elif orphaned:
                    entry.exhaustive = False  # its labels may be those, under an earlier name
                yield entry

    def _files_for(self, folder: Path) -> tuple[dict[str, Path], bool]:
        """The label files of a folder of images by stem, and whether any lacks its image."""
        homes = [folder, *filter(None, [_counterpart(folder, "images", "labels")])]
        files = {stem(name): home / name for home in homes for name in names_in(home, [".txt"])}
        names = names_in(folder, IMAGE_SUFFIXES)
        spare = files.keys() - map(stem, names)
        spare = spare and spare - set(map(folded, names))
        orphans = [files[name] for name in sorted(spare) if _YOLO_ROW.match(opening(files[name]))]
        self.reading.problems += [f"{file}: its image is missing from {folder}" for file in orphans]
        return files, bool(orphans)

    def _add_labels(self, entry: Entry, file: Path) -> None:
        for place, line in lines(file):
            with self.reading.at(place):
                kind, *values = spaced_numbers(line)
                shape = shape_of(values, self.classes is not None and self.classes.keypoints)
                self.outlines += shape.outline
                if shape.may_be_pose:
                    self.possible_poses.append(place)
                else:
                    self.reading.check_score(shape.score, file)
                self.reading.label(entry, self._class_name(kind), shape.box, place)

    def _class_name(self, kind: float) -> str:
        if kind < 0 or not kind.is_integer() or (self.classes and kind not in self.classes.names):
            raise ValueError(f"no class has the number {kind:g}")
        digits = str(int(kind))
        if self.reading.is_person(digits):
            return digits
        return (self.classes.names if self.classes else {0: "person"}).get(int(kind), digits)


def _counterpart(folder: Path, old: str, new: str) -> Path | None:
    """The folder whose path has `new` in place of the last `old`, such as labels/train."""
    parts = folder.absolute().parts
    for index in reversed(range(len(parts))):
        if parts[index].lower() == old:
            other = subfolder(Path(*parts[:index]), new)
            other = other and other.joinpath(*parts[index + 1 :])
            return other if other and other.is_dir() else None
    return None


def _classes_near(images: Path) -> Classes | None:
    """The class names that a folder of images, its labels or the root above them hold."""
    images = images.absolute()
    labels = _counterpart(images, "images", "labels")
    depth = 2 if split_named(images.name) or split_named(images.parent.name) else 1
    return description.classes_among([*filter(None, [labels]), images, *images.parents[:depth]])


def _splits_below(root: Path) -> Splits:
    splits: Splits = defaultdict(list)
    for folder in tree(root):
        splits[split_of(folder.relative_to(root).parts)] += images_in(folder)
    return splits
