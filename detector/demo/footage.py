"""The demo's material: streets to train on, and other streets to test on."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.files import Seal, check_name, check_writable
from detector.demo.clip import FRAME_RATE, render_clip, write_mot
from detector.media.authorship import mark_of
from detector.media.encoding import VideoWriter
from detector.media.marks import Mark
from detector.model.file import is_model_file

_STREETS = {"train": range(1, 13), "test": range(13, 17)}
_VIDEO_STREET = 13
_FRAMES = 6
_SIZE = (640, 480)

_NOTE = """\
`detector demo` made these files and may write them again. The scenes are rendered, not filmed.

train/       labelled frames of twelve streets, as MOTChallenge sequences
test/        labelled frames of four other streets
street.mp4   one of the test streets as a video
model.npz    a detector trained on train/ alone; it has never seen a real person
pictures/    its detections in some test frames
tracked.mp4  its detections and tracks in the video
report.html  how it and the bundled model score on test/
"""
_NAMES = [line.split()[0].rstrip("/") for line in _NOTE.splitlines()[2:]]


def claim(folder: Path, *, overwrite: bool = False) -> None:
    """Make the folder the demo's, unless that would replace somebody's own files."""
    check_name(folder)
    note = folder / "about-the-demo.txt"
    if folder.exists() and not folder.is_dir():
        raise DetectorError(f"{folder}: is a file, and the demo needs a folder")
    taken = [folder / name for name in _NAMES if (folder / name).exists()]
    if taken and not note.exists() and not overwrite:
        raise DetectorError(
            f"{taken[0]}: is not the demo's; choose another folder with -o, or add --overwrite"
        )
    for path in _files(folder):
        if path.exists():
            check_writable(path, is_ours=_is_ours, overwrite=overwrite)
    folder.mkdir(parents=True, exist_ok=True)
    note.write_text(_NOTE, encoding="utf-8")
    (folder / "model.npz.checkpoint").unlink(missing_ok=True)  # of a demo that was interrupted


def _files(folder: Path) -> Iterator[Path]:
    yield from (folder / name for name in _NAMES if Path(name).suffix)
    for street in _street_folders(folder).values():
        yield from (street / "gt" / "gt.txt", street / "seqinfo.ini")
        yield from (street / "img1" / f"{number:06d}.jpg" for number in range(1, _FRAMES + 1))


def _is_ours(path: Path) -> bool:
    sealed = Seal.LABELS.is_on(path) or Seal.REPORT.is_on(path)
    return sealed or mark_of(path) in (Mark.PLAIN, Mark.COPY) or is_model_file(path)


def _street_folders(folder: Path) -> dict[int, Path]:
    return {
        street: folder / part / f"street-{street:02d}"
        for part, streets in _STREETS.items()
        for street in streets
    }


def render_footage(folder: Path) -> None:
    for street, place in _street_folders(folder).items():
        # Frames a second or so apart show other poses, places and people.
        write_mot(render_clip(_FRAMES, seed=street, size=_SIZE, people=5, step=31), place)
    with closing(VideoWriter(folder / "street.mp4", _SIZE, FRAME_RATE)) as video:
        for number, frame in enumerate(render_clip(4 * FRAME_RATE, seed=_VIDEO_STREET, size=_SIZE)):
            video.write(frame.image, number / FRAME_RATE)
