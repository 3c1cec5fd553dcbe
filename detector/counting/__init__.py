"""How many people passed, which way, and how long they stayed. Start reading at `tally.py`."""

from detector.counting.counts import Counts
from detector.counting.events import Event
from detector.counting.outputs import Outputs
from detector.counting.running import count, count_each
from detector.counting.scene import Scene

__all__ = ["Counts", "Event", "Outputs", "Scene", "count", "count_each"]
