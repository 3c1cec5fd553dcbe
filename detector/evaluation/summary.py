"""Evaluations as JSON, and as a table for the terminal and the report."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from detector.evaluation.figures import Evaluation, HeightBand
from detector.evaluation.subset import EVERYONE

PROTOCOLS = {
    "log_average_miss_rate": "Dollár's protocol, 0.01 to 1 false positives per image",
    "miss_rate_interval": "95% bootstrap interval over images",
    "precision": "Dollár's matching: IoU 0.5, standing people's widths set to 0.41 of the height",
    "average_precision": "all points as in VOC 2010, on Dollár's matching",
    "coco_average_precision": "boxes as given, IoU 0.5 to 0.95, 100 detections per image",
    "mota": "MOTChallenge's protocol: boxes as given, IoU 0.5, hidden people too",
    "by_height": "in pixels; each band against all false positives",
}
_FIGURES = (
    *("name", "images", "people", "log_average_miss_rate", "miss_rate_interval"),
    *("average_precision", "coco_average_precision", "coco_average_precision_50", "threshold"),
    *("precision", "recall", "f1", "false_positives_per_image", "best_threshold", "best_f1"),
)
_TRACK_ROWS = {
    label: lambda each, cell=cell: cell.format_map(asdict(each.tracks)) if each.tracks else "no ids"
    for label, cell in {
        "MOTA": "{mota:.1%}",
        "IDF1": "{idf1:.1%}",
        "HOTA": "{hota:.1%}",
        "id switches": "{id_switches:,}",
        "people counted": "{people_counted:,} of {people_labelled:,}",
    }.items()
}


class Section(NamedTuple):
    title: str
    protocol: str
    rows: dict[str, list[str]]
    """After each label, a cell per detector."""


def as_json(evaluation: Evaluation) -> dict[str, Any]:
    """Every figure. JSON has no infinity, so an absent bound or threshold is None."""
    figures = {name: getattr(evaluation, name) for name in _FIGURES}
    bands = [_finite(asdict(band)) for band in evaluation.by_height]
    tracks = asdict(evaluation.tracks) if evaluation.tracks else {}
    rest = {"by_height": bands, "subset": asdict(evaluation.subset), "protocols": PROTOCOLS}
    return _finite(figures) | tracks | rest


def sections(evaluations: Sequence[Evaluation]) -> list[Section]:
    """The figures of detectors on the same images, side by side."""

    def section(
        title: str, figure: str, rows: Mapping[str, Callable[[Evaluation], str]]
    ) -> Section:
        cells = {label: [cell(each) for each in evaluations] for label, cell in rows.items()}
        return Section(title, PROTOCOLS[figure], cells)

    bands = zip(*(each.by_height for each in evaluations), strict=True)
    tracked = [section("Tracks", "mota", _TRACK_ROWS)] if any(e.tracks for e in evaluations) else []
    return [
        *tracked,
        section("Misses", "log_average_miss_rate", {"log-average miss rate": _miss_rate}),
        section(
            "At the threshold",
            "precision",
            {
                "threshold": lambda each: _threshold(each.threshold),
                "precision": lambda each: f"{each.precision:.1%}",
                "recall": lambda each: f"{each.recall:.1%}",
                "F1": lambda each: f"{each.f1:.1%}",
                "false positives per image": lambda each: f"{each.false_positives_per_image:.3f}",
                "best threshold": lambda each: _threshold(each.best_threshold),
                "F1 at the best threshold": lambda each: f"{each.best_f1:.1%}",
            },
        ),
        section(
            "Pascal VOC",
            "average_precision",
            {"average precision": lambda each: f"{each.average_precision:.1%}"},
        ),
        section(
            "COCO",
            "coco_average_precision",
            {
                "average precision": lambda each: f"{each.coco_average_precision:.1%}",
                "at IoU 0.5 alone": lambda each: f"{each.coco_average_precision_50:.1%}",
            },
        ),
        Section(
            "Log-average miss rate by height",
            PROTOCOLS["by_height"],
            {_band_name(row[0]): [_miss_rate(band) for band in row] for row in bands},
        ),
    ]


def counts(evaluation: Evaluation) -> str:
    which = "" if evaluation.subset == EVERYONE else f", {evaluation.subset}"
    return f"Images: {evaluation.images:,}. People: {evaluation.people:,}{which}."


def interval_note(evaluation: Evaluation) -> str:
    note = f"In brackets: the {PROTOCOLS['miss_rate_interval']}."
    if any(sample.sequence for sample in evaluation.samples):
        note += " Frames of a video are alike, which makes it too narrow."
    return note


def as_text(evaluations: Sequence[Evaluation]) -> str:
    table = sections(evaluations)
    names = [each.name for each in evaluations]
    rows = [row for section in table for row in section.rows.items()]
    label_width = max(len(label) for label, _ in rows)
    widths = [max(map(len, column)) for column in zip(names, *(c for _, c in rows), strict=True)]

    def line(label: str, cells: list[str]) -> str:
        padded = (cell.ljust(width) for cell, width in zip(cells, widths, strict=True))
        return "   ".join([f"  {label:<{label_width}}", *padded]).rstrip()

    first = evaluations[0]
    text = [counts(first), line("", names)]
    for section in table:
        text.append(f"{section.title} ({section.protocol})")
        text += [line(label, cells) for label, cells in section.rows.items()]
    return "\n".join([*text, interval_note(first)])


def _finite(values: dict[str, Any]) -> dict[str, Any]:
    return {k: None if v in (math.inf, -math.inf) else v for k, v in values.items()}


def _miss_rate(figures: Evaluation | HeightBand) -> str:
    low, high = figures.miss_rate_interval
    return f"{figures.log_average_miss_rate:.1%} [{100 * low:.1f}, {100 * high:.1f}]"


def _threshold(value: float) -> str:
    return "none" if value == -math.inf else f"{value:.4g}"


def _band_name(band: HeightBand) -> str:
    heights = f"{band.low} to {band.high}" if band.high < math.inf else f"{band.low} and over"
    return f"{heights} ({band.people:,} {'person' if band.people == 1 else 'people'})"
