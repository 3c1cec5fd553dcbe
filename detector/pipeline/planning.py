"""Grouping the sources and naming their outputs, before any work is done."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.files import check_writable
from detector.media.images import IMAGE_SUFFIXES
from detector.pipeline.job import Job
from detector.pipeline.sources import VIDEO_SUFFIXES, Source

_FILM_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv")


@dataclass(frozen=True)
class Part:
    """One video, or a run of pictures."""

    sources: list[Source]
    targets: dict[Source, Path]
    """Where the marked copies go. Pictures that become one video all have the same target."""
    is_sequence: bool
    """The pictures are frames of one film."""

    @property
    def film(self) -> Path | None:
        target = self.targets.get(self.sources[0])
        return target if target and target.suffix.lower() in _FILM_SUFFIXES else None


def output_folder(job: Job) -> Path | None:
    """The output, if it means a folder and not a file."""
    if job.output is None:
        return None
    path = Path(job.output)
    is_folder = path.is_dir() or not path.suffix or os.fspath(job.output).endswith(("/", os.sep))
    return path if is_folder else None


def plan(sources: list[Source], job: Job) -> list[Part]:
    folder = output_folder(job)
    makes_film = not folder and Path(job.output or "").suffix.lower() in _FILM_SUFFIXES
    is_sequence = job.track or job.writes_mot or makes_film
    groups = list(_groups(sources, is_sequence))
    if len(groups) > 1 and job.writes_mot:
        raise DetectorError(f"{job.results}: MOT text holds one video, and there are {len(groups)}")
    targets = {}
    if folder:
        targets = _names_in(folder, sources)
    elif job.output is not None:
        _check_single(Path(job.output), groups)
        targets = dict.fromkeys(sources, Path(job.output))
    _spare_inputs({*targets.values(), *([Path(job.results)] if job.results else [])}, sources)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    return [Part(group, targets, is_sequence) for group in groups]


def _groups(sources: list[Source], by_folder: bool) -> Iterator[list[Source]]:
    def key(source: Source) -> object:
        if source.kind != "picture":
            return source
        return Path(source.address).parent if by_folder else None

    return (list(group) for _, group in groupby(sources, key))


def _check_single(output: Path, groups: list[list[Source]]) -> None:
    suffix = output.suffix.lower()
    if len(groups) > 1 or (len(groups[0]) > 1 and suffix in IMAGE_SUFFIXES):
        raise DetectorError(f"{output}: there are several sources, so the output must be a folder")
    if suffix not in _FILM_SUFFIXES:
        if groups[0][0].kind != "picture" or suffix in VIDEO_SUFFIXES:
            raise DetectorError(f"{output}: video is H.264, so name it .mp4, .mov or .mkv")
        if suffix not in IMAGE_SUFFIXES:
            raise DetectorError(
                f"{output}: name a picture (.jpg, .png), a video (.mp4) or a folder/"
            )
    check_writable(output)


def _names_in(folder: Path, sources: list[Source]) -> dict[Source, Path]:
    """Mirror the inputs' own folders, and number the names that would still clash."""
    paths = {each: Path(each.address) for each in sources if each.kind != "stream"}
    paths = {each: path.parent.resolve() / path.name for each, path in paths.items()}
    root = os.path.commonpath({path.parent for path in paths.values()}) if paths else ""
    names: dict[Source, Path] = {}
    taken: set[str] = set()
    for source in sources:
        name = paths[source].relative_to(root) if source in paths else Path("stream")
        if source.kind != "picture":
            name = name.with_suffix(".mp4")
        elif name.suffix.lower() not in IMAGE_SUFFIXES:
            name = name.with_name(f"{name.name}.jpg")
        options = (name.with_stem(f"{name.stem}-{n}") if n > 1 else name for n in count(1))
        free = next(option for option in options if str(option).casefold() not in taken)
        taken.add(str(free).casefold())
        names[source] = folder / free
    return names


def _spare_inputs(outputs: set[Path], sources: list[Source]) -> None:
    """Like `check_writable`, but in linear time for thousands of files."""
    if existing := {_identity(path): path for path in outputs if path.exists()}:
        for path in (Path(source.address) for source in sources if source.kind != "stream"):
            if path.exists() and (clash := existing.get(_identity(path))):
                check_writable(clash, [path])


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
