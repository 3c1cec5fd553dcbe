"""What was found in each picture, and the files that hold it: each format's reader and writer."""

from detector.results.formats import open_results, read_results
from detector.results.result import Result
from detector.results.writing import Writer

__all__ = ["Result", "Writer", "open_results", "read_results"]
