"""The process around a command: its streams, its signals and its messages."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from detector.core.masking import without_secrets

log = logging.getLogger("detector")

_ALLOCATIONS_PER_COLLECTION = 20_000


@contextmanager
def console(arguments: Sequence[str]) -> Iterator[None]:
    """Send messages to standard error, print any file name, and stop on any signal as on Ctrl-C."""
    _reopen_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Work is shared out by frame or picture, and OpenCV's own threads would only compete.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    with ExitStack() as stack:
        # Imports make many objects and no garbage, so collect seldom, and not at exit.
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        atexit.register(gc.freeze)
        log.addHandler(handler := _AboveProgressBar(arguments))
        log.setLevel(logging.INFO)
        stack.callback(log.removeHandler, handler)
        for number in signal.Signals:
            # nohup asks for the hang-up to be ignored.
            if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) != signal.SIG_IGN:
                usual = signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, usual)
        yield


def say(text: str) -> None:
    """In one piece and at once, for a program that follows the output, and clear of the bar."""
    from tqdm import tqdm

    with tqdm.external_write_mode() if sys.stdout.isatty() else nullcontext():
        sys.stdout.write(f"{text}\n")
        sys.stdout.flush()


def _reopen_closed_streams() -> None:
    """Otherwise an output file takes the stream's number, and libraries print into it."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            stream = Path(os.devnull).open(mode, errors="backslashreplace")  # noqa: SIM115
            setattr(sys, name, stream)


class _AboveProgressBar(logging.Handler):
    """Any argument may be a URL, so each message has its secrets masked."""

    def __init__(self, arguments: Sequence[str]) -> None:
        super().__init__()
        self._arguments = arguments

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        with suppress(OSError):  # a terminal that has gone, or a full log, stops no work
            tqdm.write(without_secrets(self.format(record), self._arguments), sys.stderr)
