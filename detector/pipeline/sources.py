"""From files, folders, globs, URLs and camera numbers to a list of pictures and videos."""

import glob
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from detector.core.errors import DetectorError
from detector.core.folders import files_in, natural_order, tree
from detector.media.addresses import VideoSource, camera_number, is_url, public_name
from detector.media.images import IMAGE_SUFFIXES, image_size

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".asf", ".avi", ".dav", ".flv", ".h264", ".h265", ".m2ts", ".m4v", ".mjpeg", ".mkv"}
    | {".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".webm", ".wmv", ".y4m"}
)
# HEIC is not read. Counting it gets each file an error, where FFmpeg would decode one tile.
_PICTURE_SUFFIXES = IMAGE_SUFFIXES | {".heic", ".heif"}
_SUFFIXES = _PICTURE_SUFFIXES | VIDEO_SUFFIXES


@dataclass(frozen=True)
class Source:
    address: str
    kind: Literal["picture", "video", "stream"]
    """A stream is anything that is not a file."""


def find_sources(
    given: Iterable[VideoSource], skip: Path | None = None
) -> tuple[list[Source], list[DetectorError]]:
    """Each source once, in order, and an error for each name that gives none.

    Folders are searched to any depth, except for the subfolder `skip`, where the output goes.
    """
    sources: list[Source] = []
    problems: list[DetectorError] = []
    for name in map(str, given):
        if not name:  # as from an unset shell variable; it does not mean this folder
            problems.append(DetectorError("a source's name is empty"))
        elif is_url(name) or (camera_number(name) is not None and not Path(name).is_dir()):
            sources.append(Source(name, "stream"))
        elif files := list(_files(name, skip)):
            sources += (Source(str(path), _kind(path)) for path in files)
        else:
            cause = "holds no pictures or videos" if Path(name).is_dir() else "no such file"
            problems.append(DetectorError(f"{public_name(name)}: {cause}"))
    return list(dict.fromkeys(sources)), problems


def _files(name: str, skip: Path | None) -> Iterator[Path]:
    if Path(name).is_dir():
        yield from _media_in([Path(name)], skip)
    elif Path(name).exists():
        yield Path(name)
    else:
        matches = glob.iglob(name, recursive=True)  # noqa: PTH207 (pathlib refuses absolute ones)
        yield from _media_in(map(Path, matches), skip)


def _media_in(paths: Iterable[Path], skip: Path | None) -> list[Path]:

    found = []
    for path in paths:
        if path.is_dir():
            folders = tree(path)
            if skip and not path.resolve().is_relative_to(skip.resolve()):
                folders = [f for f in folders if not f.resolve().is_relative_to(skip.resolve())]
            found += [file for folder in folders for file in files_in(folder, _SUFFIXES)]
        elif path.suffix.lower() in _SUFFIXES:
            found.append(path)
    files = (path for path in found if not path.is_dir())
    return sorted(
        files, key=lambda file: (natural_order(str(file.parent)), natural_order(file.name))
    )


def _kind(path: Path) -> Literal["picture", "video"]:
    if path.suffix.lower() in _PICTURE_SUFFIXES:
        return "picture"
    if path.suffix.lower() in VIDEO_SUFFIXES or not path.is_file():
        return "video"
    try:
        image_size(path)
    except DetectorError:
        return "video"
    return "picture"
