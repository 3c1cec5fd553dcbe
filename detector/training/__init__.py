"""From a labelled dataset to a detector."""

from detector.training.run import train

__all__ = ["train"]
