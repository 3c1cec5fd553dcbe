"""`detector export`."""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from detector.cli.options import Switch


def export(
    model: str, /, *, output: Annotated[Path, Parameter(alias="-o")], overwrite: Switch = False
) -> None:
    """Write a classic model in the form that OpenCV's HOGDescriptor loads.

    Args:
        model: classic, or a model file trained with --config classic.
        output: The file to write: .xml, .yml or .json.
        overwrite: Replace a file that this command did not write.
    """
    from detector import Detector, DetectorError
    from detector.core.files import Seal, check_writable
    from detector.model.exchange import to_opencv
    from detector.model.hog_file import write_hog

    check_writable(output, [model], is_ours=Seal.EXPORT.is_on, overwrite=overwrite)
    loaded = Detector.load(model)
    try:
        hog = to_opencv(loaded.card, loaded.stages)
    except DetectorError as error:
        raise DetectorError(f"{model}: {error}") from None
    write_hog(output, hog)
    logging.getLogger("detector").info(
        "Saved %s. The model's threshold, OpenCV's hitThreshold, is %.2f.", output, loaded.threshold
    )
