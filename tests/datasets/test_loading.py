import gc

import numpy as np
import pytest

from detector import DetectorError, load_dataset
from detector.cli import main
from detector.core import text
from detector.datasets.summary import describe
from tests.datasets.writers import as_coco, as_csv, as_voc, names, people, picture

BOX = [10, 20, 40, 90]


@pytest.fixture
def make(tmp_path):
    def make(writer, folder, name, boxes=(BOX,)):
        writer(tmp_path / "sets" / folder, {picture(tmp_path / name): boxes})
        return tmp_path / "sets" / folder

    return make


def test_datasets_combine_and_each_root_keeps_its_own_splits(make, tmp_path):
    make(as_coco, "root/train", "a.png")
    make(as_coco, "root/val", "b.png")
    own = make(as_voc, "own", "c.png")
    picture(tmp_path / "neg" / "d.png")
    both = load_dataset(own.with_name("root"), own, tmp_path / "neg")
    assert names(both.for_training()) == ["a.png", "c.png", "d.png"]
    assert names(both.for_evaluation()) == ["b.png", "c.png", "d.png"]


def test_a_root_without_a_training_split_is_not_trained_on(make):
    make(as_csv, "val", "a.png")
    root = make(as_csv, "test", "b.png").parent
    with pytest.raises(DetectorError, match="no split for training"):
        load_dataset(root).for_training()


def test_info_fails_when_no_image_loads(make, tmp_path, capsys):
    root = make(as_csv, "set", "a.png")
    (tmp_path / "a.png").write_text("not a picture")
    with pytest.raises(SystemExit, match="1"):
        main(["info", str(root)])
    assert "not an image" in capsys.readouterr().out


def test_exports_of_two_formats_are_not_mixed(make):
    make(as_coco, "one", "a.png")
    with pytest.raises(DetectorError, match="holds several datasets"):
        load_dataset(make(as_voc, "two", "a.png").parent)


def test_paths_without_labels(tmp_path):
    image = picture(tmp_path / "a.png")
    for path, cause in (
        (tmp_path / "typo", "no such file"),
        (tmp_path, "no labels"),
        (image, "no labels"),
    ):
        with pytest.raises(DetectorError, match=cause):
            load_dataset(path)
    assert gc.isenabled()


def test_a_label_file_over_the_limit_is_refused(make, monkeypatch):
    monkeypatch.setattr(text, "MAX_TEXT_BYTES", 10)
    with pytest.raises(DetectorError, match="over the limit"):
        load_dataset(make(as_csv, "big", "a.png"))


def test_the_summary_gives_counts_heights_and_every_problem(make):
    root = make(as_csv, "set", "a.png", [BOX, [50, 0, 90, 100], [1, 1, 1, 9], [1, 1, "x", 9]])
    text = " ".join(describe(load_dataset(root, strict=False)).split())
    for expected in "images 1 people 2", "70 to 100 px, median 85", "64 to 96 px 1", "Problems: 2":
        assert expected in text
    assert "boxes.csv:4: the box has no area" in text
    assert "boxes.csv:5: expected a number" in text


def test_an_image_with_a_reversed_box_is_not_mined(make):
    assert load_dataset(make(as_csv, "good", "a.png")).samples[0].exhaustive
    assert not load_dataset(make(as_csv, "bad", "a.png", [[40, 20, 10, 90]])).samples[0].exhaustive


def test_another_librarys_exports_give_its_boxes(tmp_path):
    sv = pytest.importorskip("supervision")
    image = str(picture(tmp_path / "a.png"))
    boxes = sv.Detections(np.array([BOX, [1, 2, 30, 40]], float), class_id=np.array([1, 0]))
    exported = sv.DetectionDataset(["car", "person"], [image], {image: boxes})
    coco, yolo = tmp_path / "coco", tmp_path / "yolo"
    exported.as_coco(str(coco / "images"), str(coco / "labels.json"))
    exported.as_yolo(str(yolo / "images"), str(yolo / "labels"), str(yolo / "data.yaml"))
    assert people(load_dataset(coco, yolo)) == [[BOX], [BOX]]
