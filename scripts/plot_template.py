"""Draw the HOG weights of a model's last stage.

python scripts/plot_template.py docs/images/template.png
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from detector import Detector


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", default="default", help="one whose features are cells")
    arguments = parser.parse_args()
    stage = Detector.load(arguments.model).stages[-1]
    bins = stage.settings.features.bins
    # A direction's unsigned bin, and its two signed ones.
    weights = stage.template[: 3 * bins].reshape(3, bins, *stage.template.shape[1:]).sum(axis=0)

    direction, y, x = np.indices(weights.shape).reshape(3, -1)
    angle = np.pi * direction / bins
    # An edge runs at right angles to its gradient.
    centres, halves = np.c_[x, y], 0.48 * np.c_[-np.sin(angle), np.cos(angle)]
    strokes = np.stack([centres - halves, centres + halves], axis=1)

    figure = Figure(figsize=(4.6, 4.6), layout="constrained")
    for axes, sign, title in zip(figure.subplots(1, 2), (1, -1), ("For", "Against"), strict=True):
        strength = (sign * weights.ravel() / np.quantile(abs(weights), 0.99)).clip(0, 1)
        axes.add_collection(LineCollection(strokes, colors="white", alpha=strength**1.5))
        axes.set(xlim=(-0.5, x.max() + 0.5), ylim=(y.max() + 0.5, -0.5), xticks=[], yticks=[])
        axes.set(title=f"{title} a person", facecolor="black", aspect="equal")
    figure.savefig(arguments.output, dpi=100)


if __name__ == "__main__":
    main()
