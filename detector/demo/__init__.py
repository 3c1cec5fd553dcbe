"""Rendered street scenes with exact labels, for the demo and the tests."""

from detector.demo.clip import LabelledFrame, render_clip, write_mot

__all__ = ["LabelledFrame", "render_clip", "write_mot"]
