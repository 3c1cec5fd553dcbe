"""`detector demo`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from detector.cli.options import Switch

_STEPS = {
    "Train a detector": "train @train -o @model.npz",
    "Find people in a street that it has not seen": (
        "detect @test/street-14/img1 --model @model.npz -o @pictures"
    ),
    "Follow people through a video": (
        "detect @street.mp4 --model @model.npz --track -o @tracked.mp4"
    ),
    "Score it on all the unseen streets, beside the bundled model": (
        "evaluate @test --model @model.npz --model default --report @report.html"
    ),
}
"""An @ stands for the output folder."""


def demo(
    *,
    output: Annotated[Path, Parameter(alias="-o")] = Path("demo-output"),
    overwrite: Switch = False,
) -> None:
    """Train, detect and evaluate on rendered street scenes. Needs no data and no network.

    Parameters
    ----------
    output
        The folder for the scenes, the model, the pictures and the report.
    overwrite
        Replace files there that the demo did not write.
    """
    from detector.cli.detect import detect
    from detector.cli.evaluate import evaluate
    from detector.cli.train import train
    from detector.demo.footage import claim, render_footage

    claim(output, overwrite=overwrite)
    print(f"Rendering labelled street scenes into {output}. No real people appear.", flush=True)
    render_footage(output)
    commands = App(result_action="return_value")
    for command in (train, detect, evaluate):
        commands.command(command)
    # A name that starts with a dash would be read as an option.
    folder = f"{os.curdir}{os.sep}{output}" if str(output).startswith("-") else output
    for number, (title, line) in enumerate(_STEPS.items(), 1):
        words = [word.replace("@", f"{folder}{os.sep}") for word in line.split()]
        words += ["--overwrite"] * overwrite
        print(f"\n{number}. {title}\n$ detector {shlex.join(words)}", flush=True)
        commands(words)
    print(
        f"\nLook at {output / 'pictures'}, {output / 'tracked.mp4'} and {output / 'report.html'}.\n"
        "The scenes are rendered, so these figures say nothing about real footage.\n"
        "The bundled model was trained on photographs. Try it on yours:\n"
        "$ detector detect PHOTO_OR_VIDEO -o OUTPUT"
    )
