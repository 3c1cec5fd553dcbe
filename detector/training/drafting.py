"""Varied frames of a video with a model's draft labels, for a person to correct."""

import logging
import math
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from detector.core.arrays import Floats
from detector.core.boxes import centres
from detector.core.errors import DetectorError
from detector.core.files import PathLike, check_place
from detector.datasets.formats import cvat
from detector.media.images import write_image
from detector.media.video import read_video
from detector.model import Detector
from detector.pipeline.sources import find_sources
from detector.pipeline.tracks import track
from detector.results import Result

_GAP = 0.2
"""Seconds within which two frames show the same thing."""
_MOST_KEPT = 20_000
"""Frames to choose from. Past this, every other one is dropped and the gap doubles."""
_GRID = (8, 6)
_TIME_WEIGHT = 3
"""The whole video's length counts as much as this many people standing elsewhere."""


def draft_labels(
    video: PathLike,
    folder: PathLike,
    model: Detector,
    frames: int = 100,
    min_height: float | None = None,
    threads: int | None = None,
) -> list[Result]:
    """Make a new folder of `images` and CVAT's `annotations.xml`, and give the frames chosen."""
    video, folder = _recording(video), Path(folder)
    if frames < 1:
        raise DetectorError(f"the number of frames must be 1 or more, not {frames}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DetectorError(f"{folder}: is not an empty folder, and may hold corrected labels")
    # A folder that exists may be all that can be written, as with a container's volume.
    first = folder / "annotations.xml" if folder.exists() else folder
    check_place(first)
    results = _spaced(track(video, model, min_height=min_height, threads=threads))
    chosen = {result.frame: result for result in most_varied(results, frames)}

    # The folder is filled only once all is written, so a run that is cut short can be repeated.
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=first.parent) as scratch:
        draft, images = Path(scratch), {}
        (draft / "images").mkdir()
        with read_video(video, threads=threads) as footage:
            for frame in footage:
                if frame.index in chosen:
                    name = f"frame_{frame.index:06d}.jpg"
                    write_image(draft / "images" / name, frame.image)
                    images[name] = frame.size, chosen[frame.index].detections
                    if len(images) == len(chosen):
                        break
        note = (
            f"Model-labelled drafts of {video.name}, by the pedestrian-detector model {model.name}"
        )
        cvat.write_drafts(draft / "annotations.xml", images, model.card.subject.name, note)
        folder.mkdir(exist_ok=True)
        for name in ("images", "annotations.xml"):
            shutil.move(draft / name, folder / name)
    return list(chosen.values())


def _recording(video: PathLike) -> Path:
    sources, problems = find_sources([video])
    if problems:
        raise problems[0]
    if sources[0].kind == "stream":
        raise DetectorError("labelling needs a video file; record a stream or camera first")
    if sources[0].kind == "picture" or not Path(video).is_file():
        raise DetectorError(f"{video}: labelling needs one video file")
    return Path(video)


def _spaced(results: Iterable[Result]) -> list[Result]:
    kept: list[Result] = []
    gap, last = _GAP, -math.inf
    try:
        for result in results:
            if (time := result.time or 0) >= last + gap - 1e-6:
                kept.append(result)
                last = time
            if len(kept) > _MOST_KEPT:
                kept, gap = kept[::2], 2 * gap
    except DetectorError as error:
        if not kept:
            raise
        logging.getLogger("detector").warning("warning: %s", error)
    return kept


def most_varied(results: Sequence[Result], count: int) -> list[Result]:
    """Each in turn is the least like those before, in its time and in where people are."""
    layouts = np.array([_layout(result) for result in results])
    traits = np.column_stack([layouts, np.linspace(0, _TIME_WEIGHT, len(results))])
    chosen, distances = [int(layouts.sum(axis=1).argmax())], np.full(len(results), np.inf)
    while len(chosen) < min(count, len(results)):
        distances = np.minimum(distances, np.abs(traits - traits[chosen[-1]]).sum(axis=1))
        chosen.append(int(distances.argmax()))
    return [results[index] for index in sorted(chosen)]


def _layout(result: Result) -> Floats:
    """How many people are in each cell of a grid."""
    extent = [(0, result.width), (0, result.height)]
    return np.histogramdd(centres(result.detections.xyxy), _GRID, extent)[0].ravel()
