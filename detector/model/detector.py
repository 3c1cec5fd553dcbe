"""The detector that users hold."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from detector.core.arrays import Floats
from detector.core.boxes import areas, with_aspect
from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.core.files import PathLike
from detector.core.parallel import thread_map
from detector.core.settings import Config
from detector.features import Picture
from detector.media.images import ImageLike, read_image
from detector.media.pixels import MAX_PIXELS
from detector.model.card import Card
from detector.model.exchange import is_opencv_model, read_opencv_model
from detector.model.explaining import Explanation, explain
from detector.model.file import read_model, write_model
from detector.model.thresholds import choose_threshold
from detector.search.cascade import search
from detector.search.pyramid import in_range
from detector.search.stage import Candidates, Stage
from detector.search.suppression import suppress

if TYPE_CHECKING:
    from detector.search.ignoring import Ignored

BUNDLED = Path(__file__).parent / "bundled"


def bundled_models() -> dict[str, Path]:
    return {path.stem: path for path in BUNDLED.glob("*.npz")}


@dataclass(frozen=True, eq=False, repr=False)
class Detector:
    """Immutable, picklable and safe to share between threads."""

    card: Card
    stages: tuple[Stage, ...]
    name: str = "model"

    @classmethod
    def load(cls, source: PathLike = "default") -> "Detector":
        """A bundled model by name, a model file, or a file of OpenCV's HOGDescriptor."""
        bundled = bundled_models()
        path = bundled.get(source, Path(source)) if isinstance(source, str) else Path(source)
        if not path.is_file():
            raise DetectorError(
                f"{source}: no such file; the bundled models are {', '.join(sorted(bundled))}"
            )
        read = read_opencv_model if is_opencv_model(path) else read_model
        return cls(*read(path), name=path.stem)

    def save(self, path: PathLike) -> None:
        write_model(path, self.card, self.stages)

    @property
    def config(self) -> Config:
        return self.card.config

    @property
    def threshold(self) -> float:
        return self.card.threshold

    @property
    def aspect(self) -> float:
        """The usual width over height of what the model finds."""
        return self.card.subject.aspect

    def probability(self, scores: ArrayLike) -> Floats:
        """The chance that a detection with each score is a person."""
        calibration = self.card.calibration
        log_odds = calibration.slope * (np.asarray(scores, np.float64) - calibration.midpoint)
        return (1 + np.tanh(log_odds / 2)) / 2

    def threshold_for(
        self, threshold: float | None = None, probability: float | None = None
    ) -> float:
        """The lowest margin to report, given either of these or neither."""
        return choose_threshold(self.card, threshold, probability)

    def detect(
        self,
        image: ImageLike,
        threshold: float | None = None,
        min_height: float | None = None,
        max_height: float | None = None,
        threads: int | None = None,
        ignore: "Ignored | None" = None,
        *,
        probability: float | None = None,
    ) -> Detections:
        """Find the people in a file, its bytes, an array (RGB, BGR or grey) or a Pillow image.

        Heights are in pixels. `threshold` is an SVM margin, by default the model's own, and
        `probability` is another way to give it. `threads` defaults to every core, and never
        changes the result. Whoever stands in `ignore` is left out.
        """
        threshold = self.threshold_for(threshold, probability)
        picture = Picture(read_image(image), self.config.search.even_light)
        low, high = self.height_range(picture.size, min_height, max_height)
        with thread_map(threads, self._pixels_searched(picture.size, low)) as spread:
            found = search(
                picture, self.stages, self.config.search, (low, high), spread=spread, ignored=ignore
            )
        wanted = in_range(found.boxes, low, high) & (found.scores >= threshold)
        best = self._best(found.take(wanted), picture)
        # Only now, so that someone who is ignored still suppresses the boxes on their parts.
        return best[~ignore.holds(best.xyxy, picture.size)] if ignore else best

    def explain(self, image: ImageLike, **options: Any) -> Explanation:
        """Detect, with the same options, and divide each score among the cells that gave it."""
        return explain(self, image, **options)

    def height_range(
        self, size: tuple[int, int], low: float | None, high: float | None
    ) -> tuple[float, float]:
        """The checked bounds of a search in a picture of this size."""
        high = math.inf if high is None else high
        low = min(self.config.search.min_height, high) if low is None else low
        smallest = self.card.subject.smallest
        if not smallest <= low < math.inf:
            raise DetectorError(f"heights must be {smallest} px or more, not {low:g}")
        if not high >= low:
            raise DetectorError(f"the maximum height, {high:g}, is below the minimum, {low:g}")
        if self._pixels_searched(size, low) > MAX_PIXELS:
            raise DetectorError(
                f"looking for people {low:g} px tall would enlarge the image past the limit of "
                f"{MAX_PIXELS:,} pixels; raise the minimum height"
            )
        return float(low), float(high)

    def _pixels_searched(self, size: tuple[int, int], low: float) -> float:
        return size[0] * size[1] * (self.config.stages[0].person / low) ** 2

    def _best(self, found: Candidates, picture: Picture) -> Detections:
        standard = with_aspect(found.boxes, self.aspect)
        kept = suppress(standard, found.scores, self.config.search)
        boxes = found.boxes[kept].clip(0, (picture.width, picture.height) * 2)
        scores = found.scores[kept]
        return Detections(boxes, scores, self.probability(scores))[areas(boxes) > 0]

    def __repr__(self) -> str:
        return f"Detector({self.name!r}, threshold={self.threshold:.2f})"
