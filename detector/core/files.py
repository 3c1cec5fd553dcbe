"""Whether a path may be written, and writing it so that nothing is ever lost."""

import os
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from itertools import count
from pathlib import Path

from detector.core.errors import DetectorError

PathLike = str | os.PathLike[str]

_SECOND = 10**9


class Seal(Enum):
    """Says that a file is just as this product left it, where its content cannot.

    The seal is the fraction of a second in the file's modification time, set to a hash of its
    kind and size. Any other program's write breaks it. It needs no record elsewhere, so it
    survives a move or a new container. Another file bears it by a chance of at most 1 in a million.
    A disk that cannot keep that fraction, such as FAT, gets a hidden tag beside the file instead.
    """

    RESULTS = "results"
    LIVE = "live"
    REPORT = "report"
    EXPORT = "export"
    LABELS = "labels"
    COUNTS = "counts"

    def put_on(self, path: Path) -> None:
        with suppress(OSError):
            status, now = path.stat(), time.time_ns()
            moment = now - (now - self._fraction(status.st_size)) % _SECOND
            os.utime(path, ns=(status.st_atime_ns, moment))
        with suppress(OSError):  # without its seal, a file is merely taken for the user's
            if path.is_file() and not self._is_in_time(path):
                _tag_of(path).write_bytes(self._tag(path))

    def is_on(self, path: Path) -> bool:
        tag = _tag_of(path)
        return self._is_in_time(path) or (tag.is_file() and tag.read_bytes() == self._tag(path))

    def _is_in_time(self, path: Path) -> bool:
        status = path.stat()
        return status.st_mtime_ns % _SECOND == self._fraction(status.st_size)

    def _tag(self, path: Path) -> bytes:
        status = path.stat()
        return f"{self.value} {status.st_size} {status.st_mtime_ns}\n".encode()

    def _fraction(self, size: int) -> int:
        """An odd number of microseconds, which no coarser clock gives by itself."""
        return (zlib.crc32(f"{self.value} {size}".encode()) % 10**6 | 1) * 1000


def _tag_of(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    return real.with_name(f".{real.name}.detector-seal")


def check_writable(
    path: PathLike,
    inputs: Iterable[PathLike] = (),
    *,
    is_ours: Callable[[Path], bool],
    is_live: Callable[[Path], bool] = Seal.LIVE.is_on,
    overwrite: bool = False,
) -> None:
    """Refuse, before any work, an output that cannot be written or whose loss would matter.

    A file may be replaced if it is empty or `is_ours`, or else with `overwrite`. An input never
    may, and nor may what came from a live source.
    """
    check_place(path)
    path = Path(path)
    if not holds_data(path):
        return
    refuse_input(path, inputs)
    if is_live(path):
        raise DetectorError(
            f"{path}: came from a live source, so not even --overwrite replaces it; "
            "choose another name"
        )
    if not overwrite and not is_ours(path):
        raise DetectorError(
            f"{path}: was not written by this command, or has been changed since; "
            "choose another name, or add --overwrite"
        )
    if not os.access(path, os.W_OK):
        raise DetectorError(f"{path}: is read-only")


def check_place(path: PathLike) -> None:
    """Refuse a path where no file can be made."""
    check_name(path)
    path = Path(path)
    if not path.parent.is_dir():
        raise DetectorError(f"{path}: the folder {path.parent} does not exist")
    if path.is_dir():
        raise DetectorError(f"{path}: is a folder, and a file name is needed")
    if not os.access(path.parent, os.W_OK):
        raise DetectorError(f"{path}: no permission to write in {path.parent}")


def refuse_input(path: PathLike, inputs: Iterable[PathLike]) -> None:
    output = Path(path)
    if output.exists() and any(Path(each).exists() and output.samefile(each) for each in inputs):
        raise DetectorError(f"{path}: is also an input; choose another name for the output")


def check_name(path: PathLike) -> None:
    if not os.fspath(path):  # as from an unset shell variable
        raise DetectorError("an output's name is empty")
    # A URL would become folders named after its password. `Path` leaves it only one slash.
    if scheme := re.match(r"[A-Za-z][\w+]+(?=:[/\\])", os.fspath(path)):
        raise DetectorError(f"an output must be a file or folder, not a URL ({scheme[0]})")


def holds_data(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def new_file(path: Path) -> Path:
    """Create an empty file of this name, with a number if that is taken, even by a rival run."""
    for option in numbered(path):
        with suppress(FileExistsError):
            option.touch(exist_ok=False)
            break
    return option


def with_time(path: Path) -> Path:
    """The name with the present local time, which sorts in order."""
    return path.with_stem(f"{path.stem}-{time.strftime('%Y%m%d-%H%M%S')}")


def numbered(path: Path) -> Iterator[Path]:
    """a.jpg, a-2.jpg, a-3.jpg and so on."""
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in count(2))


@contextmanager
def atomic(path: PathLike, seal: Seal | None = None) -> Iterator[Path]:
    """Give a draft path to write. It becomes `path` only if the block ends without an error.

    A file that is replaced passes on its mode, and a link keeps pointing to it.
    """
    check_place(path)
    real = Path(os.path.realpath(path))
    if real.exists() and not real.is_file():
        raise DetectorError(f"{path}: is a pipe or a device, and a file is needed")
    # The suffix stays, since writers choose the format by it.
    draft = real.with_name(f".draft-{secrets.token_hex(6)}{Path(path).suffix}")
    try:
        if real.exists():
            draft.touch(0o600)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        with suppress(OSError):  # there is no earlier file, or the disk has no modes
            shutil.copymode(real, draft)
        draft.replace(real)
        if seal:
            seal.put_on(real)
    finally:
        draft.unlink(missing_ok=True)
