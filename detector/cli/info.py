"""detector info"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from detector.cli.options import Repeatable, Switch
from detector.core.errors import DetectorError

if TYPE_CHECKING:
    from detector.model import Detector


def info(
    source: str = "default",
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    explain: Path | None = None,
    overwrite: Switch = False,
    person_names: Repeatable = None,
) -> None:
    """Describe a model, or a dataset and every problem in its labels.

    Args:
        source: A bundled model, a model file or a dataset.
        output: A picture (.png) to write, of what each of the model's SVMs learnt.
        explain: A photo. The picture then shows what gave each detection in it its score.
        overwrite: Replace a picture that this command did not write.
        person_names: A class to take as person. Repeat it for several.
    """
    from detector import Detector, load_dataset
    from detector.datasets import summary as dataset_summary
    from detector.model import summary as model_summary

    if explain and not output:
        raise DetectorError("--explain draws a picture; name it, as in -o why.png")
    if model_summary.names_a_model(source):
        model = Detector.load(source)
        if output:
            _draw(model, source, output, explain, overwrite)
        print(model_summary.describe(model))
    elif output:
        raise DetectorError(f"{source}: is not a model, and only models are drawn")
    else:
        dataset = load_dataset(Path(source), person_names=person_names, strict=False)
        print(dataset_summary.describe(dataset))
        if not dataset.samples:
            raise DetectorError(f"{source}: no image could be loaded")


def _draw(
    model: "Detector", source: str, output: Path, photo: Path | None, overwrite: bool
) -> None:
    from detector.core.files import check_writable
    from detector.media.authorship import mark_of
    from detector.media.images import write_image
    from detector.media.marks import Mark
    from detector.report import draw_evidence, draw_weights

    check_writable(
        output,
        [source, photo or source],
        is_ours=lambda file: mark_of(file) is Mark.COPY,
        is_live=lambda file: mark_of(file) is Mark.LIVE,
        overwrite=overwrite,
    )
    picture = draw_evidence(model.explain(photo)) if photo else draw_weights(model)
    write_image(output, picture, mark=Mark.COPY)
    logging.getLogger("detector").info("Wrote %s", output)
