"""From files, folders, globs, URLs and camera numbers to a list of pictures and videos."""

import glob
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from detector.core.errors import DetectorError
from detector.core.folders import files_in, is_litter, natural_order, tree
from detector.media.addresses import VideoSource, camera_number, is_url, public_name
from detector.media.authorship import mark_of
from detector.media.images import IMAGE_SUFFIXES, image_size
from detector.media.opening import RAW_SUFFIXES, UnknownFormat

VIDEO_SUFFIXES = frozenset(
    {".3g2", ".3gp", ".asf", ".avi", ".dav", ".divx", ".dv", ".f4v", ".flv", ".m4v", ".mkv", ".mov"}
    | {".mp4", ".mxf", ".nut", ".ogv", ".qt", ".webm", ".wmv", ".y4m"}
    | {".m2t", ".m2ts", ".m2v", ".mpe", ".mpeg", ".mpg", ".mts", ".tod", ".ts", ".vob", ".vro"}
    | {".264", ".265", ".avc", ".h264", ".h265", ".hevc", ".ivf", ".mjp", ".mjpeg", ".mjpg"}
)
# These are not read. Counting them gets each an error, where FFmpeg would decode a tile or preview.
_UNREAD_SUFFIXES = RAW_SUFFIXES | {".heic", ".heif", ".hif"}
_PICTURE_SUFFIXES = IMAGE_SUFFIXES | _UNREAD_SUFFIXES
_SUFFIXES = _PICTURE_SUFFIXES | VIDEO_SUFFIXES


@dataclass(frozen=True)
class Source:
    address: str
    kind: Literal["picture", "video", "stream"]
    """A stream is anything that is not a file."""
    is_snapshot: bool = False
    """A stream that has answered with one picture."""

    @property
    def is_still(self) -> bool:
        return self.kind == "picture" or self.is_snapshot


def find_sources(
    given: Iterable[VideoSource], skip: Path | None = None
) -> tuple[list[Source], list[DetectorError]]:
    """Each source once, in order, and an error for each name or subfolder that gives none.

    Folders are searched to any depth, except for the subfolder `skip`, where the output goes.
    """
    sources: list[Source] = []
    problems: list[Exception] = []
    for name in map(str, given):
        try:
            sources += _sources(name, skip, problems)
        except (DetectorError, OSError) as error:
            problems.append(error)
    lines = (f"{e.filename}: {e.strerror}" if isinstance(e, OSError) else str(e) for e in problems)
    return list(dict.fromkeys(sources)), list(map(DetectorError, dict.fromkeys(lines)))


def _sources(name: str, skip: Path | None, problems: list[Exception]) -> list[Source]:
    if not name:  # as from an unset shell variable; it does not mean this folder
        raise DetectorError("a source's name is empty")
    if is_url(name) or (camera_number(name) is not None and not Path(name).is_dir()):
        return [Source(name, "stream")]
    path = Path(name)
    if path.exists() and not path.is_dir():
        return [Source(str(path), _kind(path))]
    found = _in_order(_media_in([path] if path.is_dir() else _matches(name), skip, problems))
    if not found:
        cause = "holds no pictures or videos" if path.is_dir() else "no such file"
        raise DetectorError(f"{public_name(name)}: {cause}")
    if not (wanted := [file for file in _without_twins(found) if not _is_marked_copy(file)]):
        raise DetectorError(f"{name}: holds only marked copies; name a file to search it anyway")
    return [Source(str(file), _kind(file)) for file in wanted]


def _matches(pattern: str) -> Iterator[Path]:
    named = set(Path(pattern).parts)
    for match in glob.iglob(pattern, recursive=True):  # noqa: PTH207 (pathlib refuses absolute ones)
        path = Path(match)
        if not any(is_litter(part) and part[0] != "." for part in set(path.parts) - named):
            yield path


def _media_in(
    paths: Iterable[Path], skip: Path | None, problems: list[Exception]
) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            folders = tree(path, problems)
            if skip and not path.resolve().is_relative_to(skip.resolve()):
                folders = [f for f in folders if not f.resolve().is_relative_to(skip.resolve())]
            yield from (file for folder in folders for file in files_in(folder, _SUFFIXES))
        elif path.suffix.lower() in _SUFFIXES:
            yield path


def _in_order(files: Iterable[Path]) -> list[Path]:
    return sorted(
        files, key=lambda file: (natural_order(str(file.parent)), natural_order(file.name))
    )


def _without_twins(files: list[Path]) -> list[Path]:
    """A camera that saves both raw and JPEG has taken one picture."""
    unread = {file for file in files if file.suffix.lower() in _UNREAD_SUFFIXES}
    if not unread:
        return files
    read = {file.with_suffix("") for file in files if file.suffix.lower() in IMAGE_SUFFIXES}
    return [file for file in files if file not in unread or file.with_suffix("") not in read]


def _is_marked_copy(file: Path) -> bool:
    return (mark := mark_of(file)) is not None and mark.is_marked_copy


def _kind(path: Path) -> Literal["picture", "video"]:
    if path.suffix.lower() in _PICTURE_SUFFIXES:
        return "picture"
    if path.suffix.lower() in VIDEO_SUFFIXES or not path.is_file():
        return "video"
    try:
        image_size(path)
    except UnknownFormat:
        return "video"
    except DetectorError:
        pass  # reading it will say why
    return "picture"
