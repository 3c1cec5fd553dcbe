"""Pages and pictures: how good some detectors are, where they fail, and what a model sees."""

from detector.report.curves import write_curves
from detector.report.evidence import draw_evidence
from detector.report.page import write_report
from detector.report.weights import draw_weights

__all__ = ["draw_evidence", "draw_weights", "write_curves", "write_report"]
