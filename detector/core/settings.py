"""Everything that can be set about a detector and its training."""

import difflib
import tomllib
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from detector.core.errors import DetectorError
from detector.core.files import PathLike

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the presets inside the package; a checkout has them beside it.
PRESETS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"

SMALLEST_PERSON = 40
"""The lowest height in pixels at which there is enough to see."""
SMALLEST_OBJECT = 8
"""The same for the widest shape that a model can have."""
_OR_NONE = BeforeValidator(lambda value: None if str(value).lower() == "none" else value)
"""TOML has no null, so the word stands for it."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _suggest_names(cls, values: Any) -> Any:
        for name in values if isinstance(values, dict) else ():
            if name not in cls.model_fields:
                raise ValueError(_hint(name, cls))
        return values


class CellSettings(Settings):
    """HOG, and optionally more channels, for each square cell."""

    kind: Literal["cells"] = "cells"
    cell: int = Field(default=8, ge=2, le=16, multiple_of=2)
    bins: int = Field(default=9, ge=2, le=32)
    """Orientations in 180 degrees. Light-to-dark and dark-to-light edges are told apart too."""
    texture: Literal["none", "coarse", "fine"] = "none"
    """Local binary patterns: 10 kinds whatever their rotation, or all 59."""
    colour: bool = False
    """Each cell's brightness and tint, and how like its neighbours it is."""
    colour_edges: bool = False
    """HOG of the tint, for edges that brightness misses."""
    outside: bool = True
    """Leave cells outside the picture blank, and mark them. Otherwise its edge is repeated."""

    @property
    def stride(self) -> int:
        return self.cell


class SilhouetteSettings(Settings):
    """HOG of rough cut-outs of whatever is in the middle of the window."""

    kind: Literal["silhouette"] = "silhouette"
    cell: int = Field(default=4, ge=2, le=16)
    bins: int = Field(default=6, ge=2, le=32)

    @property
    def stride(self) -> int:
        return self.cell


class BlockSettings(Settings):
    """The descriptor of Dalal and Triggs: overlapping square blocks of cells. Sizes are pixels."""

    kind: Literal["blocks"] = "blocks"
    cell: int = Field(default=8, ge=2, le=64)
    block: int = Field(default=16, ge=2, le=128)
    stride: int = Field(default=8, ge=2, le=64)
    bins: int = Field(default=9, ge=2, le=36)
    signed: bool = False
    """Spread the bins over 360 degrees rather than 180."""
    gamma: bool = True
    """Take gradients of the square root of each colour."""
    sigma: Annotated[float | None, _OR_NONE] = Field(default=None, gt=0)
    """Of the Gaussian that weights a block's pixels. By default, a quarter of the block."""
    clip: float = Field(default=0.2, gt=0)

    @model_validator(mode="after")
    def _check_geometry(self) -> Self:
        if self.block % self.cell or self.block % self.stride:
            raise ValueError("a block must be a whole number of cells, and of strides")
        return self


def _cells_by_default(values: Any) -> Any:
    return {"kind": "cells"} | values if isinstance(values, dict) else values


FeatureSettings = Annotated[
    CellSettings | SilhouetteSettings | BlockSettings,
    Field(discriminator="kind"),
    BeforeValidator(_cells_by_default),
]


class StageSettings(Settings):
    """One linear SVM of the cascade. The first is slid over the image; the rest look again."""

    window: tuple[Annotated[int, Field(ge=8, le=512)], Annotated[int, Field(ge=8, le=512)]] = (
        64,
        128,
    )
    """Width and height in pixels."""
    person: int = Field(default=96, ge=16, le=1024)
    """The person's height, in the window's pixels."""
    focus: float = Field(default=0.5, ge=0, le=1)
    """Where on the person the window is centred, from the crown at 0 to the feet at 1."""
    features: FeatureSettings = CellSettings()
    floor: float = -1.5
    """Candidates whose mean margin so far is below this are dropped."""
    rank: Annotated[int | None, _OR_NONE] = Field(default=None, ge=1)
    """Limit the template to this many mixtures of channels, which makes the scan cheaper."""
    move_boxes: bool = True
    """Fit boxes to the person by linear regression."""

    @property
    def sees_edges(self) -> bool:
        """Whether the features tell where the picture ends."""
        features = self.features
        return features.outside if features.kind == "cells" else features.kind == "silhouette"

    @model_validator(mode="after")
    def _check_geometry(self) -> Self:
        stride = self.features.stride
        if any(side % stride or side < 2 * stride for side in self.window):
            raise ValueError(f"the window's sides must be two or more whole cells of {stride} px")
        if self.features.kind == "blocks" and self.features.block > min(self.window):
            raise ValueError(f"a block of {self.features.block} px does not fit the window")
        return self


