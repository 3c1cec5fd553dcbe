"""`detector evaluate`."""

import logging
import math
from dataclasses import replace
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING

from detector.cli.options import Repeatable, Switch
from detector.core.errors import DetectorError
from detector.core.files import Seal, check_writable

if TYPE_CHECKING:
    from detector.core.detections import Detections
    from detector.datasets import Dataset
    from detector.evaluation import Evaluation, Subset

log = logging.getLogger(__name__)


def evaluate(
    data: str,
    /,
    *,
    model: Repeatable = None,
    detections: Repeatable = None,
    threshold: float | None = None,
    probability: float | None = None,
    min_height: float | None = None,
    max_height: float | None = None,
    min_label_height: float = 0,
    min_visibility: float = 0.5,
    track: Switch = False,
    fps: float | None = None,
    report: Path | None = None,
    curves: Path | None = None,
    overwrite: Switch = False,
    json: Switch = False,
    person_names: Repeatable = None,
    category: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Score models, or any detector's results, against labelled images.

    Parameters
    ----------
    data
        A labelled dataset, in any format that training takes.
    model
        A bundled model's name, or a model file. Repeat it to compare. If no model and no
        detections are given, the default model is scored.
    detections
        Results as COCO JSON, MOT text, CSV or JSON Lines. Repeat it to compare.
    threshold
        Where precision and recall are read. The default is each model's own, and none for results.
    probability
        The threshold as a probability, which detectors with different scores can share.
    min_height
        The shortest person that models look for, in pixels. Those below it are missed.
    max_height
        The tallest person that models look for, in pixels.
    min_label_height
        Count only people of this height, and ignore the rest. The "reasonable" protocol has 50.
    min_visibility
        Count only people with this share in view. The "reasonable" protocol has 0.65.
    track
        Follow people through each sequence, and add MOTA, IDF1, HOTA and the count.
    fps
        Frames per second, for sequences that have no seqinfo.ini.
    report
        A web page (.html) to write, with the curves and the worst mistakes.
    curves
        A folder for the curves, as CSV and as figures for a paper.
    overwrite
        Replace a file that this command did not write.
    json
        Print the figures as one line of JSON for each detector.
    person_names
        A class to take as people, in place of the usual names. Repeat it for more.
    category
        The category id of people in COCO results, if it is not the dataset's.
    threads
        How many cores to use. The default is all.
    scheduler
        The address of a Dask scheduler to run the models on.
    """
    from detector import evaluation
    from detector.core.parallel import check_threads, cluster, serial_blas
    from detector.datasets import load_dataset
    from detector.evaluation.summary import as_json, as_text
    from detector.model import Detector
    from detector.model.thresholds import check_thresholds

    files = detections or []
    names = model or ([] if files else ["default"])
    if report:
        check_writable(
            report, [data, *names, *files], is_ours=Seal.REPORT.is_on, overwrite=overwrite
        )
        if report.suffix.lower() not in (".html", ".htm"):
            raise DetectorError(f"{report}: the report's name must end in .html")
    if curves:
        from detector.report.curves import check_curves, write_curves

        check_curves(curves, [data, *names, *files], overwrite)
    subset = evaluation.Subset(min_label_height, min_visibility)
    check_thresholds(threshold, probability)
    check_threads(threads)
    if not names and (min_height or max_height):
        log.warning("The heights bound only a model's search; all the saved results count.")
    models = [Detector.load(name) for name in names]
    whole = load_dataset(data, person_names=person_names)
    dataset = whole.for_evaluation()
    # Files come first, so that a fault in one is named before the long work.
    saved = [
        _score_file(file, whole, category, threshold, probability, subset, track) for file in files
    ]
    with cluster(scheduler if models else None):
        searched = [
            evaluation.evaluate(
                one,
                dataset,
                min_height,
                max_height=max_height,
                threshold=threshold,
                probability=probability,
                subset=subset,
                track=track,
                fps=fps,
                threads=threads,
            )
            for one in models
        ]
    scored = [replace(one, name=name) for one, name in zip(searched, names, strict=True)] + saved
    with serial_blas():
        print("\n".join(dumps(as_json(one)) for one in scored) if json else as_text(scored))
    if report:
        from detector.report import write_report

        write_report(report, scored, dataset.name, threads)
        log.info("Wrote %s", report)
    if curves:
        write_curves(curves, scored, overwrite=overwrite)
        log.info("Wrote the curves in %s", curves)


def _score_file(
    file: str,
    dataset: "Dataset",
    category: int | None,
    threshold: float | None,
    probability: float | None,
    subset: "Subset",
    track: bool,
) -> "Evaluation":
    from detector.evaluation import read_detections, score
    from detector.evaluation.tracks import why_not_tracks

    found = read_detections(file, dataset, category)
    lowest = -math.inf if threshold is None else threshold
    if probability is not None:
        lowest = _score_with(probability, found, file)
    scored = score(found, dataset, lowest, file, subset)
    if track and not scored.tracks:
        obstacle = why_not_tracks(dataset.samples, found)
        raise DetectorError(f"{file}: cannot score tracks: {obstacle}")
    scores = scored.found_scores
    has_margins = any(len(one) and one.probabilities is not None for one in found)
    if (
        threshold is not None
        and not has_margins
        and len(scores)
        and 0 <= scores.min() <= scores.max() <= 1
    ):
        log.warning(
            "%s: its scores run from 0 to 1, so --threshold %g is a probability there. "
            "For a model, and for its JSON and CSV results, it is an SVM margin.",
            file,
            threshold,
        )
    return scored


def _score_with(probability: float, found: "list[Detections]", file: str) -> float:
    """The lowest of the saved scores that has this probability. Most detectors' scores are one."""
    found = [one for one in found if len(one)]
    if found and all(one.probabilities is not None for one in found):
        likely = (one[one.to_table()["probability"] >= probability].scores for one in found)
        return float(min(scores.min(initial=math.inf) for scores in likely))
    if not all(0 <= one.scores.min() <= one.scores.max() <= 1 for one in found):
        raise DetectorError(f"{file}: its scores are not probabilities; use --threshold")
    return probability
