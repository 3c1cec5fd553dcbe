"""Choosing the format: by the extension to write, and by the content to read."""

import logging
from collections.abc import Collection, Iterable
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.files import (
    PathLike,
    check_name,
    holds_data,
    numbered,
    with_time,
)
from detector.core.text import opening
from detector.results import coco, jsonl, mot, table
from detector.results.result import Result
from detector.results.saved import Saved
from detector.results.writing import ImageIds, Writer

_LOGS: dict[str, type[jsonl.JsonLinesWriter | table.CsvWriter]] = {
    ".jsonl": jsonl.JsonLinesWriter,
    ".ndjson": jsonl.JsonLinesWriter,
    ".csv": table.CsvWriter,
}
"""The formats that a live run can add to."""


def check_results_name(path: PathLike) -> None:
    check_name(path)
    if Path(path).suffix.lower() not in (*_LOGS, ".json", ".txt"):
        raise DetectorError(
            f"{path}: results are .jsonl (JSON Lines), .csv, .json (COCO) or .txt (MOT)"
        )


def open_results(
    path: PathLike,
    inputs: Iterable[PathLike] = (),
    *,
    live: bool = False,
    overwrite: bool = False,
    ids: ImageIds | None = None,
    category: int | None = None,
) -> Writer[Result]:
    """A writer for the format that the extension names, if `path` may be written.

    `ids` are MOT's frame numbers. With a `category` they are a dataset's image ids too, and COCO is
    written as its results list.
    """
    check_results_name(path)
    path = Path(path)
    suffix = path.suffix.lower()
    log = _LOGS.get(suffix)
    if live and not log and holds_data(path):
        path = beside(path)
    writer: Writer[Result]
    if log:
        writer = log(path, live=live)
    elif suffix == ".txt":
        writer = mot.MotWriter(path, ids or {}, live=live)
    elif category is None:
        writer = coco.CocoWriter(path, live=live)
    else:
        writer = coco.CocoListWriter(path, ids or {}, category)
    writer.check(inputs, overwrite)
    return writer


def beside(path: Path) -> Path:
    """A free name for a live run's file that cannot be added to, as when its ids start anew."""
    free = next(option for option in numbered(with_time(path)) if not option.exists())
    logging.getLogger("detector").info("%s is kept, and this run's results go to %s.", path, free)
    return free


def read_results(path: Path, categories: Collection[int] = (), chosen: int | None = None) -> Saved:
    """Of COCO's categories the `chosen` one is read, or else the file's or the dataset's."""
    start = opening(path).lstrip()
    if jsonl.recognises(start):
        return jsonl.read(path)
    if start.startswith(("[", "{")):
        return coco.read(path, categories, chosen)
    return table.read(path) if table.recognises(start) else mot.read(path)
