"""Filling in the page."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from itertools import cycle

from jinja2 import Environment, PackageLoader, StrictUndefined

from detector.core.files import PathLike, Seal, atomic
from detector.evaluation import Evaluation
from detector.evaluation.summary import counts, interval_note, sections
from detector.report import plots
from detector.report.gallery import Mistake, galleries, thumbnails


def write_report(
    path: PathLike, evaluations: Sequence[Evaluation], title: str, workers: int | None = None
) -> None:
    """Compare evaluations of the same images. The page holds crops of those images."""
    _write(
        path,
        "page.html",
        title=f"Evaluation on {title}",
        counts=counts(evaluations[0]),
        detectors=list(zip(evaluations, cycle(plots.COLOURS))),
        sections=sections(evaluations),
        interval_note=interval_note(evaluations[0]),
        miss_rate_plot=plots.miss_rate(evaluations),
        precision_plot=plots.precision_recall(evaluations),
        galleries=galleries(evaluations, workers),
    )


def write_galleries(
    path: PathLike, title: str, mistakes: Mapping[str, list[Mistake]], workers: int | None = None
) -> None:
    """A page with a gallery under each heading."""
    pictures = dict(zip(mistakes, thumbnails(list(mistakes.values()), workers), strict=True))
    _write(path, "suspects.html", title=title, sections=pictures)


def _write(path: PathLike, template: str, **values: object) -> None:
    templates = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["base64"] = lambda content: b64encode(content).decode()
    page = templates.get_template(template).render(values)
    with atomic(path, Seal.REPORT) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
