"""OpenCV 4.14's `HOGDescriptor`, name for name. docs/opencv.md lists the differences."""

import math
import operator
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NoReturn

import cv2
import numpy as np
from numpy.typing import ArrayLike

from detector.core.arrays import Array, Floats, Indices
from detector.core.errors import DetectorError
from detector.core.files import PathLike
from detector.core.parallel import thread_map
from detector.features.blocks import Size
from detector.media.images import ImageLike, read_image
from detector.model import Detector
from detector.model.exchange import to_opencv
from detector.model.hog_file import Hog, read_hog, write_hog
from detector.opencv.grouping import clip, group
from detector.opencv.levels import Level
from detector.opencv.windows import Windows
from detector.search.scan import Template

Pair = Sequence[int] | None
Found = tuple[Array, Array] | tuple[tuple[()], tuple[()]]
"""Int32 places and float64 scores, or two empty tuples."""

_ARGUMENTS = [name for name in Hog.model_fields if name not in ("SVMDetector", "card")]
_PEOPLE = {
    "winSize": (64, 128),
    "blockSize": (16, 16),
    "blockStride": (8, 8),
    "cellSize": (8, 8),
    "nbins": 9,
    "gammaCorrection": True,
}
_LENIENCE = 0.6
"""Added to the scores, so that `classic` finds as many people as OpenCV on validation photos."""


def HOGDescriptor_getDefaultPeopleDetector() -> Floats:
    """The bundled `classic` model's weights, then its bias, raised to suit OpenCV's thresholds."""
    model = Detector.load("classic")
    *weights, bias = to_opencv(model.card, model.stages).SVMDetector
    return np.array([*weights, bias + _LENIENCE], np.float32)


def _parameter(name: str) -> Any:
    return property(operator.attrgetter(f"_hog.{name}"))


