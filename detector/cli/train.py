"""detector train"""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from detector.cli.options import Switch


def train(
    data: list[Path],
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    config: str | None = None,
    init: str | None = None,
    resume: Annotated[bool, Parameter(negative="")] = False,
    overwrite: Switch = False,
    person_names: Annotated[list[str] | None, Parameter(negative="")] = None,
    threads: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Train a model on labelled images.

    Args:
        data: Datasets, in any of the known layouts.
        output: The model file to write.
        config: A TOML file of settings, or a preset: default, fast or classic.
        init: A model to adapt, by name or file.
        resume: Continue an interrupted run after its last finished stage.
        overwrite: Replace a file that is not a model.
        person_names: A class to take as person. Repeat it for several.
        threads: How many cores to use, if not all.
        scheduler: The address of a Dask scheduler to mine on.
    """
    from detector import DetectorError, load_dataset, training
    from detector.core.files import check_writable
    from detector.core.parallel import cluster
    from detector.model.file import is_model_file

    log = logging.getLogger("detector")
    check_writable(output, filter(None, [init, config]), is_ours=is_model_file, overwrite=overwrite)
    dataset = load_dataset(*data, person_names=person_names)

    checkpoint = output.with_name(f"{output.name}.checkpoint")
    if checkpoint.exists() and not resume:
        raise DetectorError(f"{checkpoint}: holds an interrupted run; add --resume, or delete it")
    try:
        with cluster(scheduler):
            model = training.train(
                dataset, config, init=init, checkpoint=checkpoint, resume=resume, workers=threads
            )
    except KeyboardInterrupt:
        log.info("Interrupted. Add --resume to continue after the last finished stage.")
        raise
    model.save(output)
    checkpoint.unlink()
    log.info("Saved %s, with the threshold %.2f.", output, model.threshold)
