"""What `cv2.HOGDescriptor` saves and loads: its parameters and weights, as XML, YAML or JSON."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self
from xml.etree import ElementTree

import numpy as np
from pydantic import Field, ValidationError, model_validator

from detector.core.arrays import Floats
from detector.core.errors import DetectorError
from detector.core.files import PathLike, Seal, atomic
from detector.core.settings import Settings, explain
from detector.features.blocks import Blocks

SUFFIXES = (".xml", ".yml", ".yaml", ".json")
MAX_BYTES = 32 * 2**20
"""A 64x128 detector takes under 0.1 MiB."""

_Side = Annotated[int, Field(ge=1, le=4096)]
_Size = tuple[_Side, _Side]
_SEQUENCES = ("winSize", "blockSize", "blockStride", "cellSize", "SVMDetector")


class Hog(Settings):
    """Under OpenCV's names, and with the defaults of its long constructor."""

    winSize: _Size
    blockSize: _Size
    blockStride: _Size
    cellSize: _Size
    nbins: int = Field(ge=2, le=360)
    derivAperture: int = 1
    """OpenCV keeps this and ignores it."""
    winSigma: float = -1.0
    histogramNormType: int = Field(default=0, ge=0, le=0)
    L2HysThreshold: float = Field(default=0.2, gt=0)
    gammaCorrection: bool = False
    nlevels: int = Field(default=64, ge=1)
    signedGradient: bool = False
    SVMDetector: tuple[float, ...] = ()
    """Empty, or the weights in the descriptor's order, then optionally the bias."""
    card: str = ""
    """Our own addition to an exported model, which OpenCV skips."""

    @classmethod
    def checked(cls, values: dict[str, Any]) -> "Hog":
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise DetectorError(explain(error)) from None

    @model_validator(mode="after")
    def _check(self) -> Self:
        sizes = self.winSize, self.blockSize, self.blockStride, self.cellSize
        for window, block, stride, cell in zip(*sizes, strict=True):
            if block % cell:
                raise ValueError("blockSize must be a multiple of cellSize")
            if window < block or (window - block) % stride:
                raise ValueError("winSize must be blockSize plus a multiple of blockStride")
        if 0 <= self.winSigma < 1e-3:
            raise ValueError("winSigma must be 0.001 or more, or negative for the default")
        if len(self.SVMDetector) not in (0, self.length, self.length + 1):
            raise ValueError(
                f"the SVM detector has {len(self.SVMDetector)} values, and this window needs "
                f"{self.length}, or one more for the bias"
            )
        # Beyond this, scores could overflow float32.
        if max(map(abs, self.SVMDetector), default=0) > 1e30:
            raise ValueError("the SVM detector's values are too large")
        return self

    @cached_property
    def blocks(self) -> Blocks:
        sigma = self.winSigma if self.winSigma > 0 else sum(self.blockSize) / 8
        layout = self.blockSize, self.blockStride, self.cellSize
        return Blocks(*layout, self.nbins, self.signedGradient, sigma, self.L2HysThreshold)

    @property
    def length(self) -> int:
        """Of one window's descriptor."""
        rows, columns = self.blocks.grid(*self.winSize)
        return rows * columns * self.blocks.channels

    def classifier(self) -> tuple[Floats, float]:
        """The weights as (channels, rows, columns), and the bias."""
        if not self.SVMDetector:
            raise DetectorError("has no weights: give it some with setSVMDetector")
        rows, columns = self.blocks.grid(*self.winSize)
        weights = np.array(self.SVMDetector[: self.length], np.float32).reshape(columns, rows, -1)
        return np.ascontiguousarray(weights.T), sum(self.SVMDetector[self.length :])


def read_hog(path: PathLike, name: str = "") -> Hog:
    """The object called `name`, or the first."""
    with Path(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    try:
        if len(data) > MAX_BYTES:
            raise DetectorError(f"over the limit of {MAX_BYTES >> 20} MiB for a HOG file")
        text = data.decode("utf-8-sig", errors="replace").strip()
        objects = _parse_xml(text) if text.startswith("<") else _parse_yaml(text)
        if name and name not in objects:
            raise DetectorError(f"holds no object called {name!r}")
        values = objects[name] if name else next(iter(objects.values()), None)
        if not isinstance(values, dict) or "winSize" not in values:
            raise DetectorError("not a file that HOGDescriptor.save wrote: it has no winSize")
        return Hog.checked({key: values[key] for key in Hog.model_fields if key in values})
    except DetectorError as error:
        raise DetectorError(f"{path}: {error}") from None


def write_hog(path: PathLike, hog: Hog, name: str = "") -> None:
    """The name's extension chooses the format."""
    import cv2

    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise DetectorError(f"{path}: the name must end in one of {', '.join(SUFFIXES)}")
    if name and not re.fullmatch(r"[A-Za-z_][\w-]{0,255}", name, re.ASCII):
        raise DetectorError(f"objname must be letters, digits, _ and -, a letter first: {name!r}")
    name = name or re.sub(r"^(?![A-Za-z_])|[^\w-]", "_", Path(path).stem, flags=re.ASCII)

    storage = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    storage.startWriteStruct(name, cv2.FILE_NODE_MAP, "opencv-object-detector-hog")
    for key, value in (hog.model_dump() | {"winSigma": hog.blocks.sigma}).items():
        if isinstance(value, tuple) and value:
            storage.startWriteStruct(key, cv2.FILE_NODE_SEQ | cv2.FILE_NODE_FLOW)
            for number in value:
                storage.write("", number)
            storage.endWriteStruct()
        elif value not in ((), ""):
            storage.write(key, int(value) if isinstance(value, bool) else value)
    storage.endWriteStruct()
    with atomic(path, Seal.EXPORT) as draft:
        draft.write_text(storage.releaseAndGetString(), "utf-8")


# cv2.FileStorage could parse these too, but from Python it reads a sequence in quadratic time.


def _parse_xml(text: str) -> dict[str, Any]:
    def value(node: ElementTree.Element) -> str | list[str]:
        content = node.text or ""
        return content.split() if node.tag in _SEQUENCES else content.strip().strip('"')

    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise DetectorError(f"the XML is damaged or cut short ({error})") from None
    return {each.tag: {node.tag: value(node) for node in each} for each in root}


def _parse_yaml(text: str) -> dict[str, Any]:
    """JSON is YAML too. Values stay text, so OpenCV's own tags do no harm."""
    import yaml

    try:
        objects = yaml.load(text.removeprefix("%YAML:1.0"), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" near line {mark.line + 1}" if mark else ""
        raise DetectorError(f"not XML, YAML or JSON, or is damaged{place}") from None
    return objects if isinstance(objects, dict) else {}
