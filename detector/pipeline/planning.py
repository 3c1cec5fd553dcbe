"""Grouping the sources and naming their outputs, before any work is done."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path, PurePath

from detector.core.errors import DetectorError
from detector.core.files import check_place, holds_data, numbered
from detector.core.folders import shared_depth
from detector.media.addresses import file_stem
from detector.media.authorship import FILM_SUFFIXES, check_copy_writable
from detector.media.images import IMAGE_SUFFIXES
from detector.pipeline.job import Job
from detector.pipeline.sources import VIDEO_SUFFIXES, Source


@dataclass(frozen=True)
class Part:
    """One video, or a run of pictures."""

    sources: list[Source]
    targets: dict[Source, Path]
    """Where the marked copies go. Pictures that become one video all have the same target."""
    is_sequence: bool
    """The pictures are frames of one film."""
    is_camera: bool
    """It cannot wait for its turn, and its film's name gets the time at which it starts."""

    @property
    def film(self) -> Path | None:
        target = self.targets.get(self.sources[0])
        return target if target and target.suffix.lower() in FILM_SUFFIXES else None


def output_folder(job: Job) -> Path | None:
    """The output, if it means a folder and not a file."""
    if job.output is None:
        return None
    path = Path(job.output)
    is_folder = path.is_dir() or not path.suffix or os.fspath(job.output).endswith(("/", os.sep))
    return path if is_folder else None


def plan(sources: list[Source], job: Job, names: Mapping[str, str], *, live: bool) -> list[Part]:
    """`names` are the streams' public ones. Once one is `live`, any other may prove to be."""
    folder = output_folder(job)
    makes_film = not folder and Path(job.output or "").suffix.lower() in FILM_SUFFIXES
    is_sequence = job.track or job.writes_mot or makes_film
    groups = list(_groups(sources, is_sequence))
    if len(groups) > 1 and job.writes_mot:
        raise DetectorError(f"{job.results}: MOT text holds one video, and there are {len(groups)}")
    cameras = {
        source for source in sources if live and source.kind == "stream" and not source.is_still
    }
    targets = {}
    if folder:
        targets = names_in(folder, sources, names)
    elif job.output is not None:
        output = Path(job.output)
        _check_single(output, groups, cameras)
        targets = dict.fromkeys(sources, output) | {
            camera: output.with_stem(f"{output.stem}-{file_stem(names[camera.address])}")
            for camera in cameras
        }
    replaced = dict.fromkeys(path for source, path in targets.items() if source not in cameras)
    _check_targets(list(replaced), sources, job.overwrite)
    if folder:
        folder.resolve().mkdir(parents=True, exist_ok=True)
    return [Part(group, targets, is_sequence, group[0] in cameras) for group in groups]


def _groups(sources: list[Source], by_folder: bool) -> Iterator[list[Source]]:
    def key(source: Source) -> object:
        if source.kind != "picture":
            return source
        return Path(source.address).parent if by_folder else None

    return (list(group) for _, group in groupby(sources, key))


def _check_single(output: Path, groups: list[list[Source]], cameras: set[Source]) -> None:
    suffix = output.suffix.lower()
    if len(groups) - len(cameras) > 1 or (len(groups[0]) > 1 and suffix in IMAGE_SUFFIXES):
        raise DetectorError(f"{output}: there are several sources, so the output must be a folder")
    if suffix not in FILM_SUFFIXES:
        if cameras or not groups[0][0].is_still or suffix in VIDEO_SUFFIXES:
            raise DetectorError(f"{output}: video is H.264, so name it .mp4, .mov or .mkv")
        if suffix not in IMAGE_SUFFIXES:
            raise DetectorError(
                f"{output}: name a picture (.jpg, .png), a video (.mp4) or a folder/"
            )
    check_place(output)


def names_in(folder: Path, sources: list[Source], names: Mapping[str, str]) -> dict[Source, Path]:
    """Mirror the inputs' own folders, and number the names that would still clash."""
    if ".." in folder.parts:  # new/.. leads somewhere only once new has been made
        folder = folder.resolve()
    paths = {each: Path(each.address) for each in sources if each.kind != "stream"}
    parents = {parent: parent.resolve() for parent in {path.parent for path in paths.values()}}
    mirrored = below_common_folder(list(parents.values()))
    targets: dict[Source, Path] = {}
    taken: set[str] = set()
    for source in sources:
        if path := paths.get(source):
            name = Path(mirrored[parents[path.parent]], path.name)
        else:
            name = Path(file_stem(names[source.address]))
        if not source.is_still:
            name = name.with_suffix(".mp4")
        elif name.suffix.lower() not in IMAGE_SUFFIXES:
            name = name.with_name(f"{name.name}.jpg")
        free = next(option for option in numbered(name) if str(option).casefold() not in taken)
        taken.add(str(free).casefold())
        targets[source] = folder / free
    return targets


def below_common_folder(folders: Sequence[PurePath]) -> dict[PurePath, PurePath]:
    """What tells absolute folders apart. Windows drives share none, so each becomes a folder."""
    if len({folder.drive.casefold() for folder in folders}) > 1:
        return {f: type(f)(file_stem(f.drive), *f.parts[1:]) for f in folders}
    shared = shared_depth(folder.parts for folder in folders)
    return {folder: type(folder)(*folder.parts[shared:]) for folder in folders}


def _check_targets(targets: list[Path], sources: list[Source], overwrite: bool) -> None:
    if not (existing := [path for path in targets if holds_data(path)]):
        return
    # Comparing each with each would take minutes for thousands of files.
    paths = (Path(source.address) for source in sources if source.kind != "stream")
    inputs = {_identity(path): [path] for path in paths if path.exists()}
    for target in existing:
        check_copy_writable(target, inputs.get(_identity(target), ()), overwrite)


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
