"""The model file: a NumPy .npz archive of plain arrays, which runs no code when read.

`version` is the format's number and `card` is JSON text. Stage i has `weights_i` and `biases_i`.
"""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from detector.core.arrays import Array
from detector.core.errors import DetectorError
from detector.core.files import PathLike, atomic
from detector.core.settings import explain
from detector.model.card import Card
from detector.model.migrations import migrated_card, migrated_weights
from detector.search.stage import OUTPUTS, Stage
from detector.search.window import Window

FORMAT_VERSION = 4
MAX_BYTES = 256 * 2**20
"""Unpacked. The bundled models are about 1 MiB."""


def is_model_file(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "card.npy" in archive.namelist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return False


def write_model(path: PathLike, card: Card, stages: Sequence[Stage]) -> None:
    arrays: dict[str, Array] = {
        "version": np.array(FORMAT_VERSION),
        "card": np.array(card.model_dump_json()),
    }
    for index, stage in enumerate(stages):
        arrays |= {f"weights_{index}": stage.weights, f"biases_{index}": stage.biases}
    with atomic(path) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)  # type: ignore[arg-type]


def read_model(path: Path) -> tuple[Card, tuple[Stage, ...]]:
    with path.open("rb") as file:
        try:
            if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > MAX_BYTES:
                raise DetectorError(f"over the limit of {MAX_BYTES >> 20} MiB for a model")
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                return _model_from(arrays)
        except DetectorError as error:
            raise DetectorError(f"{path}: {error}") from None
        except Exception as error:  # zipfile and NumPy raise a dozen kinds for damage
            cause = explain(error) if isinstance(error, ValidationError) else str(error)
            cause = cause.partition("\n")[0]
            raise DetectorError(f"{path}: not a model file, or a damaged one ({cause})") from None


def _model_from(arrays: Mapping[str, Array]) -> tuple[Card, tuple[Stage, ...]]:
    version = int(arrays["version"])
    if version > FORMAT_VERSION:
        raise DetectorError(
            f"has format {version}, and this release reads up to {FORMAT_VERSION}: "
            "upgrade pedestrian-detector"
        )
    card = Card.model_validate_json(migrated_card(arrays["card"].item(), version))
    stages = []
    for index, settings in enumerate(card.config.stages):
        weights, biases = (_numbers(arrays, f"{name}_{index}") for name in ("weights", "biases"))
        size = Window(settings, index == 0).size
        if weights.shape != (OUTPUTS, size) or biases.shape != (OUTPUTS,):
            raise ValueError("its weights do not fit its settings")
        weights, biases = migrated_weights(weights, biases, settings, version)
        stages.append(Stage(settings, index == 0, weights, biases, card.subject.aspect))
    return card, tuple(stages)


def _numbers(arrays: Mapping[str, Array], name: str) -> Array:
    array = np.asarray(arrays[name])  # an entry that does not start as an array comes as bytes
    if array.dtype.kind != "f" or not np.isfinite(array).all():
        raise ValueError(f"{name} is not an array of finite numbers")
    return array
