"""A whole training run: the labels are vetted, then each stage is trained in turn."""

import logging
from collections.abc import Sequence
from pathlib import Path

from detector.core.arrays import Array
from detector.core.errors import DetectorError
from detector.core.files import PathLike, check_place
from detector.core.parallel import serial_blas
from detector.core.settings import Config
from detector.datasets.dataset import Dataset
from detector.model import Detector
from detector.model.card import Card
from detector.search.stage import Stage
from detector.training import adapting
from detector.training.album import Album, Skipped
from detector.training.checkpoint import Checkpoint
from detector.training.finishing import finish
from detector.training.loop import blank_stage, train_stage
from detector.training.parts import parts
from detector.training.shape import card_for
from detector.training.validation import HeldOut
from detector.training.verdicts import Reason, applied, by_geometry, labelled_like, summarise
from detector.training.vetting import vet

log = logging.getLogger("detector")


@serial_blas()
def train(
    dataset: Dataset,
    config: Config | PathLike | None = None,
    *,
    init: Detector | PathLike | None = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
    suspects: PathLike | None = None,
    threads: int | None = None,
) -> Detector:
    """Train a detector, or adapt `init`. The result does not depend on `threads`.

    Each round is saved in the file `checkpoint`, from which `resume` continues. `suspects` names a
    web page to write, with pictures of the labels that were passed over or seem to be missing.
    """
    for path in filter(None, [checkpoint, suspects]):
        check_place(path)
    if init is not None and not isinstance(init, Detector):
        init = Detector.load(init)
    config = settings_for(config, init)
    dataset = dataset.for_training()
    card = adapting.card_for(init, config, dataset) if init else card_for(config, dataset)
    training, validation = parts(dataset, card)
    saved = Checkpoint.of(Path(checkpoint), dataset, card, init) if checkpoint else Checkpoint()
    if resume:
        saved.resume()
    skipped = Skipped(len(training) + len(validation))

    verdicts = saved.verdicts()
    if verdicts is None:
        verdicts = _verdicts(training, card, init is not None, skipped, threads)
        saved.save_verdicts(verdicts)
    log.info("%s", summarise(verdicts, card.subject))
    if not suspects and verdicts["reason"].any():
        log.info("To see them, add --suspects FILE.html.")
    if suspects:
        from detector.training.suspects import write_suspects  # which loads matplotlib

        write_suspects(suspects, training, verdicts, card.subject, threads)
    if not (verdicts["reason"] == Reason.FITS).any():
        raise DetectorError(f"{dataset.name}: has no label left to learn from")

    album = Album(applied(training.samples, verdicts), card, skipped, threads)
    held_out = HeldOut(labelled_like(validation.samples, album.samples), skipped, threads)
    seen = HeldOut([sample.for_scoring() for sample in album.samples], skipped, threads)
    share = adapting.share_to_take(init, seen) if init else 1
    stages: tuple[Stage, ...] = ()
    for index in range(len(card.config.stages)):
        start = init.stages[index] if init else blank_stage(card, index)
        stage, last = saved.stage(index, start), index + 1 == len(card.config.stages)
        if stage is None:
            stage = train_stage(f"Stage {index + 1}", album, stages, start, saved)[0]
            stage = adapting.part_way(start, stage, share, last) if init else stage
            saved.save_stage(index, stage)
        stages += (stage,)
        if validation and not init and not last:
            log.info("Stage %d: %s", len(stages), held_out.glance(_model(card, stages)))
    return finish(_model(card, stages), training.name, seen, held_out, init)


def settings_for(config: Config | PathLike | None, init: Detector | None) -> Config:
    """What a file leaves out comes from the model to adapt, or else from the defaults."""
    if isinstance(config, Config):
        return config
    base = init.config if init else Config()
    return base if config is None else Config.load(config, base)


def _verdicts(
    training: Dataset, card: Card, adapts: bool, skipped: Skipped, threads: int | None
) -> Array:
    if not card.config.training.vet:
        return by_geometry(training.samples, card.subject, shapes=False)
    if adapts:
        return adapting.vet(training.samples, card.subject)
    return vet(training.samples, card, skipped, threads)


def _model(card: Card, stages: Sequence[Stage]) -> Detector:
    config = card.config.updated(stages=card.config.stages[: len(stages)])
    return Detector(Card(config=config, subject=card.subject), tuple(stages))
