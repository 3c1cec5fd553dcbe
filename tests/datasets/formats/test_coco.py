"""COCO JSON, against hand-worked boxes. Pictures are 200x100."""

import pytest

from detector import load_dataset
from tests.datasets.writers import (
    BOX,
    coco_text,
    ignored,
    people,
    picture,
    refused,
    write,
)


def test_flags_classes_and_ids_from_zero(tmp_path):
    picture(tmp_path / "a.jpg")
    person = {"image_id": 0, "category_id": 0, "bbox": [10, 20, 30, 70], "iscrowd": 0}
    changes = [{}, {"iscrowd": 1}, {"ignore": True}, {"vis_ratio": 0.2}, {"category_id": 1}]
    images, categories = (
        [{"id": 0, "file_name": "C:\\shots\\a.jpg"}],
        [(0, "Person"), (1, "dog")],
    )
    text = coco_text(images, [person | change for change in changes], categories)
    dataset = load_dataset(file := write(tmp_path / "labels.json", text))
    assert (people(dataset), ignored(dataset)) == ([[BOX]], [[BOX] * 3])
    assert (dataset.samples[0].image_id, dataset.person_category_ids) == (0, {0})
    assert load_dataset(file, person_names="dog").person_category_ids == {1}
    refused(file, "class .walker.; choose among 'Person', 'dog'", person_names=["walker"])


def test_the_makers_layout(tmp_path):
    for split in "train2017", "val2017":
        picture(tmp_path / split / "1.jpg")
        text = coco_text([{"id": 1, "file_name": "1.jpg"}], [])
        for task in "instances", "captions", "person_keypoints":
            write(tmp_path / "annotations" / f"{task}_{split}.json", text)
    root = load_dataset(tmp_path)
    assert not root.problems
    assert [s.path.parent.name for s in root.for_training().samples] == ["train2017"]
    assert [s.path.parent.name for s in root.for_evaluation().samples] == ["val2017"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bbox": [1, 2, 3]}, r"annotations\[0\].bbox"),
        ({"bbox": [1, 2, 3, float("nan")]}, "finite"),
        ({"image_id": 2}, "no image has the id 2"),
        ({"category_id": 9}, "no category has the id 9"),
    ],
)
def test_bad_annotations_are_named(tmp_path, change, message):
    picture(tmp_path / "a.jpg")
    annotation = {"image_id": 1, "category_id": 1, "bbox": BOX} | change
    write(tmp_path / "a.json", coco_text([{"id": 1, "file_name": "a.jpg"}], [annotation]))
    refused(tmp_path, message)


def test_other_json_is_refused(tmp_path):
    refused(write(tmp_path / "results.json", "[]"), "not a COCO label file")
    refused(write(tmp_path / "cut.json", '{\n"images": ['), "line 2")


def one_image(root, boxes):
    picture(root / "a.jpg")
    annotations = [{"image_id": 1, "category_id": 1, "bbox": box} for box in boxes]
    write(root / "a.json", coco_text([{"id": 1, "file_name": "a.jpg"}], annotations))
    return load_dataset(root)


def test_a_person_without_a_box_is_reported_and_not_mined(tmp_path):
    dataset = one_image(tmp_path, [[10, 20, 30, 70], []])
    assert (people(dataset), dataset.samples[0].exhaustive) == ([[BOX]], False)
    assert "annotations[1]" in dataset.problems[0]


def test_fractions(tmp_path):
    fractions = [0.05, 0.2, 0.15, 0.7]
    assert people(one_image(tmp_path, [fractions])) == [[BOX]]
    mixed = one_image(tmp_path, [fractions, [10, 20, 30, 70]])
    assert people(mixed) == [[BOX]] and "in fractions" in mixed.problems[0]


def test_citypersons_keeps_images_by_city(tmp_path):
    name = "frankfurt_000000_000294_leftImg8bit.png"
    picture(tmp_path / "leftImg8bit" / "val" / "frankfurt" / name)
    classes = "ignore", "pedestrian", "rider", "sitting person", "other person", "people group"
    annotations = [{"image_id": 1, "category_id": n, "bbox": [10, 20, 30, 70]} for n in range(6)]
    text = coco_text([{"id": 1, "im_name": name}], annotations, enumerate(classes))
    for path in write(tmp_path / "evaluation" / "val_gt.json", text), tmp_path:
        dataset = load_dataset(path)
        assert (people(dataset), ignored(dataset)) == ([[BOX]], [[BOX] * 5])
