"""`detector label`."""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def label(
    video: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    frames: int = 100,
    model: str = "default",
    min_height: float | None = None,
    threads: int | None = None,
) -> None:
    """Save varied frames of a video with draft labels, to correct and train on.

    Args:
        video: A video file.
        output: A new or empty folder.
        frames: The most frames to save.
        model: A bundled model's name, or a model file.
        min_height: The smallest people to look for, in pixels.
        threads: How many cores to use, if not all.
    """
    from detector import Detector
    from detector.training.drafting import draft_labels

    chosen = draft_labels(video, output, Detector.load(model), frames, min_height, threads)
    logging.getLogger("detector").info(
        "Saved %d frames with %d model-labelled boxes in %s. Correct them before training.",
        len(chosen),
        sum(len(result.detections) for result in chosen),
        output,
    )
