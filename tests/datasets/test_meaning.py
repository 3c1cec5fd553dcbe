"""Which image a label means, which classes are people, and what is no label at all."""

import unicodedata

import numpy as np
import pytest

from detector import Detections, load_dataset
from detector.media.images import write_image
from detector.media.marks import Mark
from detector.results import Result, open_results
from tests.datasets.writers import (
    BOX,
    WRITERS,
    YOLO_BOX,
    as_kitti,
    as_mot,
    as_yolo,
    coco_text,
    ignored,
    kitti_row,
    names,
    people,
    picture,
    refused,
    write,
)


def table(root, rows, encoding="utf-8"):
    text = "".join(f"\n{image},{name},10,20,40,90" for image, name in rows)
    return write(root / "boxes.csv", "image,class,x0,y0,x1,y1" + text, encoding)


@pytest.mark.parametrize(
    ("classes", "counts"),
    [
        ("Man,Woman,child,Girl", (1, 0)),
        ("people group,persongroup,PersonOnBike,person (other),motorcyclist,crowd", (0, 1)),
        ("pedestrian crossing,Human face,manhole,snowman,car", (0, 0)),
    ],
)
def test_no_kind_of_person_is_background(tmp_path, classes, counts):
    picture(tmp_path / "a.jpg"), picture(tmp_path / "b.jpg")
    for name in classes.split(","):
        sample = load_dataset(table(tmp_path, [("a.jpg", name), ("b.jpg", "person")])).samples[0]
        assert (len(sample.people), len(sample.ignored)) == counts, name


def test_people_who_were_not_chosen_are_ignore_regions(tmp_path):
    picture(tmp_path / "a.jpg")
    file = table(tmp_path, [("a.jpg", "guard"), ("a.jpg", "person")])
    dataset = load_dataset(file, person_names="guard")
    assert people(dataset) == ignored(dataset) == [[BOX]]
    file = table(tmp_path, [("a.jpg", "head"), ("a.jpg", "person")])
    assert ignored(load_dataset(file, person_names="head")) == [[]]


def test_names_as_macos_spells_them_and_in_other_encodings(tmp_path):
    picture(tmp_path / unicodedata.normalize("NFD", "Entrée/café.jpg"))
    assert people(load_dataset(table(tmp_path, [("entrée/café.jpg", "person")]))) == [[BOX]]
    refused(table(tmp_path, [("café.jpg", "person")], "cp1252"), "save the file as UTF-8")
    picture(tmp_path / "a.jpg")
    refused(table(tmp_path, [("a.jpg", "行人")], "gbk"), "as UTF-8", person_names="行人")


def test_labels_do_not_silently_go_to_a_namesake(tmp_path):
    picture(tmp_path / "1.jpg")
    lost, own = ("cam2/1.jpg", "person"), ("1.jpg", "person")
    assert "missing folder 'cam2'" in load_dataset(table(tmp_path, [lost])).problems[0]
    for rows in [lost, own], [own, lost]:
        refused(table(tmp_path, rows), "'cam2/1.jpg' is missing")
    picture(tmp_path / "cam2" / "2.jpg")
    refused(table(tmp_path, [lost]), "'cam2/1.jpg' is missing")


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("scores", [[0.7], []])
def test_our_results_beside_the_labels_change_nothing(writer, scores, tmp_path):
    writer(root := tmp_path / "set", {picture(tmp_path / "a.png"): [BOX]})
    image = next(root.rglob("*.png"))
    found = Detections(np.array([[50.0, 5, 80, 75]] * len(scores)).reshape(-1, 4), np.array(scores))
    for suffix in ".json", ".csv", ".txt", ".jsonl":
        file = open_results(root / f"found{suffix}")
        file.write(Result(str(image), 0, None, 200, 100, found))
        file.close()
    assert people(load_dataset(root)) == [[BOX]]


def test_scored_coco_is_read_only_by_name_unless_all_scores_are_one(tmp_path):
    picture(tmp_path / "a.jpg")
    images = [{"id": 1, "file_name": "a.jpg"}]
    person = {"image_id": 1, "category_id": 1, "bbox": [10, 20, 30, 70]}
    file = write(tmp_path / "a.json", coco_text(images, [person | {"score": 0.8}]))
    refused(tmp_path, "no labels")
    assert people(load_dataset(file)) == [[BOX]]
    write(file, coco_text(images, [person | {"score": 1.0}]))
    assert people(load_dataset(tmp_path)) == [[BOX]]


@pytest.mark.parametrize(
    ("writer", "file", "row", "named"),
    [
        (as_yolo, "labels/a.txt", f"0 {YOLO_BOX} 0.8", "labels"),
        (as_kitti, "label_2/a.txt", f"{kitti_row(BOX)} 0.8", "label_2"),
        (as_mot, "gt/gt.txt", "1,-1,11,21,30,70,0.8,-1,-1,-1", "gt/gt.txt"),
    ],
)
def test_scored_rows_are_read_only_by_name(writer, file, row, named, tmp_path):
    writer(root := tmp_path / "set", {picture(tmp_path / "a.png"): []})
    write(root / file, row)
    refused(root, f"has a score.*give .*{named}$")
    assert people(load_dataset(root / named)) == [[BOX]]


def test_our_marked_copies_are_not_images_of_nobody(tmp_path):
    as_yolo(root := tmp_path / "set", {picture(tmp_path / "a.png"): [BOX]})
    pixels = np.zeros((100, 200, 3), np.uint8)
    (root / "images" / "marked").mkdir()
    write_image(root / "images" / "marked" / "a.png", pixels, mark=Mark.COPY)
    write_image(root / "images" / "empty.png", pixels)
    dataset = load_dataset(root)
    assert (names(dataset), dataset.problems) == (["a.png", "empty.png"], ())


@pytest.mark.parametrize(
    ("name", "regions"),
    [
        *((name, 1) for name in ("cyclists", "Workers", "riders", "groups", "female", "ladies")),
        *((name, 0) for name in ("pedestrian crossings", "human faces", "bus")),
    ],
)
def test_a_plural_means_what_its_singular_does(tmp_path, name, regions):
    picture(tmp_path / "a.jpg")
    rows = f"image,class,x,y,w,h\na.jpg,person,1,2,30,70\na.jpg,{name},50,2,30,70"
    assert len(load_dataset(write(tmp_path / "boxes.csv", rows)).samples[0].ignored) == regions
