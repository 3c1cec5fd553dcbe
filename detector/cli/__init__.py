"""The command line: each command parses, calls and prints."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from cyclopts import App, CycloptsError

from detector.cli.console import console, log
from detector.core.errors import DetectorError, explain_import

COMMANDS = ("demo", "detect", "count", "label", "train", "evaluate", "info", "export")


def main(argv: Sequence[str] | None = None) -> None:
    """Run one command. Return on success, and raise SystemExit otherwise."""
    with console(sys.argv[1:] if argv is None else argv):
        try:
            _app()(argv, exit_on_error=False, print_error=False)
        except CycloptsError as error:
            log.error("error: %s", " ".join(str(error).split()))
            raise SystemExit(2) from None
        except BrokenPipeError:
            # The reader has had enough, as `head` does. Leave Python nothing to flush to it.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise SystemExit(141) from None
        except (DetectorError, OSError) as error:
            log.error("error: %s", _one_line(error))
            raise SystemExit(1) from None
        except ImportError as error:
            if not (advice := explain_import(error)):
                raise
            log.error("error: %s", advice)
            raise SystemExit(1) from None


def _app() -> App:
    app = App(
        name="detector",
        help="Find people in images and video.",
        version=lambda: version("pedestrian-detector"),
        result_action="return_value",
    )
    for order, name in enumerate(COMMANDS):
        app.command(getattr(import_module(f"{__name__}.{name}"), name), sort_key=order)
    return app


def _one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
