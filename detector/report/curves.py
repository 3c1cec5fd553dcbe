"""The curves as a table, and as figures for a paper."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from detector.core.errors import DetectorError
from detector.core.files import PathLike, Seal, atomic, check_place, check_writable
from detector.evaluation import Evaluation
from detector.report import plots
from detector.results.table import csv_text, source_cell

_TABLE = "curves.csv"
_COLUMNS = (
    "detector",
    "threshold",
    "false_positives_per_image",
    "miss_rate",
    "precision",
    "recall",
)
_PLOTS = {
    "miss-rate": (plots.miss_rate, "log_average_miss_rate"),
    "precision-recall": (plots.precision_recall, "average_precision"),
}
"""Each file's name, its plot, and the figure that its legend gives."""
_SUFFIXES = (".pdf", ".png")
_LONGEST_NAME = 28
_DASHES = ("-", "--", "-.", ":")
"""So that the lines differ in black and white too."""


def check_curves(
    folder: PathLike, inputs: Iterable[PathLike] = (), overwrite: bool = False
) -> None:
    if not (folder := Path(folder)).exists():
        return check_place(folder)
    if not folder.is_dir():
        raise DetectorError(f"{folder}: is a file, and the curves need a folder")
    inputs = list(inputs)
    for name in (_TABLE, *(plot + suffix for plot in _PLOTS for suffix in _SUFFIXES)):
        check_writable(folder / name, inputs, is_ours=Seal.REPORT.is_on, overwrite=overwrite)


def write_curves(
    folder: PathLike, evaluations: Sequence[Evaluation], *, overwrite: bool = False
) -> None:
    """Write curves.csv, and miss-rate and precision-recall as PDF and PNG."""
    check_curves(folder, overwrite=overwrite)
    (folder := Path(folder)).mkdir(exist_ok=True)
    with atomic(folder / _TABLE, Seal.REPORT) as draft:
        draft.write_text(csv_text(_rows(evaluations)), "utf-8", newline="")
    for name, (plot, figure) in _PLOTS.items():
        labels = [f"{getattr(each, figure):.1%} {_shortened(each.name)}" for each in evaluations]
        page = _with_legend(plot(evaluations), labels)
        for suffix in _SUFFIXES:
            # Publishers refuse the Type 3 fonts that are the default.
            with (
                atomic(folder / (name + suffix), Seal.REPORT) as draft,
                rc_context({"pdf.fonttype": 42}),
            ):
                page.savefig(draft, dpi=300)


def _rows(evaluations: Sequence[Evaluation]) -> Iterator[Sequence[object]]:
    yield _COLUMNS
    for evaluation in evaluations:
        curve, name = evaluation.curve, source_cell(evaluation.name)
        rates = curve.false_positives_per_image, 1 - curve.recall, curve.precision, curve.recall
        # At the first point nothing is detected, and there is no threshold or precision.
        for point in zip(*(each[1:].tolist() for each in (curve.thresholds, *rates)), strict=True):
            yield name, *point


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"


def _with_legend(axes: Axes, labels: list[str]) -> Figure:
    lines = [line for line in axes.lines if line.get_marker() == "None"]
    for line, dashes in zip(lines, cycle(_DASHES)):
        line.set(linestyle=dashes)
    for text in axes.legend(lines, labels, loc="lower left").get_texts():
        text.set_parse_math(False)
    assert isinstance(axes.figure, Figure)
    axes.figure.set_size_inches(4.4, 3.4)
    return axes.figure
