"""MOTChallenge, against hand-worked boxes. Pictures are 200x100."""

import pytest

from detector import load_dataset
from detector.datasets import frame_rate
from tests.datasets.writers import (
    BOX,
    as_mot,
    ignored,
    people,
    picture,
    refused,
    write,
)


def sequence(root, rows, frames=("000001.jpg",)):
    for frame in frames:
        picture(root / "img1" / frame)
    write(root / "gt" / "gt.txt", "\n".join(rows))
    return root


@pytest.mark.parametrize(
    ("ending", "counts"),
    [
        ("", (1, 0)),
        (",1,1,0.5", (1, 0)),
        (",1,-1,-1", (1, 0)),
        (",1,7,0.2,0", (1, 0)),  # world coordinates, not class and visibility
        (",0,1,1", (0, 1)),
        (",0,-1,-1,-1", (0, 1)),
        (",1,7,1", (0, 1)),
        (",1,1,0.49", (0, 1)),
        (",1,3,1", (0, 0)),
        (",0,3,1", (0, 0)),
        (",0,9,1", (0, 0)),
    ],
)
def test_person_ignore_region_or_background(tmp_path, ending, counts):
    rows = ["1,1,11,21,30,70" + ending, "1,2,100,1,30,70"]
    dataset = load_dataset(sequence(tmp_path, rows))
    assert (people(dataset)[0].count(BOX), ignored(dataset)[0].count(BOX)) == counts


def test_hidden_people_keep_their_tracks_and_distractors_have_none(tmp_path):
    rows = [
        "1,4,11,21,30,70,1,1,1",
        "1,5,11,21,30,70,1,1,0.1",
        "1,6,301,21,30,70,1,1,1",
        "1,7,11,21,30,70,0,7,1",
        "1,8,11,21,30,70,0,1,1",
    ]
    first, empty = load_dataset(sequence(tmp_path, rows, ["1.jpg", "2.jpg"])).samples
    assert (first.ids.tolist(), first.ignored_ids.tolist()) == ([4], [5, 6, 0, 0])
    assert empty.ids.tolist() == empty.ignored_ids.tolist() == []


def test_tracks_count_from_one_or_are_absent(tmp_path):
    sequence(tmp_path, ["1,0,11,21,30,70", "1,1,51,21,30,70"])
    assert load_dataset(tmp_path).samples[0].ids.tolist() == [1, 2]
    sequence(tmp_path, ["1,-1,11,21,30,70"])
    assert load_dataset(tmp_path).samples[0].ids is None


def test_the_frame_rate(tmp_path):
    assert frame_rate(sequence(tmp_path, []) / "img1") is None
    write(tmp_path / "seqinfo.ini", "[Sequence]\nframeRate = 7.5\n")
    assert frame_rate(tmp_path) == frame_rate(tmp_path / "img1") == 7.5


def test_cvat_names_its_classes_and_counts_files_from_zero(tmp_path):
    rows = ["2,1,11,21,30,70,1,2,1", "1,2,1,1,30,70,1,1,1"]
    sequence(tmp_path, rows, ["frame_000000.PNG", "frame_000001.PNG"])
    write(tmp_path / "gt" / "labels.txt", "car\nperson\n")
    dataset = load_dataset(tmp_path / "gt" / "gt.txt")
    assert people(dataset) == [[], [BOX]]
    assert [(s.sequence, s.image_id) for s in dataset.samples] == [
        (tmp_path.name, 1),
        (tmp_path.name, 2),
    ]


def test_mot17_copies_count_once(tmp_path):
    for name in "02-DPM", "02-FRCNN", "02-SDP", "04-SDP":
        as_mot(tmp_path / "train" / f"MOT17-{name}", {picture(tmp_path / "a.png"): [BOX]})
    picture(tmp_path / "test" / "MOT17-01-DPM" / "img1" / "000001.jpg")
    assert [s.sequence for s in load_dataset(tmp_path).samples] == [
        "MOT17-02-DPM",
        "MOT17-04-SDP",
    ]


@pytest.mark.parametrize(
    "row", ["1;1;11,5;21;30;70", '"1","1","11.5","21","30","70"', "1 1 11.5 21 30 70"]
)
def test_rows_saved_by_a_spreadsheet(tmp_path, row):
    assert people(load_dataset(sequence(tmp_path, [row]))) == [[[10.5, 20, 40.5, 90]]]


@pytest.mark.parametrize("row", ['1,1,"1,101",21,30,70', "1;1;1.101;21;30;70"])
def test_grouped_thousands_are_not_misread(tmp_path, row):
    refused(sequence(tmp_path, [row]), "gt.txt:1: .*'1.101'")


def test_an_empty_file_is_not_a_video_of_nobody(tmp_path):
    refused(sequence(tmp_path, []), "gt.txt: has no rows")


def test_malformed_lines_are_named(tmp_path):
    sequence(tmp_path, ["1,1,11,21,30,70", "", "1,1,11,x,30,70", "1,1"])
    refused(tmp_path, r"gt.txt:3: expected a number, found 'x' \(and 1 more")


def test_other_sequences_beside_mot17s_are_kept(tmp_path):
    for name in "MOT17-02-DPM", "MOT17-02-SDP", "MOT20-01":
        sequence(tmp_path / name, ["1,1,11,21,30,70,1,1,1", "1,2,11,21,30,70,0,6,1"])
    found = [(s.sequence, len(s.ignored)) for s in load_dataset(tmp_path).samples]
    assert found == [("MOT17-02-DPM", 0), ("MOT20-01", 1)]


def test_a_tenth_column_after_classes(tmp_path):
    sequence(tmp_path, ["1,1,11,21,30,70,1,1,1,0", "1,2,51,21,30,70,1,2,1,0"])
    refused(tmp_path, "could be class and visibility, or a place in the world")
    write(tmp_path / "gt" / "labels.txt", "person\nvan")
    assert people(load_dataset(tmp_path)) == [[BOX]]
