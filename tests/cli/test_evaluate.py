import json
from threading import get_ident

import pytest

from detector.cli import main
from detector.datasets import load_dataset
from detector.demo import render_clip, write_mot
from detector.evaluation import evaluate
from detector.model import Detector
from detector.report import gallery


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    return write_mot(render_clip(4, step=30), tmp_path_factory.mktemp("data") / "street")


@pytest.fixture
def figures(capsys):
    def run(*words):
        capsys.readouterr()
        main(["evaluate", *map(str, words), "--json"])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def test_the_labels_themselves_score_perfectly(street, figures):
    [perfect] = figures(street, "--detections", street / "gt" / "gt.txt")
    assert (perfect["images"], perfect["precision"], perfect["recall"]) == (4, 1, 1)
    assert perfect["average_precision"] == pytest.approx(1)
    assert perfect["coco_average_precision"] == 1
    assert perfect["log_average_miss_rate"] == pytest.approx(0, abs=1e-9)


def test_the_command_agrees_with_the_api_on_any_number_of_threads(street, figures):
    expected = evaluate(Detector.load(), load_dataset(street), min_height=96)
    [one], [two] = (figures(street, "--min-height", 96, "--threads", n) for n in (1, 2))
    assert one == two
    assert one["threshold"] == Detector.load().threshold
    assert one["average_precision"] == expected.average_precision > 0.3


@pytest.mark.parametrize("suffix", [".jsonl", ".json"])
def test_saved_detections_score_as_the_model_does(tmp_path, street, figures, suffix):
    saved = tmp_path / f"found{suffix}"
    main(["detect", str(street / "img1"), "--threshold=-99", "--results", str(saved)])
    live, read = figures(street, "--model", "default", "--detections", saved, "--threshold", 0)
    for name in ("log_average_miss_rate", "average_precision", "precision", "recall"):
        assert read[name] == pytest.approx(live[name])


def test_detectors_appear_side_by_side(tmp_path, street, capsys):
    (empty := tmp_path / "empty.json").write_text("[]")
    files = ["--detections", str(street / "gt" / "gt.txt"), "--detections", str(empty)]
    main(["evaluate", str(street), *files, "--report", str(tmp_path / "report.html")])
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["recall", "100.0%", "0.0%"] in rows
    assert "empty.json" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--detections", "absent.json"], "absent.json: no such file"),
        (["--report", "report.pdf"], "must end in .html"),
        (["--report", "absent/report.html"], "does not exist"),
        (["--threads", "0"], "1 or more"),
        (["--threshold", "nan"], "must be a number"),
    ],
)
def test_bad_input_gets_one_line(street, capsys, words, message):
    with pytest.raises(SystemExit) as stop:
        main(["evaluate", str(street), *words])
    [line] = capsys.readouterr().err.splitlines()
    assert stop.value.code
    assert message in line


@pytest.mark.parametrize(("suffix", "remarked"), [(".txt", True), (".csv", False)])
def test_a_threshold_on_probabilities_is_said_to_be_one(tmp_path, street, capsys, suffix, remarked):
    saved = str(tmp_path / f"found{suffix}")
    main(["detect", str(street / "img1"), "--results", saved])
    main(["evaluate", str(street), "--detections", saved, "--threshold", "0.5"])
    assert ("0.5 is a probability" in capsys.readouterr().err) == remarked


def test_one_thread_also_makes_the_report(tmp_path, street, monkeypatch):
    threads, read = set(), gallery.read_image
    monkeypatch.setattr(gallery, "read_image", lambda path: threads.add(get_ident()) or read(path))
    (empty := tmp_path / "empty.json").write_text("[]")
    options = ["--detections", str(empty), "--threads", "1", "--report", str(tmp_path / "a.html")]
    main(["evaluate", str(street), *options])
    assert threads == {get_ident()}


@pytest.mark.parametrize("name", ["found.jsonl", "found.txt"])
def test_a_probability_means_the_same_for_a_model_and_its_results(street, figures, tmp_path, name):
    main(["detect", str(street / "img1"), "--threshold=-1", "--results", str(tmp_path / name)])
    words = [street, "--model", "default", "--detections", tmp_path / name]
    model, saved = figures(*words, "--probability", 0.99, "--curves", tmp_path / "curves")
    assert 0 < model["recall"] == saved["recall"] < figures(street)[0]["recall"]
    assert (tmp_path / "curves" / "miss-rate.pdf").exists()
