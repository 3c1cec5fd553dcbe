import os
from pathlib import Path

import pytest

from detector.core.folders import tree
from detector.media.images import read_image, write_image
from detector.pipeline import Job, Search, run
from detector.pipeline.sources import find_sources
from tests.media.clips import RedFinder, ffmpeg, picture, write_clip
from tests.media.servers import file_handler, http_server


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pictures(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        write_image(name, picture())


def found(*names):
    sources, problems = find_sources(names)
    return [source.address for source in sources], [str(problem) for problem in problems]


def events(*sources, **job):
    return list(run(Search(RedFinder()), sources, Job(**job)))


def test_a_folder_yields_every_frame_of_what_cameras_write():
    clip = write_clip(Path("a.mp4"), 3)
    for name, kind in {"b.264": "h264", "c.mjpg": "mjpeg", "d.VOB": "vob"}.items():
        ffmpeg("-i", clip, "-f", kind, name)
    frames = [(event.source, event.frame) for event in events(".") if hasattr(event, "frame")]
    assert frames == [(n, f) for n in ("a.mp4", "b.264", "c.mjpg", "d.VOB") for f in range(3)]


@pytest.mark.parametrize("name", ["nas", "nas/**/*.jpg", "nas/*"])
def test_thumbnails_and_deleted_files_are_passed_over_unless_named(name):
    pictures("nas/a.jpg", "nas/@eaDir/a.jpg/S.jpg", "nas/#recycle/b.jpg", "nas/$RECYCLE.BIN/c.jpg")
    assert found(name) == (["nas/a.jpg"], [])
    assert found("nas/#recycle/*.jpg") == found("nas/#recycle") == (["nas/#recycle/b.jpg"], [])


def test_marked_copies_are_passed_over_unless_named():
    pictures("in/a.jpg", "in/b.webp")
    write_clip(Path("in/c.mp4"), 2)
    events("in", output="in/marked")
    assert len(list(Path("in/marked").iterdir())) == 3
    assert found("in") == found("in/**/*.*") == (["in/a.jpg", "in/b.webp", "in/c.mp4"], [])
    assert found("in/marked/a.jpg") == (["in/marked/a.jpg"], [])
    assert "only marked copies" in found("in/marked")[1][0]


def test_a_raw_file_gets_a_line_unless_its_jpeg_is_beside_it():
    pictures("a.jpg", "b.tif")
    Path("a.NEF").write_bytes(Path("b.tif").read_bytes())
    Path("b.tif").rename("b.dng")
    result, error = events(".")
    assert result.source == "a.jpg" and str(error).startswith("b.dng: camera raw files are not")


def test_an_unreadable_folder_gets_one_line_and_the_rest_are_done(monkeypatch):
    def scandir(path, usual=os.scandir):  # root could read a folder of any mode
        if Path(path).name in ("lost+found", "private"):
            raise PermissionError(13, "Permission denied", str(path))
        return usual(path)

    pictures("drive/a.jpg", "drive/lost+found/b.jpg", "drive/z/c.jpg", "home/private/d.jpg")
    monkeypatch.setattr(os, "scandir", scandir)
    assert found("home/private", "drive") == (
        ["drive/a.jpg", "drive/z/c.jpg"],
        ["home/private: Permission denied", "drive/lost+found: Permission denied"],
    )
    assert tree(Path("drive")) == [Path("drive"), Path("drive/z")]
    with pytest.raises(PermissionError):
        tree(Path("home"))


@pytest.mark.parametrize("framing", ["length", "hang-up"])
def test_a_snapshot_address_is_a_picture(framing):
    pictures("a.jpg")
    with http_server(
        file_handler(Path("a.jpg").read_bytes(), asked := [], framing=framing)
    ) as host:
        [result] = events(f"http://{host}/now.cgi", output="marked.png")
        assert (result.time, len(result.detections)) == (None, 1)
        assert read_image("marked.png").shape == (96, 160, 3)
        assert len(events(f"http://{host}/now.cgi", "a.jpg", output="both")) == 2
    assert [path.suffix for path in Path("both").iterdir()] == [".jpg"] * 2
    assert len(asked) == 2
