"""What a model says about itself."""

from typing import Self

from pydantic import Field, model_validator

from detector.core.boxes import PERSON_ASPECT
from detector.core.settings import SMALLEST_OBJECT, SMALLEST_PERSON, Config, Settings


class Subject(Settings):
    """What a model finds. The defaults hold for every file of format 1, which does not say."""

    name: str = "person"
    aspect: float = Field(default=PERSON_ASPECT, ge=0.05, le=20)
    """The usual width over height."""
    smallest: int = Field(default=SMALLEST_PERSON, ge=SMALLEST_OBJECT)
    """The lowest height in pixels at which there is enough to see."""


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
    subject: Subject = Subject()
    threshold: float = 0.0
    calibration: Calibration = Calibration()
    trained_on: Provenance = Provenance()

    @model_validator(mode="after")
    def _check_heights(self) -> Self:
        if self.config.search.min_height < self.subject.smallest:
            raise ValueError(f"search.min_height must be {self.subject.smallest} or more")
        return self
