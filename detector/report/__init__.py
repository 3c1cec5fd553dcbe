"""One self-contained web page on how good some detectors are, and where they fail."""

from detector.report.page import write_report

__all__ = ["write_report"]
