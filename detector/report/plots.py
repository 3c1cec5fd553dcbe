"""The curves, with a line for each detector. Whoever shows them adds the legend."""

import io
from bisect import bisect_left
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FormatStrFormatter, NullLocator, PercentFormatter

from detector.core.arrays import Floats, Pixels
from detector.evaluation import Evaluation
from detector.metrics.curve import REFERENCE_RATES

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
"""Distinct to colour-blind readers too."""

_LOWEST_RATE, _HIGHEST_RATE = 1e-3, 10
_MISS_TICKS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.64, 0.8, 1)


def miss_rate(evaluations: Sequence[Evaluation]) -> Axes:
    axes = _axes("False positives per image", "Miss rate")
    fewest = min(1 - evaluation.curve.recall[-1] for evaluation in evaluations)
    ticks = _MISS_TICKS[max(0, bisect_left(_MISS_TICKS, min(fewest, 0.2)) - 1) :]
    axes.set(xlim=(_LOWEST_RATE, _HIGHEST_RATE), ylim=(ticks[0], 1))
    axes.set(xscale="log", yscale="log", yticks=ticks)
    axes.yaxis.set(major_formatter=PercentFormatter(1, 0), minor_locator=NullLocator())
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.axvspan(REFERENCE_RATES[0], REFERENCE_RATES[-1], color="#f0f3f6", zorder=0)
    for evaluation, colour in zip(evaluations, cycle(COLOURS)):
        # The axes have no zero, and past its last detection a detector finds nobody more.
        rates = evaluation.curve.false_positives_per_image
        misses = (1 - evaluation.curve.recall).clip(ticks[0])
        x = np.r_[rates, np.inf].clip(_LOWEST_RATE, _HIGHEST_RATE)
        y = np.r_[misses, misses[-1]]
        # What is beyond either end would otherwise be drawn along that edge.
        first, last = np.searchsorted(rates, (_LOWEST_RATE, _HIGHEST_RATE), "right") - 1
        _draw(axes, evaluation, x, y, colour).set_ydata(y.clip(y[last], y[first]))
    return axes


def precision_recall(evaluations: Sequence[Evaluation]) -> Axes:
    axes = _axes("Recall", "Precision")
    axes.set(xlim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    for evaluation, colour in zip(evaluations, cycle(COLOURS)):
        precision = evaluation.curve.precision
        # With nothing detected there is no precision, so the curve starts level.
        precision[0] = precision[:2][-1]
        _draw(axes, evaluation, evaluation.curve.recall, precision, colour)
    return axes


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(5.4, 4), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up, ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(color="#dde2e7")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _draw(axes: Axes, evaluation: Evaluation, x: Floats, y: Floats, colour: str) -> Line2D:
    point = evaluation.curve.point_at(evaluation.threshold)
    [line] = axes.plot(x, y, color=colour, linewidth=2, clip_on=False, zorder=3)
    axes.plot(x[point], y[point], "o", color=colour, mec="white", ms=8, clip_on=False, zorder=4)
    return line


def as_pixels(figure: Figure) -> Pixels:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()


def as_svg(axes: Axes) -> bytes:
    content = io.BytesIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(content, format="svg", metadata={"Date": None, "Creator": None})
    return content.getvalue()
