"""Whether this product wrote a picture or video, from its header alone."""

from collections.abc import Iterable
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.files import PathLike, check_writable
from detector.media.images import IMAGE_SUFFIXES, read_header
from detector.media.marks import Mark, mark_named, may_be_marked

FILM_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv")
"""Those of the videos that can be written."""


def mark_of(path: PathLike) -> Mark | None:
    """None for a file that is another program's, damaged or absent."""
    suffix = Path(path).suffix.lower()
    try:
        if suffix in IMAGE_SUFFIXES and Path(path).is_file():
            with Path(path).open("rb") as file:
                return read_header(path).mark if may_be_marked(file.read(1024)) else None
        if suffix in FILM_SUFFIXES and Path(path).is_file():
            return _video_mark(path)
    except (DetectorError, OSError):
        pass
    return None


def check_copy_writable(path: PathLike, inputs: Iterable[PathLike], overwrite: bool) -> None:
    """`check_writable` for a marked copy, which may replace another."""
    mark = mark_of(path)
    check_writable(
        path,
        inputs,
        is_ours=lambda _: mark is Mark.COPY,
        is_live=lambda _: mark is Mark.LIVE,
        overwrite=overwrite,
    )


def _video_mark(path: PathLike) -> Mark | None:
    from detector.media.containers import open_container

    with open_container(str(Path(path).absolute()), timeout=10) as container:
        tags = container.streams.video[0].metadata if container.streams.video else {}
        return mark_named(tags.get("encoder") or tags.get("ENCODER"))
