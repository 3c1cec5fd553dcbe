"""Draw what a perceptron, a hard margin and a soft margin make of two classes that nearly touch.

python scripts/plot_margins.py [PICTURE]
"""

import argparse
import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from detector.core.arrays import Array, Floats
from detector.svm import LinearSVM, Perceptron

DEFAULT_PICTURE = Path(__file__).resolve().parents[1] / "docs" / "images" / "margins.png"
EXTENT = np.array([-2.8, 2.8])


def narrow_gap() -> tuple[Floats, Array]:
    """Two clouds, and one stray point that leaves only a narrow gap between them."""
    y = np.repeat([-1, 1], 40)
    X = np.random.default_rng(1).normal(size=(len(y), 2)) * [0.35, 0.9]
    X[:, 0] += 1.5 * y
    X[0] = (0.55, -0.3)
    return X, y


def draw(axes: Axes, title: str, model: LinearSVM | Perceptron, X: Floats, y: Array) -> None:
    model.fit(X, y)
    w, b = model.coef_[0], model.intercept_[0]

    def line(score: float) -> Floats:
        return (score - b - w[1] * EXTENT) / w[0]

    axes.scatter(*X[y < 0].T, s=22, marker="s", color="#0072b2", label="y = −1", zorder=2)
    axes.scatter(*X[y > 0].T, s=26, color="#d55e00", label="y = +1", zorder=2)
    axes.plot(line(0), EXTENT, color="black", label="w·x + b = 0")
    if isinstance(model, LinearSVM):
        axes.fill_betweenx(EXTENT, line(-1), line(1), color="0.87", label="margin", zorder=0)
        rings = model.support_vectors_.T
        axes.scatter(*rings, s=140, facecolors="none", edgecolors="black", label="support vector")
        facts = f"margin width {model.margin_width_:.2f}, {len(model.support_)} support vectors"
    else:
        clearance = (y * model.decision_function(X)).min() / np.linalg.norm(w)
        facts = f"{sum(model.mistakes_)} updates, nearest point {clearance:.3f} away"
    caption = f"{facts}\ntraining error {1 - model.score(X, y):.1%}"
    axes.set(title=title, xlabel=caption, xlim=EXTENT, ylim=EXTENT, aspect=1, xticks=[], yticks=[])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("picture", nargs="?", type=Path, default=DEFAULT_PICTURE)
    picture = parser.parse_args().picture
    models: dict[str, LinearSVM | Perceptron] = {
        "Perceptron": Perceptron(),
        "Hard margin, C = ∞": LinearSVM(math.inf),
        "Soft margin, C = 10": LinearSVM(10),
    }
    figure = Figure(figsize=(11, 4.7), layout="constrained")
    for axes, (title, model) in zip(figure.subplots(1, 3), models.items(), strict=True):
        draw(axes, title, model, *narrow_gap())
    legend = axes.get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(picture, dpi=110)
    print(picture)


if __name__ == "__main__":
    main()
