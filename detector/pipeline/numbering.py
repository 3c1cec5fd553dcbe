"""What COCO's results list and MOT text call each picture, since they hold no names."""

from pathlib import Path
from typing import TYPE_CHECKING

from detector.core.errors import DetectorError
from detector.pipeline.job import Job
from detector.pipeline.sources import Source
from detector.results.mot import frame_numbers
from detector.results.writing import ImageIds

if TYPE_CHECKING:
    from detector.datasets import Dataset


def image_ids(sources: list[Source], job: Job) -> tuple[ImageIds, int | None]:
    """The ids by address, and the category of people where the job names a dataset."""
    addresses = [source.address for source in sources]
    if job.dataset is not None:
        ids = _ids_in(job.dataset, addresses)
        if job.writes_mot and not all(isinstance(id, int) and id > 0 for id in ids.values()):
            raise DetectorError(f"{job.dataset.name}: its ids are not frame numbers, from 1")
        return ids, min(job.dataset.person_category_ids, default=1)
    if job.writes_mot and all(source.kind == "picture" for source in sources):
        numbers = frame_numbers([Path(address) for address in addresses])
        return dict(zip(addresses, numbers or (), strict=False)), None
    return {}, None


def _ids_in(dataset: "Dataset", addresses: list[str]) -> ImageIds:
    known = {sample.path.resolve(): sample.image_id for sample in dataset.samples}
    owners: dict[int | str, str] = {}
    for address in addresses:
        if (path := Path(address).resolve()) not in known:
            raise DetectorError(f"{address}: is not an image of {dataset.name}, so it has no id")
        if (id := known[path]) is None:
            raise DetectorError(f"{dataset.name}: has no ids; only COCO and MOT labels do")
        if owners.setdefault(id, address) != address:
            raise DetectorError(
                f"{owners[id]} and {address} both have the id {id}; give one sequence or split"
            )
    return {address: id for id, address in owners.items()}
