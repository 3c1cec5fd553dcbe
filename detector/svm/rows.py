"""Sums over the rows of a large matrix: in float64, in a fixed order, and without a copy.

NumPy would first convert a float32 matrix to float64, which triples the memory in use.
"""

import numpy as np

from detector.core.arrays import Floats
from detector.core.jit import kernel


@kernel
def project(X: Floats, direction: Floats) -> Floats:
    """X @ direction."""
    products = np.empty(len(X))
    for i in range(len(X)):
        total = 0.0
        for j in range(X.shape[1]):
            total += X[i, j] * direction[j]
        products[i] = total
    return products


@kernel
def combine(X: Floats, factors: Floats, origin: Floats) -> Floats:
    """factors @ (X − origin), reading only the rows whose factor is not zero."""
    total = np.zeros(X.shape[1])
    for i in range(len(X)):
        factor = factors[i]
        if factor != 0:
            for j in range(X.shape[1]):
                total[j] += factor * (X[i, j] - origin[j])
    return total


@kernel
def squared_distances(X: Floats, origin: Floats) -> Floats:
    """‖x − origin‖² for each row x."""
    distances = np.empty(len(X))
    for i in range(len(X)):
        total = 0.0
        for j in range(X.shape[1]):
            total += (X[i, j] - origin[j]) ** 2
        distances[i] = total
    return distances
