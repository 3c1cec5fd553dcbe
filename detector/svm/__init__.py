"""Linear classifiers for any two-class data, with scikit-learn's conventions."""

from detector.svm.machine import LinearSVM
from detector.svm.perceptron import Perceptron

__all__ = ["LinearSVM", "Perceptron"]
