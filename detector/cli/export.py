"""`detector export`."""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def export(model: str, /, *, output: Annotated[Path, Parameter(alias="-o")]) -> None:
    """Write a classic model in the form that OpenCV's HOGDescriptor loads.

    Args:
        model: classic, or a model file trained with --config classic.
        output: The file to write: .xml, .yml or .json.
    """
    from detector import Detector, DetectorError
    from detector.core.files import check_writable
    from detector.model.exchange import to_opencv
    from detector.model.hog_file import write_hog

    check_writable(output, [model])
    loaded = Detector.load(model)
    try:
        hog = to_opencv(loaded.card, loaded.stages)
    except DetectorError as error:
        raise DetectorError(f"{model}: {error}") from None
    write_hog(output, hog)
    logging.getLogger("detector").info(
        "Saved %s. The model's threshold, OpenCV's hitThreshold, is %.2f.", output, loaded.threshold
    )
