"""Test images never reach training unannounced."""

import shutil

import pytest

from detector import load_dataset
from detector.datasets.names import split_named
from tests.datasets.writers import (
    BOX,
    as_coco,
    as_csv,
    as_cvat,
    as_kitti,
    as_labelme,
    as_voc,
    as_yolo,
    parts,
    picture,
    refused,
    write,
)


@pytest.mark.parametrize(
    ("split", "spellings"),
    [
        ("train", "train-export TrainImages training_set train2017"),
        ("val", "val_gt val_cocoformat instances_val2017_person minival VALID"),
        ("test", "test-export testset TestA train_station_test test_from_train test-dev2017"),
        ("trainval", "trainval train_val TrainVal2012 trainvalno5k"),
        (None, "latest contest interval valley trains restraint"),
    ],
)
def test_a_splits_word_counts_wherever_it_stands(split, spellings):
    assert {split_named(name) for name in spellings.split()} == {split}


@pytest.mark.parametrize(
    ("learn", "exam"),
    [
        ("train_day", "test_day"),
        ("train/test_card", "test/train_station"),
        ("test_data/train", "test_data/val"),
    ],
)
def test_folders(tmp_path, learn, exam):
    as_csv(tmp_path / "set" / learn, {picture(tmp_path / "a.png"): [BOX]})
    as_csv(tmp_path / "set" / exam, {picture(tmp_path / "b.png"): [BOX]})
    assert parts(tmp_path / "set") == (["a.png"], ["b.png"])


@pytest.mark.parametrize("writer", [as_coco, as_voc, as_yolo, as_cvat, as_labelme, as_kitti])
def test_lists_divide_any_format(writer, tmp_path):
    writer(root := tmp_path / "set", {picture(tmp_path / f"{n}.png"): [BOX] for n in "abc"})
    write(root / "test.txt", "/elsewhere/B.png")
    assert parts(root) == (["a.png", "c.png"], ["b.png"])
    write(root / "train.txt", "a\nb\nc")
    assert "b.png: is one of 1 test images that an earlier split" in load_dataset(root).problems[0]


def test_a_list_tells_namesakes_apart(tmp_path):
    root = tmp_path / "set"
    for camera in "cam1", "cam2":
        as_csv(root / camera, {picture(tmp_path / camera / "a.png"): [BOX]})
    write(root / "test.txt", "cam2/a.png")
    assert [s.role for s in load_dataset(root).samples] == ["training", "evaluation"]


def test_a_list_holds_out_part_of_a_training_folder(tmp_path):
    as_yolo(tmp_path / "set" / "train", {picture(tmp_path / f"{n}.png"): [BOX] for n in "ab"})
    write(tmp_path / "set" / "autosplit_val.txt", "./train/images/b.png")
    assert parts(tmp_path / "set") == (["a.png"], ["b.png"])


def test_a_copy_in_two_splits_is_reported(tmp_path):
    first, other = picture(tmp_path / "a.bmp"), picture(tmp_path / "b.bmp")
    copy = shutil.copy(first, tmp_path / "c.bmp")
    as_csv(tmp_path / "set" / "train", {first: [BOX]})
    as_csv(tmp_path / "set" / "test", {other: [BOX], copy: [BOX]})
    (problem,) = load_dataset(tmp_path / "set").problems
    assert "c.bmp: this test image is the same as the train image" in problem


def test_a_missing_image_is_not_borrowed_from_a_neighbour(tmp_path):
    for folder in "test_day", "test_night":
        as_csv(tmp_path / "set" / folder, {picture(tmp_path / "originals" / "a.png"): [BOX]})
    (tmp_path / "set" / "test_day" / "a.png").unlink()
    refused(tmp_path / "set" / "test_day", "is missing")


@pytest.mark.parametrize("held", ["test", "tests", "held_out", "HoldOut", "validate"])
def test_one_label_file_for_folders_of_several_splits(tmp_path, held):
    rows = "filename,xmin,ymin,xmax,ymax\n"
    for name in ("train/a.jpg", f"{held}/b.jpg"):
        picture(tmp_path / "images" / name)
        rows += f"{name},10,20,40,90\n"
    labels = write(tmp_path / "all.csv", rows)
    assert parts(tmp_path) == parts(labels) == (["a.jpg"], ["b.jpg"])
    # COCO's trainval35k has images from val2014.
    assert len(load_dataset(labels.rename(tmp_path / "train.csv")).for_training()) == 2


def test_labels_two_folders_down_find_the_images_of_their_name(tmp_path):
    picture(tmp_path / "img" / "train_day" / "a.jpg")
    labels = write(tmp_path / "ann" / "train_day" / "boxes.csv", "image,x,y,w,h\na.jpg,1,2,30,70")
    assert len(load_dataset(labels)) == 1
