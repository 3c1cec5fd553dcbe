"""What the writers share: a file that is valid after every result, whatever ends the run."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import Generic, TypeVar

from detector.core.errors import DetectorError
from detector.core.files import PathLike, Seal, check_writable, holds_data

Item = TypeVar("Item")
ImageIds = Mapping[str, int | str]
"""What a format that names no files calls each source."""


class Writer(ABC, Generic[Item]):
    """Nothing is touched before the first result. Several threads may write."""

    seal = Seal.RESULTS

    def __init__(self, path: Path, *, live: bool = False) -> None:
        self.path, self.live = path, live
        self._file: FileIO | None = None
        self._lock = threading.RLock()

    def is_log(self, path: Path) -> bool:
        """Whether the file is a live run's, and can be added to."""
        return False

    def check(self, inputs: Iterable[PathLike], overwrite: bool) -> None:
        """Refuse a file that may be neither added to nor replaced."""
        if not (self.live and holds_data(self.path) and self.is_log(self.path)):
            check_writable(
                self.path,
                inputs,
                is_ours=self.seal.is_on,
                is_live=lambda file: Seal.LIVE.is_on(file) or self.is_log(file),
                overwrite=overwrite,
            )

    def write(self, result: Item) -> None:
        with self._lock, self._writing():
            self._add(result)

    def close(self) -> None:
        with self._lock:
            if self._file is not None:
                self._file.close()

    @abstractmethod
    def _add(self, result: Item) -> None: ...

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DetectorError(f"{self.path}: cannot be written: {error.strerror}") from error
        finally:
            if self._file is not None:
                (Seal.LIVE if self.live else self.seal).put_on(self.path)


class LineWriter(Writer[Item]):
    """A file that grows by whole results, and can be followed as it does."""

    def _header(self) -> str:
        return ""

    @abstractmethod
    def _lines(self, result: Item) -> str: ...

    def _add(self, result: Item) -> None:
        text = self._lines(result)
        if self._file is None:
            adding = self.live and holds_data(self.path) and self.is_log(self.path)
            text = (_missing_line_end(self.path) if adding else self._header()) + text
            self._file = FileIO(self.path, "a")
            if not adding and holds_data(self.path):
                self._file.truncate(0)
        append(self._file, text.encode(errors="backslashreplace"))


def append(file: FileIO, data: bytes) -> int:
    """Add all of `data` or none, and say where it starts."""
    end = file.seek(0, os.SEEK_END) if file.seekable() else 0
    try:
        write_all(file, data)
    except OSError:
        with suppress(OSError):
            file.truncate(end)
        raise
    return end


def write_all(file: FileIO, data: bytes) -> None:
    """A full disk takes part of the data, and fails only at the next attempt."""
    while data:
        data = data[file.write(data) :]


def _missing_line_end(path: Path) -> str:
    """As after a power cut."""
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return "" if file.read() == b"\n" else "\n"
