"""The finished stages of a run, kept so that it can be resumed."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.settings import Config
from detector.datasets.dataset import Dataset
from detector.model import Detector
from detector.model.card import Provenance
from detector.search.stage import Stage

log = logging.getLogger("detector")


@dataclass(frozen=True)
class Checkpoint:
    """A model file whose provenance is a digest of everything that decides the result."""

    path: Path
    digest: str

    @classmethod
    def of(
        cls, path: Path, dataset: Dataset, config: Config, init: Detector | None
    ) -> "Checkpoint":
        digest = hashlib.sha256(config.model_dump_json().encode())
        for stage in init.stages if init else ():
            digest.update(stage.weights.tobytes())
        for sample in dataset.samples:
            image = (sample.path.name, sample.path.stat().st_size, sample.exhaustive)
            digest.update(
                ascii(image).encode() + sample.people.tobytes() + sample.ignored.tobytes()
            )
        return cls(path, digest.hexdigest())

    def save(self, model: Detector) -> None:
        card = model.card.model_copy(update={"trained_on": Provenance(data=self.digest)})
        Detector(card, model.stages).save(self.path)

    def stages(self) -> tuple[Stage, ...]:
        if not self.path.exists():
            log.info("No stage had finished, so training starts from the beginning.")
            return ()
        model = Detector.load(self.path)
        if model.card.trained_on.data != self.digest:
            raise DetectorError(
                f"{self.path}: was made with other data or settings, so it cannot be resumed"
            )
        log.info("Resuming after stage %d.", len(model.stages))
        return model.stages
