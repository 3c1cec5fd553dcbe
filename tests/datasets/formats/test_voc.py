"""Pascal VOC XML, against hand-worked boxes. Pictures are 200x100."""

from detector import load_dataset
from tests.datasets.writers import (
    BOX,
    as_voc,
    ignored,
    names,
    parts,
    people,
    picture,
    refused,
    voc_object,
    voc_text,
    write,
)


def test_what_tools_really_write(tmp_path):
    picture(tmp_path / "a.JPG")
    picture(tmp_path / "old name.jpg")
    head = voc_object((1, 1, 5, 5), "head").replace("object", "part")
    objects = [
        voc_object((0, 14.5, 40, 90), more=head),
        voc_object((11, 21, 40, 90), more="<difficult>1</difficult>"),
        voc_object((11, 21, 40, 90), "café"),
    ]
    write(tmp_path / "a.xml", voc_text("old name.jpg", objects, (0, 0)), "latin-1")
    dataset = load_dataset(tmp_path)
    assert names(dataset) == ["a.JPG"]
    assert (people(dataset), ignored(dataset)) == ([[[0, 13.5, 40, 90]]], [[BOX]])
    assert dataset.problems == (f"{tmp_path / 'old name.jpg'}: has no labels; left out",)


def test_image_sets(tmp_path):
    root = tmp_path / "VOCdevkit" / "VOC2007"
    for name in "abc":
        picture(root / "JPEGImages" / f"{name}.jpg")
        write(root / "Annotations" / f"{name}.xml", voc_text(f"{name}.jpg", []))
    lists = {"train": "a", "val": "b", "trainval": "a\nb", "test": "c", "person_val": "b -1"}
    for split, text in lists.items():
        write(root / "ImageSets" / "Main" / f"{split}.txt", text)
    dataset = load_dataset(tmp_path)
    assert (names(dataset.for_training()), names(dataset.for_evaluation())) == (
        ["a.jpg"],
        ["c.jpg"],
    )
    assert names(load_dataset(root / "ImageSets" / "Main" / "trainval.txt")) == [
        "a.jpg",
        "b.jpg",
    ]


def test_bad_files_are_named(tmp_path):
    picture(tmp_path / "a.jpg")
    write(tmp_path / "a.xml", voc_text("a.jpg", ["<object><name>person</name></object>"]))
    refused(tmp_path, "a.xml: object 1: <bndbox> is missing")
    write(tmp_path / "a.xml", "<annotation>\n<object>")
    refused(tmp_path, "a.xml: not valid XML.*line 2")


def test_images_in_no_list_are_left_out(tmp_path):
    as_voc(root := tmp_path / "set", {picture(tmp_path / f"{n}.jpg"): [BOX] for n in "abc"})
    for name, text in {"Main/train": "a", "Main/val": "b", "Action/train": "c"}.items():
        write(root / "ImageSets" / f"{name}.txt", text)
    assert parts(root) == (["a.jpg"], ["b.jpg"])
    (problem,) = load_dataset(root).problems
    assert "c.jpg: is one of 1 images in none of the lists" in problem


def test_action_images_are_not_mined(tmp_path):
    picture(tmp_path / "a.jpg")
    acting = voc_object(BOX, more="<actions><jumping>1</jumping></actions>")
    write(tmp_path / "a.xml", voc_text("a.jpg", [acting]))
    assert not load_dataset(tmp_path).samples[0].exhaustive


def test_a_folder_for_each_camera(tmp_path):
    for camera in "cam1", "cam2":
        picture(tmp_path / "JPEGImages" / camera / "a.jpg")
        write(tmp_path / "Annotations" / camera / "a.xml", voc_text("a.jpg", []))
    assert [s.path.parent.name for s in load_dataset(tmp_path).samples] == ["cam1", "cam2"]
    held = write(tmp_path / "ImageSets" / "Main" / "test.txt", "cam2/a")
    write(held.with_name("train.txt"), "cam1/a")
    for dataset in load_dataset(held), load_dataset(tmp_path).for_evaluation():
        assert [s.path.parent.name for s in dataset.samples] == ["cam2"]
