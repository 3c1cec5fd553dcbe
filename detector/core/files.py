"""Writing files so that nothing is ever lost."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from detector.core.errors import DetectorError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Give a draft path to write. It becomes `path` only if the block ends without an error."""
    path = Path(path)
    check_writable(path)
    # The suffix stays, since writers choose the format by it.
    draft = path.with_name(f".draft-{secrets.token_hex(6)}{path.suffix}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any long work, an output that cannot be written or that is an input."""
    path = Path(path)
    if not path.parent.is_dir():
        raise DetectorError(f"{path}: the folder {path.parent} does not exist")
    if path.is_dir():
        raise DetectorError(f"{path}: is a folder, and a file name is needed")
    if not os.access(path.parent, os.W_OK):
        raise DetectorError(f"{path}: no permission to write in {path.parent}")
    if path.exists() and any(Path(each).exists() and path.samefile(each) for each in inputs):
        raise DetectorError(f"{path}: is also an input; choose another name for the output")
