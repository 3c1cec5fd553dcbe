"""A model at a glance."""

from pathlib import Path

from detector.core.settings import Settings
from detector.model.detector import Detector, bundled_models
from detector.model.exchange import is_opencv_model
from detector.model.file import is_model_file
from detector.search.stage import Stage


def names_a_model(source: str) -> bool:
    """As opposed to a dataset, whose labels may be XML or YAML too."""
    path = Path(source)
    if source in bundled_models() or not path.exists() or path.suffix.lower() == ".npz":
        return True
    if not (path.is_file() and is_opencv_model(path)):
        return is_model_file(path)
    with path.open("rb") as file:
        return b"winSize" in file.read(4096)


def describe(model: Detector) -> str:
    source = model.card.trained_on
    subject = model.card.subject
    lines = [
        f"Model: {model.name}",
        f"Finds: {subject.name}, {subject.aspect:g} as wide as tall, from {subject.smallest} px",
    ]
    if source.images:
        lines.append(
            f"Trained on: {source.data} ({source.people:,} people, {source.images:,} images)"
        )
    if source.adapted_from:
        lines.append(f"Adapted from: {source.adapted_from}")
    if source.validation_miss_rate is not None:
        lines.append(
            f"Validation: log-average miss rate {source.validation_miss_rate:.1%} "
            f"on {source.validation_images:,} images"
        )
    lines.append(f"Threshold: {model.threshold:.3f}")
    lines += [_stage(number, stage) for number, stage in enumerate(model.stages, 1)]
    lines.append(f"Search: {_listed(model.config.search)}")
    if source.images:
        lines.append(f"Training: {_listed(model.config.training)}")
    if records := model.card.other_records:
        listed = ", ".join(f"{name} {value}" for name, value in records.items())
        lines.append(f"Recorded by another release: {listed}")
    return "\n".join(lines)


def _stage(number: int, stage: Stage) -> str:
    settings = stage.settings
    return (
        f"Stage {number}: {stage.window.size:,} weights for a {settings.person} px person in a "
        f"{settings.window[0]}x{settings.window[1]} window\n  {_listed(settings.features)}"
    )


def _listed(settings: Settings) -> str:
    return ", ".join(f"{name} {value}" for name, value in settings if value is not None)
