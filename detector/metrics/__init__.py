"""Matching detections to labelled people, and the figures that follow. Knows only arrays."""
