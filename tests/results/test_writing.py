import csv
import json
from contextlib import closing

import motmetrics
import numpy as np
import pytest
from pycocotools.coco import COCO

from detector.core.boxes import as_boxes
from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.results import Result, open_results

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
