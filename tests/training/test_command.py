import logging
import shutil

import pytest

from detector import Detector
from detector.cli import main


def test_the_commands_train_and_describe(folders, tmp_path, capsys, caplog):
    caplog.set_level(logging.INFO)
    output, settings, page = (tmp_path / name for name in ("people.npz", "settings.toml", "x.html"))
    settings.write_text("[[stages]]\nwindow = [32, 64]\nperson = 48\nfeatures.cell = 4")
    options = ["--config", str(settings), "--set", "training.C=0.1", "--suspects", str(page)]
    main(["train", *map(str, folders[:2]), "-o", str(output), *options])
    for part in ("new negatives", "C 0.1", "support vectors", "objective", "gap", "held-out"):
        assert part in caplog.text
    assert sorted(tmp_path.iterdir()) == [output, settings, page]
    assert Detector.load(output).config.training.C == 0.1

    main(["info", str(output)])
    assert "32x64" in capsys.readouterr().out
    main(["info", str(folders[0])])
    assert "MOT" in capsys.readouterr().out


def test_an_empty_image_file_does_not_stop_training(folders, tmp_path, caplog):
    street = shutil.copytree(folders[0], tmp_path / "street")
    (street / "img1" / "000002.jpg").write_bytes(b"")
    options = ["--config", "fast", "--set", "training.rounds=0"]
    main(["train", str(street), "-o", str(tmp_path / "model.npz"), *options])
    assert "000002.jpg: the file is empty" in caplog.text
    assert Detector.load(tmp_path / "model.npz").card.trained_on.images == 3


@pytest.mark.parametrize("name", ["gt/gt.txt", "img1/000001.jpg", "seqinfo.ini"])
@pytest.mark.parametrize("option", ["-o", "--suspects"])
def test_nothing_is_written_over_the_data(folders, tmp_path, name, option):
    before = (folders[0] / name).read_bytes()
    options = {"-o": str(tmp_path / "model.npz"), option: str(folders[0] / name)}
    with pytest.raises(SystemExit):
        main(["train", str(folders[0]), *(word for pair in options.items() for word in pair)])
    assert (folders[0] / name).read_bytes() == before
