"""Any detector's saved results, lined up with the images of a dataset."""

import filecmp
import logging
from contextlib import suppress
from itertools import islice
from pathlib import Path

from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.core.files import PathLike
from detector.core.folders import files_in
from detector.datasets.dataset import Dataset
from detector.evaluation.lookup import Lookup, footage_name
from detector.evaluation.scoring import evaluated
from detector.results import read_results
from detector.results.saved import ImageName, Reference, Saved, as_detections

_log = logging.getLogger("detector")


def read_detections(
    path: PathLike, dataset: Dataset, category: int | None = None
) -> list[Detections]:
    """One Detections per sample, from COCO JSON, MOT text, CSV or JSON Lines, with any track ids.

    `path` may be a folder with MOT text for each sequence. `category` is the COCO category of
    people, needed only if neither the file nor the dataset says which that is.
    """
    results: Saved = {}
    for file in result_files(Path(path), dataset):
        results |= read_results(file, dataset.person_category_ids, category)
    try:
        images = _line_up(results, dataset)
    except ValueError as error:
        raise DetectorError(f"{path}: {error}") from None
    _check_coverage(path, results, images, dataset)
    tracked = any(row.id is not None for rows in results.values() for row in rows)
    rows = (results[images[i]] if i in images else [] for i in range(len(dataset)))
    return [as_detections(each, tracked=tracked) for each in rows]


def result_files(path: Path, dataset: Dataset) -> list[Path]:
    if not path.exists():
        raise DetectorError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    texts = files_in(path, [".txt"])
    files = []
    for sequence in dict.fromkeys(dataset.samples[i].sequence or "" for i in evaluated(dataset)):
        name = Path(sequence).name
        places = [path / f"{name}.txt", path / sequence / "det" / "det.txt"]
        found = [place for place in places if place.is_file()][:1] or [
            text for text in texts if footage_name(text.stem) == footage_name(name)
        ]
        if not found:
            raise DetectorError(
                f"{path}: is a folder without MOT text for {sequence or 'the data'}"
            )
        if len(found) > 1:
            raise DetectorError(f"{found[0]} and {found[1].name} are both for {name}; keep one")
        files += found
    return files


def _check_coverage(
    path: PathLike, results: Saved, images: dict[int, Reference], dataset: Dataset
) -> None:
    kept = evaluated(dataset)
    used = {images[i]: dataset.samples[i].path for i in kept if i in images}
    if strays := [image for image in results if image not in used]:
        if not used:
            raise DetectorError(f"{path}: none of its images, such as {strays[0]}, is in the data")
        message = "%s: left out %d of its images as not in the data, such as %s"
        _log.warning(message, path, len(strays), strays[0])
    if absent := sum(dataset.samples[i].counted and i not in images for i in kept):
        _log.info("%s: has nothing for %d of the images; anyone there is missed.", path, absent)
    for image, labelled in islice(used.items(), 1):
        with suppress(OSError, ValueError):
            if isinstance(image, ImageName) and not filecmp.cmp(image.path, labelled):
                _log.warning("%s: its %s is scored as %s, another file.", path, image, labelled)


def _line_up(results: Saved, dataset: Dataset) -> dict[int, Reference]:
    """For each sample that the results mention, the reference that fits it most closely."""
    lookup = Lookup(dataset, results)
    found = sorted(
        ((lookup.find(image), image) for image in results), key=lambda x: -x[0].closeness
    )
    images: dict[int, Reference] = {}
    claims: dict[int, int] = {}
    for (samples, closeness), image in found:
        free = [sample for sample in samples if claims.get(sample, closeness) == closeness]
        if len(free) > 1:
            first, second = (dataset.samples[sample].path for sample in free[:2])
            raise ValueError(f"{image} could be {first} or {second}")
        for sample in free:
            if sample in images:
                path = dataset.samples[sample].path
                raise ValueError(f"both {images[sample]} and {image} could be {path}")
            images[sample], claims[sample] = image, closeness
    return images
