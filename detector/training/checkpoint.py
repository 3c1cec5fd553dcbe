"""The state of a run after its latest round of mining, kept so that it can be resumed."""

import hashlib
import logging
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from detector.core.arrays import Array, Floats
from detector.core.errors import DetectorError
from detector.core.files import atomic, holds_data
from detector.core.settings import TrainingSettings
from detector.datasets.dataset import Dataset
from detector.model import Detector
from detector.model.card import Card
from detector.search.stage import Stage
from detector.search.window import Window
from detector.training.album import Album
from detector.training.mining import Round, describe_places
from detector.training.photo import Photo
from detector.training.pool import Pool

_ROUND = ("round", "C", "images", "places", "multipliers")


class Checkpoint:
    """A small archive of arrays. It says where the pool's windows are, not what is in them.

    With no path, nothing is saved.
    """

    def __init__(self, path: Path | None = None, digest: str = "") -> None:
        self._path = path
        self._arrays: dict[str, Array] = {"digest": np.array(digest)}

    @classmethod
    def of(cls, path: Path, dataset: Dataset, card: Card, init: Detector | None) -> "Checkpoint":
        """For the run that these decide. `path` may hold nothing but a checkpoint."""
        if holds_data(path):
            _read(path)
        digest = hashlib.sha256(card.model_dump_json().encode())
        for stage in init.stages if init else ():
            digest.update(stage.weights.tobytes())
        sources: dict[str, int] = {}  # each is split and vetted by itself
        for sample in dataset.samples:
            source = sources.setdefault(sample.source, len(sources))
            size = sample.path.stat().st_size if sample.path.exists() else 0
            image = ascii((source, sample.path.name, size, sample.exhaustive)).encode()
            digest.update(image + sample.people.tobytes() + sample.ignored.tobytes())
        return cls(path, digest.hexdigest())

    def resume(self) -> None:
        if not (self._path and self._path.exists()):
            logging.getLogger("detector").info("Nothing was saved, so training starts afresh.")
            return
        arrays = _read(self._path)
        if str(arrays["digest"]) != str(self._arrays["digest"]):
            raise DetectorError(
                f"{self._path}: was made with other data or settings, or by another release, so "
                "it cannot be resumed; delete it to start afresh"
            )
        self._arrays = arrays

    def verdicts(self) -> Array | None:
        return self._arrays.get("verdicts")

    def save_verdicts(self, verdicts: Array) -> None:
        self._arrays["verdicts"] = verdicts
        self._save()

    def stage(self, index: int, blank: Stage) -> Stage | None:
        if f"weights_{index}" not in self._arrays:
            return None
        weights, biases = self._arrays[f"weights_{index}"], self._arrays[f"biases_{index}"]
        return blank.refitted(weights, biases)

    def save_stage(self, index: int, stage: Stage) -> None:
        self._arrays = {name: array for name, array in self._arrays.items() if name not in _ROUND}
        self._arrays |= {f"weights_{index}": stage.weights, f"biases_{index}": stage.biases}
        self._save()

    def save_round(self, mined: Round, training: TrainingSettings, pool: Pool) -> None:
        self._save(
            round=np.array(mined),
            C=np.array(training.C),
            images=pool.images[pool.positives :],
            places=pool.places,
            multipliers=pool.multipliers,
        )

    def restore_round(
        self, album: Album, earlier: tuple[Stage, ...], window: Window, pool: Pool
    ) -> tuple[Round | None, TrainingSettings]:
        """Refill a pool of positives as the saved round left it, if one was saved."""
        training = album.card.config.training
        if "round" not in self._arrays:
            return None, training
        counts, C, images, places, multipliers = (self._arrays[name] for name in _ROUND)
        mined = Round(*counts.tolist())
        logging.getLogger("detector").info(
            "Resuming stage %d at round %d.", len(earlier) + 1, mined.number
        )
        if len(multipliers) != pool.positives + len(images):
            raise DetectorError(f"{self._path}: the images have changed, so it cannot be resumed")
        pool.restore(images, places, multipliers)
        describe = partial(_describe, window, images, places)
        for image, features in album.visit(describe, np.unique(images), earlier, "Resuming"):
            pool.features[pool.positives + np.flatnonzero(images == image)] = features
        return mined, training.model_copy(update={"C": C.item()})

    def _save(self, **of_the_round: Array) -> None:
        if self._path:
            with atomic(self._path) as draft, draft.open("wb") as file:
                np.savez(file, **(self._arrays | of_the_round))  # type: ignore[arg-type]


def _read(path: Path) -> dict[str, Array]:
    with suppress(zipfile.BadZipFile, ValueError, EOFError), path.open("rb") as file:
        archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
        if "digest" in archive:
            return dict(archive)
    raise DetectorError(f"{path}: is not a checkpoint, or is damaged")


def _describe(window: Window, images: Array, places: Floats, photo: Photo) -> Floats:
    return describe_places(window, photo, places[images == photo.number])
