"""The command line: each command parses, calls and prints."""

import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from cyclopts import App

from detector.core.errors import DetectorError

COMMANDS = ("demo", "detect", "train", "evaluate", "info", "export")


def main(argv: Sequence[str] | None = None) -> None:
    """Run one command. Return on success, and raise SystemExit otherwise."""
    log = logging.getLogger("detector")
    handler = logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        _app()(argv)
    except BrokenPipeError:
        sys.stdout = open(os.devnull, "w")
        raise SystemExit(141) from None
    except (DetectorError, OSError) as error:
        log.error("error: %s", error)
        raise SystemExit(1) from None
    finally:
        log.removeHandler(handler)


def _app() -> App:
    app = App(
        name="detector", help="Find people in images and video.", result_action="return_value"
    )
    for order, name in enumerate(COMMANDS):
        if find_spec(f"{__name__}.{name}"):
            app.command(getattr(import_module(f"{__name__}.{name}"), name), sort_key=order)
    return app
