"""The trained detector and its file."""

from detector.model.detector import Detector

__all__ = ["Detector"]
