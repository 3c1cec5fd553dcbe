"""No command replaces what is the user's, and each replaces what it wrote itself."""

import os
import shutil
import stat
from pathlib import Path

import pytest
from PIL import Image

from detector.cli import main
from detector.core.files import atomic
from detector.demo import render_clip, write_mot

DETECT = "detect street/img1/000001.jpg --model fast"
COMMANDS = [
    *(f"{DETECT} --results out.{suffix}" for suffix in ("jsonl", "csv", "json", "txt")),
    *(f"{DETECT} -o out.{suffix}" for suffix in ("jpg", "bmp", "mp4", "mkv")),
    "export classic -o out.yaml",
    "evaluate street --detections street/gt/gt.txt --report out.html",
]


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    return write_mot(render_clip(2, size=(320, 240)), tmp_path_factory.mktemp("data") / "street")


@pytest.fixture(autouse=True)
def beside_the_street(street, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(street, "street")


@pytest.fixture
def refusal(capsys):
    def refused(command):
        before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
        capsys.readouterr()
        with pytest.raises(SystemExit, match="1"):
            main(command.split())
        assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before
        return capsys.readouterr().err

    return refused


@pytest.mark.parametrize("command", COMMANDS)
def test_a_users_file_needs_overwrite_and_then_the_command_can_be_repeated(command, refusal):
    path = Path(command.split()[-1])
    path.write_text("mine")
    path.chmod(0o600)
    assert f"{path}: " in (message := refusal(command)) and "--overwrite" in message
    main([*command.split(), "--overwrite"])
    size = path.stat().st_size
    main(command.split())
    assert path.stat().st_size == pytest.approx(size, rel=0.01) and size > 4
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "json", "txt"])
def test_results_that_were_corrected_are_the_users(suffix, refusal):
    main((command := f"{DETECT} --results out.{suffix}").split())
    path = Path(f"out.{suffix}")
    path.write_bytes(path.read_bytes().replace(b"1", b"2", 1))
    assert "--overwrite" in refusal(command)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{DETECT} --results street/gt/gt.txt", "--overwrite"),
        (f"{DETECT} -o street/img1/000002.jpg", "--overwrite"),
        (f"{DETECT} -o photos", "photos/000001.jpg: "),
        (f"{DETECT} -o street/img1/new/.. --overwrite", "also an input"),
        ("train street -o photos/000001.jpg", "--overwrite"),
        *(
            (f"{command} rtsp://ann:sesame@127.0.0.1/{name}", "not a URL")
            for command, name in [
                (f"{DETECT} -o", "out"),
                (f"{DETECT} --results", "a.csv"),
                ("train street -o", "a.npz"),
                ("evaluate street --report", "a.html"),
                ("export classic -o", "a.xml"),
                ("demo -o", "out"),
            ]
        ),
    ],
)
def test_a_slip_is_refused_before_any_work(command, cause, refusal):
    Path("photos").mkdir()
    Image.new("RGB", (8, 8)).save("photos/000001.jpg")
    assert cause in (message := refusal(command)) and "sesame" not in message


def test_an_empty_file_is_replaced_and_results_may_go_in_the_new_output_folder():
    Path("out.csv").touch()
    main(f"{DETECT} --results out.csv".split())
    main(f"{DETECT} -o new --results new/out.csv".split())
    assert Path("out.csv").read_bytes() == Path("new/out.csv").read_bytes() != b""


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_link_still_leads_to_the_file():
    Path("real").write_text("old")
    Path("link").symlink_to("real")
    with atomic("link") as draft:
        draft.write_text("new")
    assert Path("link").is_symlink() and Path("real").read_text() == "new"


@pytest.mark.parametrize(
    "command",
    [f"{DETECT} -o", f"{DETECT} --results", "count street --snapshots", "count street --grid"],
)
def test_an_empty_name_is_refused(command, capsys):
    with pytest.raises(SystemExit, match="1"):
        main([*command.split(), ""])
    assert "name is empty" in capsys.readouterr().err
