"""KITTI, against hand-worked boxes. Pictures are 200x100."""

import pytest

from detector import load_dataset
from tests.datasets.writers import (
    BOX,
    as_kitti,
    ignored,
    kitti_row,
    parts,
    people,
    picture,
    write,
)


@pytest.mark.parametrize(
    ("start", "counts"),
    [
        ("Pedestrian 0.50 1", (1, 0)),
        ("Pedestrian 0.51 0", (0, 1)),
        ("Pedestrian 0.00 2", (0, 1)),
        ("Person_sitting 0.00 0", (0, 1)),
        ("DontCare -1 -1", (0, 1)),
        ("traffic light 0.00 0", (0, 0)),
    ],
)
def test_person_ignore_region_or_background(tmp_path, start, counts):
    picture(tmp_path / "a.png")
    write(tmp_path / "a.txt", kitti_row(BOX, start) + "\n" + kitti_row([1, 1, 20, 50]))
    dataset = load_dataset(tmp_path)
    assert (people(dataset)[0].count(BOX), ignored(dataset)[0].count(BOX)) == counts


def test_folders_named_as_yolos(tmp_path):
    as_kitti(tmp_path / "set", {picture(tmp_path / "a.png"): [BOX]}, ("images", "labels"))
    assert people(load_dataset(tmp_path / "set")) == [[BOX]]


def test_the_makers_layout_with_the_usual_lists(tmp_path):
    root = tmp_path / "kitti"
    as_kitti(root / "training", {picture(tmp_path / f"00000{n}.png"): [BOX] for n in (0, 1)})
    picture(root / "testing" / "image_2" / "000000.png")
    write(root / "training" / "calib" / "000000.txt", "P0:" + " 7.07e+02" * 12)
    for split, text in {"train": "000000", "val": "000001", "test": "000000\n000001"}.items():
        write(root / "ImageSets" / f"{split}.txt", text)
    assert parts(root) == (["000000.png"], ["000001.png"])
    assert not load_dataset(root).problems
