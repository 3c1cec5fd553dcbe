"""Find people in images and video on an ordinary CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from detector.core.detections import Detections
    from detector.core.errors import DetectorError
    from detector.core.settings import Config
    from detector.counting import count
    from detector.datasets import load_dataset
    from detector.evaluation import evaluate
    from detector.media.video import read_video
    from detector.model import Detector
    from detector.pipeline.tracks import track
    from detector.search.ignoring import Ignored
    from detector.training import train

# Names load on first use, so that `detector --help` does not wait for numba.
_HOMES = {
    "Config": "core.settings",
    "Detections": "core.detections",
    "Detector": "model",
    "DetectorError": "core.errors",
    "Ignored": "search.ignoring",
    "count": "counting",
    "evaluate": "evaluation",
    "load_dataset": "datasets",
    "read_video": "media.video",
    "track": "pipeline.tracks",
    "train": "training",
}
__all__ = [
    "Config",
    "Detections",
    "Detector",
    "DetectorError",
    "Ignored",
    "count",
    "evaluate",
    "load_dataset",
    "read_video",
    "track",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
