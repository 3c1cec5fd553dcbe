"""YOLO, against hand-worked boxes. Pictures are 200x100."""

import pytest

from detector import load_dataset
from tests.datasets.writers import (
    BOX,
    YOLO_BOX,
    as_yolo,
    names,
    parts,
    people,
    picture,
    refused,
    write,
)


@pytest.mark.parametrize(
    ("line", "box"),
    [
        (f"0.0\t{YOLO_BOX} 0.98", BOX),
        ("0 0,125 0,55 0,15 0,7", BOX),
        ("0 0.125 0.5 0.15 1.0025", [10, 0, 40, 100]),
        ("0 0.05 0.5 0.1 0.2 0.2 0.9", BOX),  # an outline
    ],
)
def test_lines(tmp_path, line, box):
    picture(tmp_path / "a.jpg")
    picture(tmp_path / "background.jpg")
    write(tmp_path / "a.txt", line)
    assert people(load_dataset(tmp_path)) == [[box], []]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0 25 55 30 70", "fractions"),
        ("0 0.1 0.2", "expected a class"),
        (f"2 {YOLO_BOX}", "number 2"),
    ],
)
def test_bad_lines_are_named(tmp_path, line, message):
    picture(tmp_path / "a.jpg")
    write(tmp_path / "classes.txt", "car\nperson")
    write(tmp_path / "a.txt", f"1 {YOLO_BOX}\n{line}")
    refused(tmp_path, f"a.txt:2: .*{message}")


@pytest.mark.parametrize(
    ("layout", "description"),
    [
        ("{kind}/{split}", "train: images/train\nval: images/val\ntest:\nnames: [car, person]"),
        (
            "{kind}/{split}",
            "path: /gone/set\ntrain: [images/train]\nval: val.txt\nnames: {0: car, 1: person}",
        ),
        ("{kind}/{split}", "names: [car, person]"),
        ("{split}/{kind}", "train: ../train/images\nval: ../val/images\nnames: [car, person]"),
    ],
)
def test_descriptions(tmp_path, layout, description):
    for split in "train", "val":
        images = tmp_path / layout.format(kind="images", split=split)
        picture(images / f"{split}.jpg")
        labels = tmp_path / layout.format(kind="labels", split=split)
        write(labels / f"{split}.txt", f"1 {YOLO_BOX}\n0 0.5 0.5 0.1 0.1")
    write(tmp_path / "val.txt", "./images/val/val.jpg")
    for path in write(tmp_path / "data.yaml", description), tmp_path:
        root = load_dataset(path)
        assert (people(root), root.problems) == ([[BOX], [BOX]], ())
        assert (names(root.for_training()), names(root.for_evaluation())) == (
            ["train.jpg"],
            ["val.jpg"],
        )
    assert people(load_dataset(images)) == people(load_dataset(labels)) == [[BOX]]


def test_unnamed_classes(tmp_path):
    picture(tmp_path / "a.jpg")
    write(tmp_path / "a.txt", f"3 {YOLO_BOX}\n0 0.5 0.5 0.1 0.2")
    assert "0 is taken as person" in load_dataset(tmp_path).problems[0]
    assert people(load_dataset(tmp_path, person_names="3")) == [[BOX]]


def test_an_unlabelled_split_is_not_taken_for_background(tmp_path):
    picture(tmp_path / "images" / "train" / "a.jpg")
    picture(tmp_path / "images" / "test" / "b.jpg")
    write(tmp_path / "labels" / "train" / "a.txt", f"0 {YOLO_BOX}")
    dataset = load_dataset(tmp_path)
    assert names(dataset) == ["a.jpg"]
    assert "has no label files" in dataset.problems[0]


def test_validation_that_repeats_training_is_reported(tmp_path):
    picture(tmp_path / "images" / "a.jpg")
    write(tmp_path / "labels" / "a.txt", f"0 {YOLO_BOX}")
    write(tmp_path / "data.yaml", "train: images\nval: images\nnames: [person]")
    dataset = load_dataset(tmp_path)
    assert people(dataset) == [[BOX]]
    assert "left out of val" in dataset.problems[0]


def one_row(root, row):
    picture(root / "a.jpg")
    write(root / "a.txt", row)
    return root


@pytest.mark.parametrize(
    "row",
    [
        f"0 {YOLO_BOX} 0.9 7",  # a score and a track
        "0 0.05 0.2 0.2 0.2 0.2 0.9 0.05 0.9 0.97",  # an outline and a score
        f"0 {YOLO_BOX} 0.1 0.3 2 0 0 0",  # keypoints with their visibility
        f"0 {YOLO_BOX}" + " 0.1 0.3 1" * 17,
    ],
)
def test_what_follows_a_shape_does_not_move_it(tmp_path, row):
    assert people(load_dataset(one_row(tmp_path, row))) == [[BOX]]


def test_rows_that_could_be_read_two_ways(tmp_path):
    refused(one_row(tmp_path, f"0 {YOLO_BOX} 0.9 1"), "a.txt:1: could be a triangle")
    refused(one_row(tmp_path, f"0 {YOLO_BOX}" + " 0.1 0.3 0.15 0.8" * 4), "add kpt_shape")
    write(tmp_path / "data.yaml", "names: [person]\nkpt_shape: [8, 2]")
    assert people(load_dataset(tmp_path)) == [[BOX]]


def test_a_label_file_without_its_image_is_reported(tmp_path):
    write(one_row(tmp_path, f"0 {YOLO_BOX}") / "old name.txt", f"0 {YOLO_BOX}")
    picture(tmp_path / "new name.jpg")
    dataset = load_dataset(tmp_path)
    assert "old name.txt: its image is missing" in dataset.problems[0]
    assert [sample.exhaustive for sample in dataset.samples] == [True, False]


def test_single_images_and_a_test_list_that_was_not_downloaded(tmp_path):
    write(one_row(tmp_path, f"0 {YOLO_BOX}") / "dev.txt", "./far/b.jpg\n./far/c.jpg")
    write(tmp_path / "data.yaml", "names: [person]\ntrain: [a.jpg]\ntest: dev.txt")
    dataset = load_dataset(tmp_path)
    assert (people(dataset), dataset.samples[0].exhaustive) == ([[BOX]], True)
    (problem,) = dataset.problems
    assert "the test images 'dev.txt' are missing" in problem


def test_results_among_the_label_files_are_passed_over(tmp_path):
    as_yolo(root := tmp_path / "set", {picture(tmp_path / "a.jpg"): [BOX]})
    write(root / "labels" / "found.txt", "1,-1,11.00,21.00,30,70,0.8,-1,-1,-1")
    dataset = load_dataset(root)
    assert (people(dataset), dataset.problems) == ([[BOX]], ())


def test_darknet(tmp_path):
    for name, file in {"a": "first.txt", "b": "second.txt"}.items():
        picture(tmp_path / "obj" / f"{name}.jpg")
        write(tmp_path / "obj" / f"{name}.txt", f"1 {YOLO_BOX}")
        write(tmp_path / file, f"data/obj/{name}.jpg")
    write(tmp_path / "my.names", "car\nperson")
    text = "train = data/first.txt\nvalid = data/second.txt\nnames = data/my.names\neval = coco"
    assert parts(write(tmp_path / "obj.data", text)) == parts(tmp_path) == (["a.jpg"], ["b.jpg"])
    alone = load_dataset(tmp_path / "second.txt")
    assert (names(alone), people(alone), alone.problems) == (["b.jpg"], [[BOX]], ())
