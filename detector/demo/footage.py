"""The demo's material: streets to train on, and other streets to test on."""

from contextlib import closing
from pathlib import Path

from detector.core.errors import DetectorError
from detector.demo.clip import FRAME_RATE, render_clip, write_mot
from detector.media.encoding import VideoWriter

_STREETS = {"train": range(1, 13), "test": range(13, 17)}
_VIDEO_STREET = 13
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


def claim(folder: Path) -> None:
    """Make the folder the demo's, unless that would overwrite somebody's own files."""
    note = folder / "about-the-demo.txt"
    if folder.exists() and not folder.is_dir():
        raise DetectorError(f"{folder}: is a file, and the demo needs a folder")
    if not note.exists() and (taken := [name for name in _NAMES if (folder / name).exists()]):
        raise DetectorError(
            f"{folder / taken[0]}: is not the demo's; choose another folder with -o"
        )
    folder.mkdir(parents=True, exist_ok=True)
    note.write_text(_NOTE, encoding="utf-8")


def render_footage(folder: Path) -> None:
    for part, streets in _STREETS.items():
        for street in streets:
            # Frames a second or so apart show other poses, places and people.
            clip = render_clip(6, seed=street, size=_SIZE, people=5, step=31)
            write_mot(clip, folder / part / f"street-{street:02d}")
    with closing(VideoWriter(folder / "street.mp4", _SIZE, FRAME_RATE)) as video:
        for number, frame in enumerate(render_clip(4 * FRAME_RATE, seed=_VIDEO_STREET, size=_SIZE)):
            video.write(frame.image, number / FRAME_RATE)
