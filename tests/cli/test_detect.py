"""The command itself, with the bundled model."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from detector.cli import main
from detector.core.boxes import as_boxes, iou
from detector.demo import render_clip
from detector.media.encoding import VideoWriter
from detector.media.images import write_image
from tests.clusters import local_cluster
from tests.media.clips import probe

COMMAND = [sys.executable, "-m", "detector", "detect"]


@pytest.fixture(scope="module")
def scene():
    return render_clip(1, size=(480, 360), people=2)[0]


@pytest.fixture(scope="module")
def long_video(scene, tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "long.mp4"
    writer = VideoWriter(path, (120, 90), 25)
    for step in range(3000):
        writer.write(scene.image[::4, ::4].copy(), step / 25)
    writer.close()
    return path


@pytest.fixture(autouse=True)
def street(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_image("street.png", scene.image)


@pytest.fixture
def detect(capsys):
    def run(*arguments):
        main(["detect", "--json", *map(str, arguments)])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def boxes(line):
    return as_boxes([person["box"] for person in line["detections"]])


def test_a_picture_gives_its_people_and_a_marked_copy(scene, capsys):
    main(["detect", "street.png", "-o", "marked.jpg", "--results", "found.jsonl"])
    line = json.loads(Path("found.jsonl").read_text())
    assert (iou(scene.boxes, boxes(line)).max(axis=1) > 0.5).all()
    assert capsys.readouterr().out.startswith(f"street.png: {len(boxes(line))} people\n  box ")
    assert Image.open("marked.jpg").size == (line["width"], line["height"]) == (480, 360)


def test_every_kind_of_file_gives_the_same_people(scene, detect):
    image, turned = Image.fromarray(scene.image), Image.Exif()
    turned[0x0112] = 6
    grey = image.convert("L")
    image.convert("CMYK").save("cmyk.tif")
    image.convert("RGBA").save("alpha.png")
    image.quantize(dither=Image.Dither.NONE).save("palette.png")
    image.save("lossy.webp", quality=95)
    image.rotate(90, expand=True).save("turned.jpg", exif=turned, quality=95)
    grey.save("grey.png")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save("deep.png")
    lines = detect(".", "--probability", 0.1)  # people score lower in grey
    assert len(lines) == 8
    for line in lines:
        assert (iou(scene.boxes, boxes(line)).max(axis=1) > 0.5).all(), line["source"]


@pytest.mark.parametrize("size", [(1, 1), (100, 300), (5000, 20)])
def test_a_picture_of_an_awkward_size_holds_nobody(size, detect):
    Image.new("RGB", size, "grey").save("blank.png")
    assert detect("blank.png")[0]["detections"] == []


def test_threads_and_a_cluster_change_nothing(detect):
    Image.open("street.png").transpose(Image.Transpose.FLIP_LEFT_RIGHT).save("mirror.png")
    expected = detect("*.png", "--threads", 1)
    assert detect("*.png", "--threads", 3) == expected
    with local_cluster() as cluster:
        assert detect("*.png", "--scheduler", cluster.scheduler_address, "-o", "out") == expected
    assert Path("out/mirror.png").exists()


def test_a_bad_file_in_a_batch_costs_one_line_and_the_exit_status(capsys):
    Path("half.png").write_bytes(Path("street.png").read_bytes()[:9000])
    with pytest.raises(SystemExit, match="1"):
        main(["detect", "half.png", "street.png", "--json"])
    printed = capsys.readouterr()
    assert json.loads(printed.out)["source"] == "street.png"
    assert printed.err.startswith("error: half.png: ") and printed.err.count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name a picture"),
        (["street.png", "--min-height", "0.01"], "height"),
        (["street.png", "--model", "absent.npz"], "absent.npz"),
        (["street.png", "--threads", "0"], "at least 1"),
        (["street.png", "--results", "a.doc"], ".jsonl"),
        (["--stride", "rtsp://ann:sesame@127.0.0.1/"], "--stride"),
    ],
)
def test_a_bad_request_gets_one_line(arguments, cause, capsys):
    with pytest.raises(SystemExit, match=r"[12]"):
        main(["detect", *arguments])
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and "sesame" not in line


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, "closed pipe"])
def test_stopping_leaves_a_playable_video_and_valid_results(long_video, stop):
    options = ["--json", "-o", "out.mp4", "--results", "out.json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, long_video, *options], **pipes) as process:
        for _ in range(20):
            process.stdout.readline()
        if stop == "closed pipe":
            process.stdout.close()
        else:
            process.send_signal(stop)
            process.stdout.read()
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == (141 if stop == "closed pipe" else 130)
    frames = len(json.loads(Path("out.json").read_text())["images"])
    assert 20 <= frames == int(probe("out.mp4")["video"]["nb_read_frames"]) < 3000


def test_stopping_a_batch_leaves_only_whole_pictures():
    write_image("0.png", np.random.default_rng(0).integers(0, 256, (900, 1200, 3), np.uint8))
    for number in range(1, 200):
        Path(f"{number}.png").hardlink_to("0.png")
    command = [*COMMAND, ".", "-o", "out", "--min-height", "800"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.stdout.read()
    assert process.returncode == 130
    assert len({path.read_bytes() for path in Path("out").iterdir()}) == 1
    assert not list(Path("out").glob(".*"))


def test_help_loads_nothing_heavy():
    script = "import sys, detector.cli; detector.cli.main(['detect', '-h']); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "--min-height" in printed and not {"numpy", "numba", "cv2", "av"} & set(printed)


def test_results_never_replace_the_model(capsys):
    main(["export", "classic", "-o", "people.json"])
    before = Path("people.json").read_bytes()
    with pytest.raises(SystemExit):
        main(["detect", "street.png", "--model", "people.json", "--results", "people.json"])
    assert "also an input" in capsys.readouterr().err
    assert Path("people.json").read_bytes() == before


def test_a_picture_that_is_not_drawn_on_needs_no_opencv():
    script = (
        "import sys, detector.cli\n"
        "detector.cli.main(['detect', 'street.png', '--results', 'a.csv'])\n"
        "print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numba" in printed and not {"cv2", "av", "joblib"} & set(printed)


def test_closed_standard_streams_do_no_harm():
    command = [*COMMAND, "street.png", "absent.png", "--results", "a.jsonl"]
    assert subprocess.run(command, preexec_fn=lambda: os.closerange(0, 3)).returncode == 1
    assert json.loads(Path("a.jsonl").read_text())["source"] == "street.png"


def test_a_killed_run_leaves_its_results(long_video):
    command = [*COMMAND, long_video, "--json", "--results", "out.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for _ in range(200):
            process.stdout.readline()
        process.kill()
    assert len(json.loads(Path("out.json").read_text())["images"]) >= 200
