"""The command line: each command parses, calls and prints."""

import io
import logging
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import version

from cyclopts import App, CycloptsError

from detector.core.errors import DetectorError
from detector.core.masking import without_secrets

COMMANDS = ("demo", "detect", "train", "evaluate", "info", "export")

log = logging.getLogger("detector")


def main(argv: Sequence[str] | None = None) -> None:
    """Run one command. Return on success, and raise SystemExit otherwise."""
    with _console(sys.argv[1:] if argv is None else argv):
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
            if "libGL" not in str(error) and "libglib" not in str(error):
                raise
            log.error("error: OpenCV needs system libraries: apt install libgl1 libglib2.0-0")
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


@contextmanager
def _console(arguments: Sequence[str]) -> Iterator[None]:
    """Send messages to standard error, print any file name, and stop on SIGTERM as on Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    handler = _AboveProgressBar(arguments)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)
        log.removeHandler(handler)


class _AboveProgressBar(logging.Handler):
    """Any argument may be a URL, so each message has its secrets masked."""

    def __init__(self, arguments: Sequence[str]) -> None:
        super().__init__()
        self._arguments = arguments

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(without_secrets(self.format(record), self._arguments), sys.stderr)


def _one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
