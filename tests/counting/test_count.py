"""The command and the function, on rendered clips with known paths."""

import csv
import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from detector import DetectorError, count, read_video
from detector.cli import main
from detector.media.images import read_image, write_image
from tests.clusters import local_cluster
from tests.following.scenes import MODEL, Walker, film, save

DOOR = {"door": (200, 0, 200, 240)}
SHAPES = ["--line", "door=200,0,200,240", "--zone", "hall=120,150,280,150,280,240,120,240"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch, clips):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(clips, tmp_path, dirs_exist_ok=True)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """In a.mp4 one person walks right, hidden as they cross. In b.mp4 two walk left."""
    folder = tmp_path_factory.mktemp("clips")
    save(film([Walker({0: 40, 5: 360})], 5, pillar=(160, 240)), folder / "a.mp4")
    save(film([Walker({0: 360, 4: 40}), Walker({2: 360, 6: 40}, outfit=1)], 6), folder / "b.mp4")
    return folder


def printed(capsys, *arguments):
    main(["count", *arguments, "--json"])
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def refused(capsys, *arguments):
    with pytest.raises(SystemExit, match="1"):
        main(["count", *arguments])
    return capsys.readouterr().err


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("route", "expected"),
    [
        pytest.param({0: 60, 2: 204, 2.5: 204, 4.5: 60}, (0, 0), id="a U-turn on the line"),
        pytest.param({0: 100, 2: 270, 4: 100}, (1, 1), id="a U-turn beyond it"),
        pytest.param({0: 90, 1.5: 208, 2: 192, 2.5: 208, 3: 192, 4.5: 310}, (1, 0), id="hovering"),
    ],
)
def test_known_paths_give_exact_counts(route, expected):
    counts = count(save(film([Walker(route)], max(route)), Path("c.mp4")), lines=DOOR)
    assert (counts.people, *counts.lines["door"].values()) == (1, *expected)


def test_someone_hidden_while_crossing_counts_once(capsys):
    (figures,) = printed(capsys, "a.mp4", *SHAPES)
    assert (figures["source"], figures["people"], figures["seconds"]) == ("a.mp4", 1, 5)
    assert figures["lines"] == {"door": {"in": 1, "out": 0}}
    expected = {"visits": 1, "median_stay": 2.5, "peak": 1, "mean_inside": 0.5}
    assert figures["zones"]["hall"] == pytest.approx(expected, rel=0.15)


def test_every_output_tells_the_same_story(capsys):
    files = "--results r.csv --every 4 --events e.jsonl --snapshots faces -o m.mp4 --report r.html"
    for _ in range(2):
        main(["count", "b.mp4", *SHAPES, *files.split()])
        table = [line.split() for line in capsys.readouterr().out.splitlines()]
        assert table[0] == ["b.mp4:", "2", "people", "in", "6", "s"] and ["door", "0", "2"] in table
    spans = [(row["start"], row["end"], row["line door out"]) for row in rows_of("r.csv")]
    assert spans == [("0.0", "4.0", "1"), ("4.0", "6.0", "1")]
    events = [json.loads(line) for line in Path("e.jsonl").read_text().splitlines()]
    for id in (1, 2):
        own = [event for event in events if event["id"] == id]
        assert [event["event"] for event in own] == ["appear", "enter", "cross", "exit", "leave"]
        assert Path(own[-1]["snapshot"]).samefile(f"faces/b-000{id}.jpg")
        snapshot = read_image(own[-1]["snapshot"])
        assert len(MODEL.detect(snapshot)) == 1
        red, _, blue = snapshot[35:55, 25:35].mean(axis=(0, 1))
        assert (red > blue) == (id == 1)
    assert next(read_video("m.mp4")).image[170:200, 200].mean(axis=0)[2] < 120
    assert "data:image/jpeg" in Path("r.html").read_text()


def test_a_scene_file_gives_what_the_options_do(capsys):
    text = "[Lines]\ndoor = [200, 0, 200, 240]\n\n[zones]\n"
    text += "hall = [[120, 150], [280, 150], [280, 240], [120, 240]]\n"
    Path("s.toml").write_text(text, "utf-8-sig", newline="\r\n")
    assert printed(capsys, "b.mp4", "--scene", "s.toml") == printed(capsys, "b.mp4", *SHAPES)
    Path("s.toml").write_text("[ignore]\nall = [0, 150, 400, 150, 400, 240, 0, 240]")
    assert count("b.mp4", scene="s.toml", events="e.jsonl").people == 0
    assert Path("e.jsonl").read_text() == ""


def test_each_source_may_have_its_own_scene(capsys):
    for name in "ab":
        Path(f"{name}.toml").write_text(f"[lines]\n{name} = [200, 0, 200, 240]")
    scenes = ["--scene", "a.toml", "--scene", "b.toml"]
    main(["count", "a.mp4", "b.mp4", *scenes, "--results", "r.csv", "--threads", "1"])
    assert [(r["line a in"], r["line b out"]) for r in rows_of("r.csv")] == [("1", ""), ("", "2")]
    assert " ".join(capsys.readouterr().out.split()).endswith("total 11 s 3 1 0 0 2")


