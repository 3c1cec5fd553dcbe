"""Running a detector over pictures, videos and live sources, and saving what it finds."""

from detector.pipeline.events import Summary
from detector.pipeline.job import Job
from detector.pipeline.running import run
from detector.pipeline.search import Search

__all__ = ["Job", "Search", "Summary", "run"]
