"""CVAT XML, against hand-worked boxes. Pictures are 200x100."""

import numpy as np
import pytest

from detector import load_dataset
from tests.datasets.writers import (
    BOX,
    cvat_box,
    cvat_text,
    ignored,
    people,
    picture,
    refused,
    write,
)


def labelled(root, shapes):
    picture(root / "images" / "a.jpg")
    write(root / "annotations.xml", cvat_text(f'<image id="0" name="a.jpg">{shapes}</image>'))
    return load_dataset(root)


@pytest.mark.parametrize(
    "shape",
    [
        cvat_box(BOX, 'label="person" occluded="1"'),
        cvat_box([-10, 40, 60, 70], 'label="person" rotation="90.00"'),
        '<polygon label="person" points="10.0,50.0;20.0,20.0;40.0,90.0"/><tag label="person"/>',
        '<ellipse label="person" cx="25" cy="55" rx="15" ry="35"/>',
        '<mask label="person" rle="0, 2100" left="10" top="20" width="30" height="70"/>',
    ],
)
def test_shapes(tmp_path, shape):
    np.testing.assert_allclose(people(labelled(tmp_path, shape)), [[BOX]])


def test_a_ticked_attribute_and_a_person_with_no_box(tmp_path):
    ticked = cvat_box(BOX).replace("/>", '><attribute name="Ignore">true</attribute></box>')
    dataset = labelled(tmp_path, ticked + '<points label="person" points="5,5"/>')
    assert (people(dataset), ignored(dataset)) == ([[]], [[BOX]])
    assert not dataset.samples[0].exhaustive


def test_a_projects_subsets(tmp_path):
    for subset in "Train", "Test":
        picture(tmp_path / "images" / subset / "a.jpg")
    text = '<image name="a.jpg" subset="Train"/><image name="a.jpg" subset="Test"/>'
    root = load_dataset(write(tmp_path / "annotations.xml", cvat_text(text)))
    assert [s.path.parent.name for s in root.for_evaluation().samples] == ["Test"]


def test_a_videos_tracks(tmp_path):
    track = (
        cvat_box(BOX, 'frame="5" outside="0"')
        + cvat_box([30, 20, 60, 90], 'frame="15" outside="0"')
        + cvat_box(BOX, 'frame="20" outside="1"')
    )
    write(tmp_path / "annotations.xml", cvat_text(f'<track id="0" label="person">{track}</track>'))
    refused(tmp_path / "annotations.xml", "Save images")
    for frame in range(0, 30, 5):
        picture(tmp_path / "images" / f"frame_{frame:06}.PNG")
    dataset = load_dataset(tmp_path)
    assert people(dataset) == [[], [BOX], [[20, 20, 50, 90]], [[30, 20, 60, 90]], [], []]
    assert [s.ids.tolist() for s in dataset.samples] == [[], [1], [1], [1], [], []]


@pytest.mark.parametrize("frames", [("frame_000000.png", "frame_000001.png"), ("a.png", "b.png")])
def test_other_pictures_are_never_a_videos_frames(tmp_path, frames):
    track = cvat_box(BOX, 'frame="0" outside="0"')
    text = cvat_text(f'<track id="0" label="person">{track}</track>')
    labels = write(tmp_path / "work" / "test" / "annotations.xml", text)
    for stray in ("holiday.jpg", "work/holiday.jpg", "work/images/frame_000000.png"):
        picture(tmp_path / stray)
    refused(labels, "Save images")
    picture(labels.with_name("screenshot.png"))
    paths = [picture(labels.parent / "images" / name) for name in frames]
    assert [sample.path for sample in load_dataset(labels).samples] == paths


@pytest.mark.parametrize(
    ("folder", "stray"),
    [("work/test", "a.jpg"), ("work/test_day", "a.jpg"), ("work/test_day", "test_old/a.jpg")],
)
def test_a_namesake_two_folders_up_is_another_picture(tmp_path, folder, stray):
    picture(tmp_path / stray)
    refused(write(tmp_path / folder / "a.xml", cvat_text('<image name="a.jpg"/>')), "is missing")