def test_an_archive_is_the_same_in_turn_on_processes_and_on_a_cluster(capsys):
    Path("broken.mp4").write_text("no video")
    for name in ("a.jpg", "b.jpg"):
        write_image(name, np.zeros((9, 9), np.uint8))

    def outputs(*options):
        files = "--results r.csv --every 2 --events e.jsonl --report r.html --snapshots s -o m/"
        with pytest.raises(SystemExit, match="1"):
            main(["count", ".", *SHAPES, *files.split(), *options])
        out, err = capsys.readouterr()
        assert err.count("error") == 1 and "error: broken.mp4: " in err
        made = sorted(path.name for path in Path().glob("[sm]/*"))
        assert made == ["a-0001.jpg", "a.mp4", "b-0001.jpg", "b-0002.jpg", "b.mp4"]
        shutil.rmtree("m")
        return out, *(Path(name).read_text() for name in ("r.csv", "e.jsonl", "r.html"))

    in_turn = outputs("--threads", "1")
    assert len(rows_of("r.csv")) == 6 and outputs("--threads", "2") == in_turn
    with local_cluster() as cluster:
        assert outputs("--scheduler", cluster.scheduler_address) == in_turn


def test_the_function_totals_a_folder_and_tells_each_event():
    events = []
    total = count(".", lines=DOOR, threads=1, on_event=events.append)
    assert total.lines["door"] == {"in": 1, "out": 2}
    assert [(one.source, one.people) for one in total.recordings] == [("a.mp4", 1), ("b.mp4", 2)]
    assert [event.direction for event in events if event.line] == ["in", "out", "out"]
    with pytest.raises(DetectorError, match="no such file"):
        count("c.mp4")


def test_frames_count_as_their_video_does(capsys):
    Path("day.1").mkdir()
    for frame in read_video("a.mp4"):
        write_image(f"day.1/{frame.index:02}.bmp", frame.image)
    frames = sorted(map(str, Path("day.1").iterdir()))
    (figures,) = printed(capsys, *frames, *SHAPES, "--fps", "8", "--snapshots", "s")
    assert (figures["source"], figures["lines"]["door"]["in"]) == ("day.1", 1)
    assert Path("s/day.1-0001.jpg").exists()
    assert "needs video" in refused(capsys, frames[0])


def test_names_stay_text():
    name = '=1+1,"<script>'
    counts = count(
        Path("a.mp4").rename("=<i>.mp4"),
        lines={name: DOOR["door"]},
        results="r.csv",
        report="r.html",
    )
    (row,) = rows_of("r.csv")
    assert (row["source"], row[f"line {name} in"]) == ("./=<i>.mp4", "1")
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(Path("r.html").read_text())
    assert "script" not in tags and {name, counts.source} <= {text.strip() for text in texts}


def test_the_grid_shows_the_shapes_and_counts_nothing(capsys):
    main(["count", "a.mp4", *SHAPES, "--grid", "g.png"])
    grid, plain = read_image("g.png"), list(read_video("a.mp4"))[8].image
    assert capsys.readouterr().out == "" and grid[200, 200].tolist() == [255, 235, 60]
    assert (grid[30:45, 350] > plain[30:45, 350]).all() and (
        grid[30:45, 340] == plain[30:45, 340]
    ).all()
    assert "is outside" in refused(capsys, "a.mp4", "--line", "a=900,0,900,99", "--grid", "g.png")
    assert (read_image("g.png") != grid).any()


@pytest.mark.parametrize(
    ("option", "name"),
    [
        ("--results", "mine.csv"),
        ("--events", "mine.jsonl"),
        ("--report", "mine.html"),
        ("--grid", "mine.png"),
        ("--snapshots", "a-0001.jpg"),
    ],
)
def test_a_users_file_is_kept(capsys, option, name):
    Path(name).write_text("mine")
    arguments = ["a.mp4", option, "." if option == "--snapshots" else name]
    assert "--overwrite" in refused(capsys, *arguments) and Path(name).read_text() == "mine"
    main(["count", *arguments, "--overwrite"])
    assert Path(name).read_bytes() != b"mine"


def test_a_shape_that_does_not_fit_leaves_earlier_results_alone(capsys):
    files = ["--results", "r.csv", "--events", "e.jsonl", "--snapshots", "s"]
    main(["count", "a.mp4", *files])
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    error = refused(capsys, "a.mp4", *files, "--line", "door=900,0,900,240")
    assert "a.mp4: line 'door': the point 900,0 is outside the picture, which is 400x240" in error
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--line 1,2,3,4", "needs a name"),
        ("--line a=10,20", "two different points"),
        ("--zone a=10,20,30,40", "3 or more points"),
        ("--line a=1,2,3,4 --line a=5,6,7,8", "two lines named 'a'"),
        ("--every 0", "above 0"),
        ("--results r.json", "end in .csv"),
        ("--snapshots b.mp4", "need a folder"),
        ("--scene none.toml", "no such scene"),
        ("--scene typo.toml", "'line' is not understood"),
        ("--scene late.toml", "go under [ignore]"),
    ],
)
def test_a_bad_request_is_explained(capsys, arguments, cause):
    Path("typo.toml").write_text("[line]\na = [1, 2, 3, 4]")
    Path("late.toml").write_text("[zones]\nignore = [1, 2, 30, 4, 5, 60]")
    assert cause in refused(capsys, "a.mp4", *arguments.split())
