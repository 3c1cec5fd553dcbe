"""Linking boxes into people, by how they move and what they wear."""

from detector.output.tracking.sightings import Sightings, View
from detector.output.tracking.tracker import Tracker

__all__ = ["Sightings", "Tracker", "View"]
