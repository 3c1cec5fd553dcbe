"""Filling in the page."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from detector.core.files import PathLike, Seal
from detector.evaluation import Evaluation
from detector.evaluation.summary import counts, interval_note, sections
from detector.output.pages import write_page
from detector.report import plots
from detector.report.gallery import Mistake, galleries, thumbnails


def write_report(
    path: PathLike, evaluations: Sequence[Evaluation], title: str, threads: int | None = None
) -> None:
    """Compare evaluations of the same images. The page holds crops of those images."""
    write_page(
        path,
        Seal.REPORT,
        __package__,
        "page.html",
        title=f"Evaluation on {title}",
        counts=counts(evaluations[0]),
        detectors=list(zip(evaluations, cycle(plots.COLOURS))),
        sections=sections(evaluations),
        interval_note=interval_note(evaluations[0]),
        miss_rate_plot=plots.as_svg(plots.miss_rate(evaluations)),
        precision_plot=plots.as_svg(plots.precision_recall(evaluations)),
        galleries=galleries(evaluations, threads),
    )


def write_galleries(
    path: PathLike, title: str, mistakes: Mapping[str, list[Mistake]], workers: int | None = None
) -> None:
    """A page with a gallery under each heading."""
    pictures = dict(zip(mistakes, thumbnails(list(mistakes.values()), workers), strict=True))
    write_page(path, Seal.REPORT, __package__, "suspects.html", title=title, sections=pictures)
