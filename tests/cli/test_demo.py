import json
import shlex

import pytest

from detector.cli import main
from detector.core.errors import DetectorError
from detector.demo.footage import claim, render_footage


def test_the_demo_trains_a_detector_and_prints_commands_that_work(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("detector.demo.footage._STREETS", {"train": [1, 2], "test": [14]})
    folder = tmp_path / "a @ folder"
    claim(folder)
    render_footage(folder)
    (folder / "model.npz.checkpoint").write_text("of a demo that was interrupted")
    main(["demo", "-o", str(folder)])
    printed = capsys.readouterr().out
    assert "rendered" in printed
    assert len(list((folder / "pictures").iterdir())) == 6
    assert (folder / "tracked.mp4").stat().st_size > 0

    commands = [shlex.split(line)[2:] for line in printed.splitlines() if line.startswith("$ ")]
    assert [words[0] for words in commands[:4]] == ["train", "detect", "detect", "evaluate"]
    main([*commands[3], "--json"])
    figures = json.loads(capsys.readouterr().out.splitlines()[0])
    assert figures["average_precision"] > 0.8
    assert f"{figures['average_precision']:.1%}" in printed

    claim(folder)
    (folder / "train" / "street-01" / "gt" / "gt.txt").write_text("my own labels")
    with pytest.raises(DetectorError, match=r"gt\.txt: .*--overwrite"):
        claim(folder)


def test_the_demo_overwrites_only_its_own_files(tmp_path, capsys):
    (tmp_path / "model.npz").write_text("mine")
    with pytest.raises(SystemExit):
        main(["demo", "-o", str(tmp_path)])
    assert "model.npz: is not the demo's" in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
