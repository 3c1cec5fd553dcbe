"""detector train"""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from detector.cli.options import Repeatable, Switch


def train(
    data: list[Path],
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    config: str | None = None,
    assignments: Annotated[Repeatable, Parameter(name="--set")] = None,
    init: str | None = None,
    suspects: Path | None = None,
    resume: Switch = False,
    overwrite: Switch = False,
    person_names: Repeatable = None,
    threads: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Train a model on labelled images.

    Args:
        data: Datasets, in any of the known layouts.
        output: The model file to write.
        config: A TOML file of settings, or a preset: default, fast or classic.
        assignments: One setting, such as training.C=0.1. Repeat it for several.
        init: A model to adapt, by name or file.
        suspects: A web page to write, of the labels that are passed over or seem to be missing.
        resume: Continue an interrupted run from its last round.
        overwrite: Replace a file that this command did not write.
        person_names: A class to learn, if not person. Repeat it for several.
        threads: How many cores to use, if not all.
        scheduler: The address of a Dask scheduler to mine on.
    """
    from detector import Detector, DetectorError, load_dataset, training
    from detector.core.files import Seal, check_writable
    from detector.core.parallel import cluster
    from detector.model.file import is_model_file
    from detector.training.run import settings_for

    log = logging.getLogger("detector")
    inputs = [*map(str, data), *filter(None, [init, config])]
    check_writable(output, inputs, is_ours=is_model_file, overwrite=overwrite)
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    if suspects:
        if suspects.resolve() in (output.resolve(), checkpoint.resolve()):
            raise DetectorError(f"{suspects}: is needed for the model; choose another name")
        check_writable(suspects, inputs, is_ours=Seal.REPORT.is_on, overwrite=overwrite)
    if checkpoint.exists() and not resume:
        raise DetectorError(f"{checkpoint}: holds an interrupted run; add --resume, or delete it")
    start = Detector.load(init) if init else None
    settings = settings_for(config, start)
    for assignment in assignments or ():
        settings = settings.assigned(assignment)

    dataset = load_dataset(*data, person_names=person_names, skip_unreadable=True)
    try:
        with cluster(scheduler):
            model = training.train(
                dataset,
                settings,
                init=start,
                checkpoint=checkpoint,
                resume=resume,
                suspects=suspects,
                threads=threads,
            )
    except KeyboardInterrupt:
        log.info("Interrupted. Add --resume to continue from the last round.")
        raise
    model.save(output)
    checkpoint.unlink()
    log.info("Saved %s, with the threshold %.2f.", output, model.threshold)
