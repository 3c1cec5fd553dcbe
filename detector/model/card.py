"""What a model says about itself."""

from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from detector.core.boxes import PERSON_ASPECT
from detector.core.settings import (
    SMALLEST_OBJECT,
    SMALLEST_PERSON,
    Config,
    Settings,
    TrainingSettings,
)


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
    other_records: dict[str, Any] = Field(default_factory=dict)
    """What another release noted about the training, in terms that this one does not have."""

    @model_validator(mode="after")
    def _check_heights(self) -> Self:
        if self.config.search.min_height < self.subject.smallest:
            raise ValueError(f"search.min_height must be {self.subject.smallest} or more")
        return self

    @model_validator(mode="before")
    @classmethod
    def _set_aside_other_records(cls, values: Any) -> Any:
        """How a model was trained does not change what it detects, so it never stops it loading."""
        if not (isinstance(values, dict) and isinstance(values.get("config"), dict)):
            return values
        config = values["config"]
        training, options = _sorted_out(config.get("training", {}), TrainingSettings)
        trained_on, facts = _sorted_out(values.get("trained_on", {}), Provenance)
        return values | {
            "config": config | {"training": training},
            "trained_on": trained_on,
            "other_records": dict(values.get("other_records", {})) | options | facts,
        }


def _sorted_out(record: Any, table: type[Settings]) -> tuple[Any, dict[str, Any]]:
    """The entries that `table` takes today, and the rest."""
    if not isinstance(record, dict):
        return record, {}
    known = {name: value for name, value in record.items() if name in table.model_fields}
    while True:
        try:
            table.model_validate(known)
            return known, {name: value for name, value in record.items() if name not in known}
        except ValidationError as error:
            # A rule about several entries names none of them.
            refused = {fault["loc"][0] for fault in error.errors() if fault["loc"]} & set(known)
            if not known:
                raise
            known = {name: known[name] for name in known if refused and name not in refused}
