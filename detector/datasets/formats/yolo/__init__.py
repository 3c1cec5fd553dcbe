"""YOLO: a text file per image, with a data.yaml, Darknet's obj.data, lists of images, or none."""

from detector.datasets.formats.yolo.reader import find, read

NAME = "YOLO"

__all__ = ["NAME", "find", "read"]
