"""INRIA and Penn-Fudan, against hand-worked boxes. Pictures are 200x100."""

from detector import load_dataset
from tests.datasets.writers import (
    BOX,
    as_inria,
    names,
    picture,
    refused,
)


def test_inria_counts(public_data):
    root = load_dataset(public_data / "INRIAPerson")
    for part, counts in (
        (root.for_training(), (614, 1237, 1218)),
        (root.for_evaluation(), (288, 589, 453)),
    ):
        with_people = [s for s in part.samples if s.counted]
        empty = [s for s in part.samples if s.exhaustive]
        assert (len(with_people), sum(len(s.people) for s in with_people), len(empty)) == counts
        assert not any(len(s.people) or s.counted for s in empty)
        assert not any(s.sequence for s in part.samples)


def test_the_makers_crops_do_not_count_twice(tmp_path):
    root = tmp_path / "INRIAPerson"
    for split in "Train", "Test":
        as_inria(root / split, {picture(tmp_path / f"{split}.png"): [BOX]})
        picture(root / split / "neg" / "n.png")
        picture(root / "96X160H96" / split / "pos" / "a.png", (96, 160))
        (links := root / f"{split.lower()}_64x128_H96").mkdir()
        (links / "pos").symlink_to(root / "96X160H96" / split / "pos")
        (links / "neg").symlink_to(root / split / "neg")
    assert names(load_dataset(root)) == ["n.png", "Test.png", "n.png", "Train.png"]
    assert names(load_dataset(root / "train_64x128_H96")) == ["n.png", "a.png"]
    refused(root / "Train" / "pos", "no labels")


def test_a_file_cut_short_is_refused(tmp_path):
    as_inria(tmp_path, {picture(tmp_path / "a.png"): [BOX]})
    file = tmp_path / "annotations" / "a.txt"
    file.write_bytes(file.read_bytes().partition(b"Bounding")[0])
    refused(tmp_path, "a.txt: announces 1 objects but has 0")