class HOGDescriptor:
    """Takes nothing, a file name, or these, by position or by name with an underscore in front:

    winSize, blockSize, blockStride, cellSize, nbins, derivAperture=1, winSigma=-1,
    histogramNormType=0, L2HysThreshold=0.2, gammaCorrection=False, nlevels=64, signedGradient=False
    """

    winSize, nbins = _parameter("winSize"), _parameter("nbins")
    blockSize, blockStride = _parameter("blockSize"), _parameter("blockStride")
    cellSize, derivAperture = _parameter("cellSize"), _parameter("derivAperture")
    winSigma, histogramNormType = _parameter("winSigma"), _parameter("histogramNormType")
    L2HysThreshold, gammaCorrection = _parameter("L2HysThreshold"), _parameter("gammaCorrection")
    nlevels, signedGradient = _parameter("nlevels"), _parameter("signedGradient")

    getDefaultPeopleDetector = staticmethod(HOGDescriptor_getDefaultPeopleDetector)

    def __init__(self, *arguments: Any, **named: Any) -> None:
        if "filename" in named or (arguments and isinstance(arguments[0], str | os.PathLike)):
            self.load(*arguments, **named)
            return
        values = dict(zip(_ARGUMENTS, arguments, strict=False))
        values |= {name.removeprefix("_"): value for name, value in named.items()}
        if len(values) < len(arguments) + len(named):
            raise DetectorError(f"HOGDescriptor takes each of these once: {', '.join(_ARGUMENTS)}")
        self._adopt(Hog.checked(values or _PEOPLE))

    @property
    def svmDetector(self) -> Floats | tuple[()]:
        return np.array(self._hog.SVMDetector, np.float32) if self._hog.SVMDetector else ()

    def setSVMDetector(self, svmdetector: ArrayLike) -> None:
        """Take the weights in the order of `compute`, and optionally the bias last."""
        values = np.asarray(svmdetector).ravel().tolist()
        self._adopt(Hog.checked(self._hog.model_dump() | {"SVMDetector": values, "card": ""}))

    def getDescriptorSize(self) -> int:
        return self._hog.length

    def checkDetectorSize(self) -> bool:
        """Always true, since weights of any other size are refused."""
        return True

    def getWinSigma(self) -> float:
        return self._hog.blocks.sigma

    def load(self, filename: PathLike, objname: str = "") -> bool:
        self._adopt(read_hog(filename, objname))
        return True

    def save(self, filename: PathLike, objname: str = "") -> None:
        write_hog(filename, self._hog, objname)

    def compute(
        self,
        img: ImageLike,
        winStride: Pair = None,
        padding: Pair = None,
        locations: ArrayLike | None = None,
    ) -> Floats | tuple[()]:
        """The descriptors of all windows, or of those at `locations`, end to end."""
        level, windows = self._level(img), self._windows(winStride, padding, self.cellSize)
        corners = _corners("locations", locations)
        if corners is not None:
            return windows.descriptors_at(level, corners).ravel()
        values = windows.descriptors(level)
        return values if len(values) else ()

    def detect(
        self,
        img: ImageLike,
        hitThreshold: float = 0.0,
        winStride: Pair = None,
        padding: Pair = None,
        searchLocations: ArrayLike | None = None,
    ) -> Found:
        """The top left corners and scores of the windows that reach the threshold, at one scale."""
        template, threshold = self._sliding(), _number("hitThreshold", hitThreshold)
        level, windows = self._level(img), self._windows(winStride, padding, self.cellSize)
        corners = _corners("searchLocations", searchLocations)
        if corners is None:
            return _found(*windows.scan(level, template, threshold))
        corners, (weights, bias) = corners[windows.inside(level, corners)], self._hog.classifier()
        scores = windows.descriptors_at(level, corners) @ weights.T.ravel() + bias
        return _found(corners[scores >= threshold], scores[scores >= threshold])

    def detectMultiScale(
        self,
        img: ImageLike,
        hitThreshold: float = 0.0,
        winStride: Pair = None,
        padding: Pair = None,
        scale: float = 1.05,
        groupThreshold: float = 2.0,
        useMeanshiftGrouping: bool = False,
    ) -> Found:
        """Windows as x, y, width, height, and their scores. `cv2.setNumThreads` applies."""
        if useMeanshiftGrouping:
            raise DetectorError("useMeanshiftGrouping is not supported; use groupThreshold")
        template, threshold = self._sliding(), _number("hitThreshold", hitThreshold)
        least = _number("groupThreshold", groupThreshold)
        image, windows = self._level(img), self._windows(winStride, padding, self.blockStride)

        def search(factor: float) -> tuple[Floats, Floats]:
            level = replace(image, size=_shrunk(image.size, factor))
            corners, scores = windows.scan(level, template, threshold)
            return np.hstack([corners, np.full_like(corners, self.winSize)]) * factor, scores

        factors = self._factors(image.size, _number("scale", scale))
        with thread_map(cv2.getNumThreads(), math.prod(image.size)) as spread:
            places, scores = map(np.concatenate, zip(*spread(search, factors), strict=True))
        rectangles = np.rint(places).astype(np.int64)
        if least >= 1:
            rectangles, scores = group(rectangles, scores, least)
        return _found(*clip(rectangles, scores, image.size))

    @staticmethod
    def getDaimlerPeopleDetector() -> NoReturn:
        raise DetectorError(
            "getDaimlerPeopleDetector is not supported: save those weights from OpenCV 4 and load "
            "the file, or use getDefaultPeopleDetector"
        )

    def computeGradient(self, *arguments: Any, **named: Any) -> NoReturn:
        raise DetectorError("computeGradient is not supported; use cv2.Sobel and cv2.cartToPolar")

    def _adopt(self, hog: Hog) -> None:
        self._hog, self._template = hog, Template(*hog.classifier()) if hog.SVMDetector else None

    def _sliding(self) -> Template:
        if self._template is None:
            raise DetectorError("no weights are set: call setSVMDetector or load first")
        return self._template

    def _level(self, image: ImageLike | cv2.UMat) -> Level:
        pixels = read_image(image.get() if isinstance(image, cv2.UMat) else image)
        return Level.of(pixels, self.gammaCorrection)

    def _windows(self, stride: Pair, padding: Pair, usual_stride: Size) -> Windows:
        steps, (x, y) = _pair("winStride", stride), _pair("padding", padding)
        if steps != (0, 0) and min(steps) < 1:
            raise DetectorError(f"winStride must be positive, not {steps}")
        return Windows.of(self._hog, steps if any(steps) else usual_stride, (max(x, 0), max(y, 0)))

    def _factors(self, size: Size, scale: float) -> list[float]:
        """How much each level is shrunk. The first is searched even if no window fits."""
        factors = [1.0]
        while scale > 1 and len(factors) < self.nlevels:
            if any(map(operator.lt, _shrunk(size, factors[-1] * scale), self.winSize)):
                break
            factors.append(factors[-1] * scale)
        return factors


def _shrunk(size: Size, factor: float) -> Size:
    return round(size[0] / factor), round(size[1] / factor)


def _found(places: Indices, scores: Floats) -> Found:
    return (places.astype(np.int32), scores.astype(np.float64)) if len(scores) else ((), ())


def _number(name: str, value: Any) -> float:
    if not isinstance(value, int | float | np.integer | np.floating) or math.isnan(value):
        raise DetectorError(f"{name} must be a number, not {value!r}")
    return float(value)


def _pair(name: str, value: Pair) -> Size:
    try:
        x, y = (0, 0) if value is None else map(operator.index, value)
    except (TypeError, ValueError):
        raise DetectorError(f"{name} must be two whole numbers, not {value!r}") from None
    return x, y


def _corners(name: str, points: Any) -> Indices | None:
    if points is None or not len(points):
        return None
    return np.array([_pair(f"each of {name}", np.ravel(point).tolist()) for point in points])
