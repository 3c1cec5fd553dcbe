"""detector info"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def info(
    source: str = "default",
    /,
    *,
    person_names: Annotated[list[str] | None, Parameter(negative="")] = None,
) -> None:
    """Describe a model, or a dataset and every problem in its labels.

    Args:
        source: A bundled model, a model file or a dataset.
        person_names: A class to take as person. Repeat it for several.
    """
    from detector import Detector, DetectorError, load_dataset
    from detector.datasets import summary as dataset_summary
    from detector.model import summary as model_summary

    if model_summary.names_a_model(source):
        print(model_summary.describe(Detector.load(source)))
    else:
        dataset = load_dataset(Path(source), person_names=person_names, strict=False)
        print(dataset_summary.describe(dataset))
        if not dataset.samples:
            raise DetectorError(f"{source}: no image could be loaded")
