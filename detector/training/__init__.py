"""From a labelled dataset to a detector."""

from detector.training.loop import train

__all__ = ["train"]
