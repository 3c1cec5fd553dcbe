"""Labelled images in the formats that people have, read into one checked form."""

from detector.datasets.dataset import Dataset, Sample
from detector.datasets.formats.mot import frame_rate
from detector.datasets.loading import load_dataset

__all__ = ["Dataset", "Sample", "frame_rate", "load_dataset"]
