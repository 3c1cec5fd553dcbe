"""Time LinearSVM against scikit-learn's two linear SVMs, from a cold start on one core.

    python scripts/benchmark_svm.py [POOL.npz ...] [-C 0.01] [--skip-svc]

A pool holds arrays X and y. A generated problem of 200,000 samples and 20 features is always
included, without SVC. On a large pool SVC takes minutes.
"""

import argparse
import time
import tracemalloc
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from detector.core.arrays import Array, Floats
from detector.svm import LinearSVM

EQUAL = 1.001
"""An objective within this factor of ours counts as equal."""


def timed_fit(model: Any, X: Floats, y: Array) -> float:
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start


def objective(model: Any, X: Floats, y: Array) -> float:
    scores = X @ model.coef_[0].astype(X.dtype) + model.intercept_[0]
    slack = np.maximum(0, 1 - np.where(y == model.classes_[1], scores, -scores))
    return float(np.sum(model.coef_**2) / 2 + model.C * slack.sum())


def liblinear(ours: LinearSVM, X: Floats, y: Array) -> tuple[float, float]:
    """LinearSVC's time and objective at the loosest tolerance that equals our objective.

    It penalises the bias, so it is given the data shifted to where the best bias is zero.
    """
    w, middle = ours.coef_[0], X[ours.support_].mean(axis=0)
    shifted = X - (middle - w * (w @ middle + ours.intercept_) / (w @ w)).astype(X.dtype)
    for tol in (3, 1, 0.3, 0.1, 0.01):
        model = LinearSVC(C=ours.C, loss="hinge", tol=tol, random_state=0)
        seconds, reached = timed_fit(model, shifted, y), objective(model, shifted, y)
        if reached <= EQUAL * ours.objective_ or model.n_iter_ >= model.max_iter:
            break
    return seconds, reached


def libsvm(ours: LinearSVM, X: Floats, y: Array) -> tuple[float, float]:
    model = SVC(C=ours.C, kernel="linear", cache_size=1000)
    return timed_fit(model, X, y), objective(model, X, y)


def compare(name: str, X: Floats, y: Array, C: float, with_svc: bool) -> None:
    ours = LinearSVM(C).fit(X, y)  # compiles the kernels
    tracemalloc.start()
    ours.fit(X, y)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    seconds = timed_fit(ours, X, y)

    def relative(their_seconds: float, reached: float) -> str:
        excess = reached / ours.objective_ - 1
        return f"{their_seconds:.2f} s ({their_seconds / seconds:.1f}x), objective {excess:+.3%}"

    print(
        f"| {name} | {X.shape[0]:,} x {X.shape[1]:,} | {C:g} | {len(ours.support_):,} "
        f"| {seconds:.2f} s | {megabytes:.0f} MB | {relative(*liblinear(ours, X, y))} "
        f"| {relative(*libsvm(ours, X, y)) if with_svc else 'not run'} |",
        flush=True,
    )


def pools(paths: list[Path]) -> Iterator[tuple[str, Floats, Array]]:
    for path in paths:
        with np.load(path) as pool:
            yield path.stem, pool["X"], pool["y"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pools", nargs="*", type=Path, help=".npz files with arrays X and y")
    parser.add_argument("-C", type=float, default=0.01, help="the cost of slack (default 0.01)")
    parser.add_argument("--skip-svc", action="store_true", help="leave out the slowest peer")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "Liblinear failed", ConvergenceWarning)
    print("| Data | Size | C | Support vectors | LinearSVM | Extra memory | LinearSVC | SVC |")
    print("| --- " * 8 + "|")
    with threadpool_limits(1):
        for name, X, y in pools(arguments.pools):
            compare(name, X, y, arguments.C, with_svc=not arguments.skip_svc)
        X, y = make_classification(200_000, 20, n_informative=10, random_state=0)
        compare("generated", X, y, arguments.C, with_svc=False)


if __name__ == "__main__":
    main()
