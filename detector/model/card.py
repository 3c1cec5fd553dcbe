"""What a model says about itself."""

from pydantic import Field

from detector.core.settings import Config, Settings


class Calibration(Settings):
    """A score's probability is the logistic function of slope · (score − midpoint)."""

    slope: float = Field(default=4.0, gt=0)
    midpoint: float = 0.0


class Provenance(Settings):
    data: str = ""
    images: int = 0
    people: int = 0
    adapted_from: str | None = None
    validation_images: int = 0
    validation_miss_rate: float | None = None


class Card(Settings):
    config: Config
    threshold: float = 0.0
    calibration: Calibration = Calibration()
    trained_on: Provenance = Provenance()
