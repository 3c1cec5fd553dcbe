import csv
import json
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import motmetrics
import numpy as np
import pytest
from pycocotools.coco import COCO

from detector.core.boxes import as_boxes
from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.core.files import Seal
from detector.results import Result, open_results, read_results
from detector.results.mot import frame_numbers

FOUND = Detections(as_boxes([10, 20, 30.5, 70]), np.array([1.5]), np.array([0.9]), np.array([7]))
RESULTS = [Result("é.mp4", 0, 0.0, 160, 96, FOUND[:0]), Result("é.mp4", 1, 0.04, 160, 96, FOUND)]


def save(path, results=RESULTS):
    with closing(open_results(path)) as file:
        for result in results:
            file.write(result)
    return path


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_json_lines_can_be_followed_while_they_are_written(tmp_path):
    with closing(open_results(tmp_path / "a.JSONL")) as file:
        file.write(RESULTS[1])
        assert json.loads(file.path.read_text()) == {
            "source": "é.mp4",
            "frame": 1,
            "time": 0.04,
            "width": 160,
            "height": 96,
            "detections": [{"box": [10, 20, 30.5, 70], "score": 1.5, "probability": 0.9, "id": 7}],
        }


def test_csv(tmp_path):
    (row,) = rows(save(tmp_path / "a.csv"))
    assert ",".join(row) == "source,frame,time,width,height,x0,y0,x1,y1,score,probability,id"
    assert ",".join(row.values()) == "é.mp4,1,0.04,160,96,10.0,20.0,30.5,70.0,1.5,0.9,7"


@pytest.mark.parametrize("name", ["=1+1.jpg", "+a.jpg", "-a.jpg", "@a.jpg", "\t=a.jpg", "\r.jpg"])
def test_a_name_is_never_a_formula(tmp_path, name):
    (row,) = rows(save(tmp_path / "a.csv", [Result(name, 0, None, 160, 96, FOUND)]))
    assert row["source"] == f"./{name}"


def test_coco_as_its_own_tools_read_it(tmp_path):
    coco = COCO(save(tmp_path / "a.json"))
    (person,) = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds("person")))
    assert (person["bbox"], person["score"], person["track_id"]) == ([10, 20, 20.5, 50], 1.5, 7)
    assert len(coco.imgs) == 2 and coco.imgs[person["image_id"]]["frame"] == 1
    assert len(coco.loadRes(coco.dataset["annotations"]).anns) == 1


def test_mot_as_motmetrics_reads_it(tmp_path):
    table = motmetrics.io.loadtxt(save(tmp_path / "a.txt"), min_confidence=-1)
    assert table.index.tolist() == [(2, 7)]
    assert table.iloc[0][["X", "Y", "Width", "Height"]].tolist() == [10, 20, 20.5, 50]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.json", "a.txt"])
def test_old_results_outlive_a_run_that_found_no_picture(tmp_path, name):
    old = save(tmp_path / name).read_bytes()
    assert save(tmp_path / name, []).read_bytes() == old
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_an_unknown_extension_lists_the_known(tmp_path):
    with pytest.raises(DetectorError, match=r"\.jsonl"):
        open_results(tmp_path / "a.xlsx")


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.json", "a.txt"])
def test_the_file_holds_every_result_before_it_is_closed(tmp_path, name):
    with closing(open_results(tmp_path / name)) as file:
        for frame in range(150):
            file.write(replace(RESULTS[1], frame=frame))
            if frame % 7 == 0:
                assert len(read_results(file.path)) == frame + 1
                assert Seal.RESULTS.is_on(file.path)
    assert len(read_results(file.path)) == 150 and b"  " not in file.path.read_bytes()


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.json", "a.txt"])
@pytest.mark.parametrize("room", [5000, 7777, 30_000])
def test_a_full_disk_leaves_whole_results(tmp_path, name, room):
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
    try:
        with (
            pytest.raises(DetectorError, match=f"{name}: cannot be written"),
            closing(open_results(tmp_path / name)) as file,
        ):
            for frame in range(10_000):
                file.write(replace(RESULTS[1], frame=frame))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert [len(rows) for rows in read_results(file.path).values()] == [1] * frame
    assert frame and [*tmp_path.iterdir()] == [file.path]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.json", "a.txt"])
def test_live_results_are_never_replaced(tmp_path, name):
    for frame in range(3):
        with closing(open_results(tmp_path / name, live=True, overwrite=frame == 2)) as file:
            file.write(replace(RESULTS[1], frame=frame, clock=1.8e9))
    files = list(tmp_path.iterdir())
    assert len(files) == (1 if name in ("a.jsonl", "a.csv") else 3)
    assert sorted(image.number for file in files for image in read_results(file)) == [1, 2, 3]
    with pytest.raises(DetectorError, match="live source"):
        open_results(tmp_path / name, overwrite=True)


def test_a_log_goes_on_after_a_torn_line_but_not_in_another_programs_file(tmp_path):
    live = replace(RESULTS[1], clock=1.8e9)
    (path := tmp_path / "a.jsonl").write_text(live.to_json() + '\n{"sour')
    with closing(open_results(path, live=True)) as file:
        file.write(live)
    line = json.loads(path.read_text().splitlines()[2])
    assert datetime.fromisoformat(line["clock"]).timestamp() == 1.8e9
    path.write_text(RESULTS[1].to_json())
    with pytest.raises(DetectorError, match="--overwrite"):
        open_results(path, live=True)


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        (["000021.jpg", "000030.jpg"], [21, 30]),
        (["cam2_0.png", "cam2_1.png"], [1, 2]),
        (["a1.jpg", "b1.jpg"], None),
        (["a.jpg", "b2.jpg"], None),
        (["20270101120000.jpg"], None),
    ],
)
def test_frames_are_numbered_as_their_names_say(tmp_path, names, numbers):
    assert frame_numbers([tmp_path / name for name in names]) == numbers


def test_later_frames_of_a_folder_that_counts_from_zero(tmp_path):
    (tmp_path / "0.jpg").touch()
    assert frame_numbers([tmp_path / "20.jpg"]) == [21]
