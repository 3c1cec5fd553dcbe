"""Any detector's saved results, lined up with the images of a dataset."""

import logging
from pathlib import Path

from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.core.files import PathLike
from detector.datasets.dataset import Dataset
from detector.evaluation.lookup import Lookup
from detector.results import read_results
from detector.results.saved import Reference, Saved, as_detections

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
    used = set(images.values())
    if strays := [image for image in results if image not in used]:
        if not images:
            raise DetectorError(f"{path}: none of its images, such as {strays[0]}, is in the data")
        message = "%s: left out %d of its images as not in the data, such as %s"
        _log.warning(message, path, len(strays), strays[0])
    if absent := sum(s.counted and i not in images for i, s in enumerate(dataset.samples)):
        _log.info("%s: has nothing for %d of the images; anyone there is missed.", path, absent)
    tracked = any(row.id is not None for rows in results.values() for row in rows)
    rows = (results[images[i]] if i in images else [] for i in range(len(dataset)))
    return [as_detections(each, tracked=tracked) for each in rows]


def result_files(path: Path, dataset: Dataset) -> list[Path]:
    if not path.exists():
        raise DetectorError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    files = []
    for sequence in dict.fromkeys(sample.sequence or "" for sample in dataset.samples):
        places = [path / f"{Path(sequence).name}.txt", path / sequence / "det" / "det.txt"]
        if not (found := [place for place in places if place.is_file()]):
            raise DetectorError(
                f"{path}: is a folder without MOT text for {sequence or 'the data'}"
            )
        files.append(found[0])
    return files


def _line_up(results: Saved, dataset: Dataset) -> dict[int, Reference]:
    """For each sample that the results mention, the reference that fits it most closely."""
    lookup = Lookup(dataset)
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