class SearchSettings(Settings):
    min_height: float = Field(default=56, ge=SMALLEST_OBJECT)
    levels_per_octave: int = Field(default=3, ge=1, le=32)
    denser_from: Annotated[float | None, _OR_NONE] = Field(default=112, gt=0)
    """People of this height or more cost little to seek, and get one more level in each octave."""
    duplicate_iou: float = Field(default=0.7, gt=0, le=1)
    """Of candidates that overlap more than this, only the best goes on to the next stage."""
    lead: Annotated[float | None, _OR_NONE] = Field(default=1.5, gt=0)
    """Nor does one that is this far behind a candidate that would suppress it in the end."""
    max_iou: float = Field(default=0.5, gt=0, le=1)
    max_cover: float = Field(default=0.8, gt=0, le=1)
    """The most that two results may share, as a part of the smaller."""
    min_part: float = Field(default=0.5, ge=0, le=1)
    """A result with less than this share of another's height cannot remove it by `max_cover`."""
    even_light: bool = True
    """Raise the contrast of dark, hazy and unevenly lit pictures first."""
    cut_off: float = Field(default=0, ge=0, le=2)
    """For features without `outside`: added to the margins of people whose legs are cut off."""

    def scaled(self, factor: float) -> Self:
        """With all heights multiplied."""
        denser_from = self.denser_from and self.denser_from * factor
        heights = {"min_height": self.min_height * factor, "denser_from": denser_from}
        return self.model_copy(update=heights)


class TrainingSettings(Settings):
    seed: int = Field(default=0, ge=0)
    classifier: Literal["svm", "perceptron"] = "svm"
    C: Annotated[float, Field(gt=0)] | Literal["auto"] = 0.01
    rounds: int = Field(default=4, ge=0, le=100)
    """The most rounds of mining for each stage."""
    validation: float = Field(default=0.1, ge=0, lt=1)
    grey: float = Field(default=0.35, ge=0, le=1)
    """The share of images that are made grey."""
    distant: float = Field(default=0.4, ge=0, le=1)
    """The share of images whose people, when shown again, are small and blurred."""
    tilt: float = Field(default=6, ge=0, le=45)
    """The most, in degrees, that people are turned when shown again."""
    blurred: float = Field(default=0.25, ge=0, le=1)
    """The share of images that are blurred."""
    stride: float = Field(default=0.7, ge=0, le=1)
    """The share of people who stand, and are shown again in mid-stride."""
    cut: float = Field(default=0.2, ge=0, le=1)
    """The share of windows on people that are cut off, for stages whose features mark that."""
    upside_down: bool = True
    """Also mine images of people turned upside down."""
    vet: bool = True
    """Check the labels against the pictures, and learn only from those that fit."""
    spare: float = Field(default=0.25, ge=0, le=1)
    """The share of positives for untidy sets and people who fill a picture, if others need room."""
    max_images: int = Field(default=10_000, ge=10)
    """Of a larger dataset, this many are drawn for training."""
    max_positives: int = Field(default=8_000, ge=10)
    max_negatives: int = Field(default=14_000, ge=10)


