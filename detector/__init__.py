"""Find people in images and video on an ordinary CPU."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from detector.core.detections import Detections
    from detector.core.errors import DetectorError
    from detector.core.settings import Config
    from detector.counting import count
    from detector.datasets import load_dataset
    from detector.evaluation import evaluate
    from detector.media.images import read_image, write_image
    from detector.media.video import read_video
    from detector.model import Detector
    from detector.output.drawing import draw
    from detector.output.tracking import Tracker
    from detector.pipeline.tracks import track
    from detector.results import Result
    from detector.search.ignoring import Ignored
    from detector.training import train

# Names load on first use, so that `detector --help` does not wait for numba.
_HOMES = {
    "Config": "core.settings",
    "Detections": "core.detections",
    "Detector": "model",
    "DetectorError": "core.errors",
    "Ignored": "search.ignoring",
    "Result": "results",
    "Tracker": "output.tracking",
    "count": "counting",
    "draw": "output.drawing",
    "evaluate": "evaluation",
    "load_dataset": "datasets",
    "read_image": "media.images",
    "read_video": "media.video",
    "track": "pipeline.tracks",
    "train": "training",
    "write_image": "media.images",
}
__all__ = [
    "Config",
    "Detections",
    "Detector",
    "DetectorError",
    "Ignored",
    "Result",
    "Tracker",
    "count",
    "draw",
    "evaluate",
    "load_dataset",
    "read_image",
    "read_video",
    "track",
    "train",
    "write_image",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
