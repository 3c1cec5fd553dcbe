"""What each of a model's SVMs learnt."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from detector.core.arrays import Floats, Pixels
from detector.features.silhouette import MAPS
from detector.model import Detector
from detector.report.plots import as_pixels
from detector.search.stage import Stage

_HEIGHT = 2.8
"""Of one drawing, in inches."""


def draw_weights(model: Detector) -> Pixels:
    """For each stage: the edges that speak for and against, and where all its weights matter."""
    shapes = [stage.window.columns / stage.window.rows for stage in model.stages]
    size = (_HEIGHT * sum(shapes) + 0.15 * len(shapes) + 0.5, 3 * _HEIGHT + 0.6)
    figure = Figure(figsize=size, layout="constrained")
    grid = figure.subplots(3, len(shapes), squeeze=False, width_ratios=shapes)
    for number, (stage, column) in enumerate(zip(model.stages, grid.T, strict=True), 1):
        weights, angles = edge_weights(stage)
        _strokes(column[0], weights, angles)
        _strokes(column[1], -weights, angles)
        column[2].imshow(np.linalg.norm(stage.template, axis=0), cmap="magma")
        column[0].set_title(f"Stage {number}")
    for axes in grid.flat:
        axes.set(xticks=[], yticks=[])
    for axes, label in zip(grid[:, 0], ("Edges for", "Edges against", "All weights"), strict=True):
        axes.set_ylabel(label)
    return as_pixels(figure)


def edge_weights(stage: Stage) -> tuple[Floats, Floats]:
    """The (directions, rows, columns) weights of gradients, and each direction in radians."""
    features, template = stage.settings.features, stage.template
    bins, grid = features.bins, template.shape[1:]
    if features.kind == "silhouette":
        template = template[:-1].reshape(MAPS, -1, *grid).sum(0)
    if features.kind != "blocks":
        # A direction has an unsigned bin, and two signed ones.
        return template[: 3 * bins].reshape(3, bins, *grid).sum(0), np.pi * np.arange(bins) / bins
    # Blocks overlap, so add up all that each cell of the window is part of.
    side, (width, height) = features.block // features.cell, stage.settings.window
    cells = np.zeros((bins, height // features.cell, width // features.cell))
    blocks = template.reshape(side, side, bins, *grid)
    for across, down, y, x in np.ndindex(side, side, *grid):
        row, column = (place * features.stride // features.cell for place in (y, x))
        cells[:, row + down, column + across] += blocks[across, down, :, y, x]
    return cells, np.pi * (1 + features.signed) * (np.arange(bins) + 0.5) / bins


def _strokes(axes: Axes, weights: Floats, angles: Floats) -> None:
    direction, y, x = np.indices(weights.shape).reshape(3, -1)
    # An edge runs at right angles to its gradient.
    centres, halves = np.c_[x, y], 0.48 * np.c_[-np.sin(angles), np.cos(angles)][direction]
    strength = (weights.ravel() / (np.quantile(abs(weights), 0.99) + 1e-12)).clip(0, 1)
    strokes = list(np.stack([centres - halves, centres + halves], axis=1))
    axes.add_collection(LineCollection(strokes, colors="white", alpha=strength**1.5))
    axes.set(xlim=(-0.5, x.max() + 0.5), ylim=(y.max() + 0.5, -0.5))
    axes.set(facecolor="black", aspect="equal")
