"""The curves, as SVG. Names stay out of them: the page has the legend."""

import io
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, PercentFormatter

from detector.core.arrays import Floats
from detector.evaluation import Evaluation
from detector.metrics.curve import REFERENCE_RATES

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
"""Distinct to colour-blind readers too."""

_LOWEST_RATE, _HIGHEST_RATE = 1e-3, 10


def miss_rate(evaluations: Sequence[Evaluation]) -> bytes:
    axes = _axes("False positives per image", "Miss rate")
    axes.set(xscale="log", xlim=(_LOWEST_RATE, _HIGHEST_RATE))
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.axvspan(REFERENCE_RATES[0], REFERENCE_RATES[-1], color="#f0f3f6", zorder=0)
    for evaluation, colour in zip(evaluations, cycle(COLOURS)):
        # The axis has no zero, and past its last detection a detector finds nobody more.
        rates = evaluation.curve.false_positives_per_image.clip(_LOWEST_RATE, _HIGHEST_RATE)
        misses = 1 - evaluation.curve.recall
        _draw(axes, evaluation, np.r_[rates, _HIGHEST_RATE], np.r_[misses, misses[-1]], colour)
    return _svg(axes)


def precision_recall(evaluations: Sequence[Evaluation]) -> bytes:
    axes = _axes("Recall", "Precision")
    axes.set(xlim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    for evaluation, colour in zip(evaluations, cycle(COLOURS)):
        precision = evaluation.curve.precision
        # With nothing detected there is no precision, so the curve starts level.
        precision[0] = precision[:2][-1]
        _draw(axes, evaluation, evaluation.curve.recall, precision, colour)
    return _svg(axes)


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(5.4, 4), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up, ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(color="#dde2e7")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _draw(axes: Axes, evaluation: Evaluation, x: Floats, y: Floats, colour: str) -> None:
    point = evaluation.curve.point_at(evaluation.threshold)
    axes.plot(x, y, color=colour, linewidth=2, clip_on=False, zorder=3)
    axes.plot(x[point], y[point], "o", color=colour, mec="white", ms=8, clip_on=False, zorder=4)


def _svg(axes: Axes) -> bytes:
    content = io.BytesIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(content, format="svg", metadata={"Date": None, "Creator": None})
    return content.getvalue()