class Config(Settings):
    stages: tuple[StageSettings, ...] = Field(
        default_factory=lambda: Config.load("default").stages, min_length=1, max_length=12
    )
    search: SearchSettings = SearchSettings()
    training: TrainingSettings = TrainingSettings()

    @model_validator(mode="after")
    def _check_scan(self) -> Self:
        first = self.stages[0]
        if first.person > first.window[1] or first.focus != 0.5:
            raise ValueError("the first stage's person does not fit the middle of its window")
        if first.features.kind == "silhouette":
            raise ValueError(
                "a silhouette belongs to one window, so the first stage cannot slide it"
            )
        return self

    @classmethod
    def load(cls, source: PathLike = "default", base: "Config | None" = None) -> "Config":
        """Read a preset or a TOML file. What it leaves out comes from `base` or the defaults."""
        presets = {path.stem: path for path in PRESETS.glob("*.toml")}
        path = presets.get(source, Path(source)) if isinstance(source, str) else Path(source)
        if not path.is_file():
            raise DetectorError(f"{source}: not a file, nor one of {', '.join(sorted(presets))}")
        try:
            values = tomllib.loads(path.read_text("utf-8-sig", errors="replace"))
            return (base or cls.model_construct(stages=())).updated(**values)
        except (tomllib.TOMLDecodeError, DetectorError) as error:
            raise DetectorError(f"{path}: {error}") from None

    def updated(self, /, **changes: Any) -> "Config":
        """A checked copy, such as `config.updated(training={"C": 0.1})`."""
        values = {name: value for name, value in self.model_dump().items() if value}
        for name, change in changes.items():
            both_tables = isinstance(values.get(name), dict) and isinstance(change, dict)
            values[name] = values[name] | change if both_tables else change
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise DetectorError(explain(error)) from None

    def assigned(self, assignment: str) -> "Config":
        """A checked copy with one setting changed, as by `training.C=0.1` or `stages.1.floor=-1`.

        Stages count from 1. The value is TOML, in which a word needs no quotes.
        """
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not (key and equals and text):
            raise DetectorError(f"{assignment!r}: write KEY=VALUE, such as training.C=0.1")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text
        values = self.model_dump()
        values["stages"] = {str(number): stage for number, stage in enumerate(values["stages"], 1)}
        *tables, name = key.split(".")
        if tables[:1] == ["stages"] and key.split(".")[1] not in values["stages"]:
            raise DetectorError(f"{key}: write stages.N.NAME, with N from 1 to {len(self.stages)}")
        table = values
        for part in tables:
            table = table.setdefault(part, {})
            if not isinstance(table, dict):
                raise DetectorError(f"{key}: {part} holds a value, and no further settings")
        if tables[-1:] == ["features"] and name == "kind" and table.get(name) != value:
            table.clear()  # the kinds of features have different settings
        table[name] = value
        if key != "stages":
            values["stages"] = list(values["stages"].values())
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise DetectorError(f"{assignment}: {explain(error)}") from None


def _hint(name: str, table: type[Settings]) -> str:
    homes: dict[str, type[Settings]] = {
        "[training]": TrainingSettings,
        "[search]": SearchSettings,
        "[[stages]]": StageSettings,
        "a stage's features": CellSettings,
    }
    if "kind" in table.model_fields:
        homes = {
            "[[stages]]": StageSettings,
            'features of the kind "cells"': CellSettings,
            'features of the kind "blocks"': BlockSettings,
        }
    for place, home in homes.items():
        if name in home.model_fields:
            return f"{name!r} belongs under {place}"
    known = {field.lower(): field for field in table.model_fields}
    [nearest] = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0)
    return f"unknown setting {name!r}; the nearest is {known[nearest]!r}"


def explain(error: ValidationError) -> str:
    """The first fault, in one line."""
    fault = error.errors()[0]
    if fault["loc"] == ("stages",) and isinstance(fault["input"], dict):
        return "write [[stages]], with two brackets, above each stage"
    # Stages count from 1, as in `assigned`.
    parts = [
        str(part + 1) if before == "stages" and isinstance(part, int) else str(part)
        for before, part in pairwise(("", *fault["loc"]))
    ]
    place = ".".join(part for part in parts if "constrained" not in part)
    message = fault["msg"].removeprefix("Value error, ")
    if place == "training.C":
        message += ', or "auto"'
    return f"{place}: {message}" if place else message
