import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from detector import Detections, DetectorError, load_dataset
from detector.cli import main
from detector.datasets import Dataset, Sample
from detector.evaluation import Subset, score


def box(left, height):
    return [left, 0, left + 0.41 * height, height]


PEOPLE = np.array([box(0, 100), box(100, 50), box(200, 45), box(300, 100)])
DATA = Dataset("data", (Sample(Path("a.jpg"), PEOPLE, visibility=np.array([1, 0.65, 1, 0.6])),))


def test_the_reasonable_protocol_worked_by_hand():
    # A hit, one on the short person, one on the hidden one, and two strays: 39 px is too short.
    boxes = np.array([*PEOPLE[[0, 2, 3]], box(500, 40), box(600, 39)])
    found = [Detections(boxes, np.arange(5.0))]
    everyone, some = score(found, DATA), score(found, DATA, subset=Subset(50, 0.65))
    assert (everyone.people, everyone.recall, everyone.precision) == (4, 3 / 4, 3 / 5)
    assert (some.people, some.recall, some.precision) == (2, 1 / 2, 1 / 2)
    with pytest.raises(DetectorError, match="no labelled people from 101 px"):
        score(found, DATA, subset=Subset(101))


@pytest.mark.parametrize("limits", [(-1, 1), (np.nan, 1), (0, 65), (0, 0.2)])
def test_impossible_limits_are_refused(limits):
    with pytest.raises(DetectorError, match="must be"):
        Subset(*limits)


COCO = {
    "images": [{"id": 1, "file_name": "1.png"}],
    "categories": [{"id": 1, "name": "person"}],
    "annotations": [
        {"image_id": 1, "category_id": 1, "bbox": [left, 0, 20, 50], "vis_ratio": share}
        for left, share in ((0, 0.6), (30, -1), (84, 1))
    ],
}
CROWD = [
    {"tag": "person", "fbox": [left, 0, 20, 50], "vbox": [left, 0, 20, height]}
    for left, height in ((0, 30), (30, 50), (84, 50))
]
LABELS = {
    "gt/gt.txt": "1,1,1,1,20,50,1,1,0.6\n1,2,31,1,20,50,1,1,-1\n1,3,85,1,20,50,1,1,1\n",
    "labels.json": json.dumps(COCO),
    "labels.odgt": json.dumps({"ID": "1", "gtboxes": CROWD}),
    "labels.csv": "image,x0,y0,x1,y1,visibility\n"
    "1.png,0,0,20,50,0.6\n1.png,30,0,50,50,\n1.png,84,0,104,50,1\n",
}


def labelled(root, name):
    picture = root / ("img1/1.png" if name == "gt/gt.txt" else "1.png")
    for path in root / name, picture:
        path.parent.mkdir(exist_ok=True)
    Image.new("L", (100, 60)).save(picture)
    (root / name).write_text(LABELS[name])
    return root / name


@pytest.mark.parametrize("name", LABELS)
def test_visibility_comes_from_the_labels_and_the_border(tmp_path, name):
    [sample] = load_dataset(labelled(tmp_path, name)).samples
    np.testing.assert_allclose(sample.visibility, [0.6, 1, 0.8])


def test_the_command_says_who_counted_and_leaves_tracks_alone(tmp_path, capsys):
    truth = str(labelled(tmp_path, "gt/gt.txt"))
    command = ["evaluate", truth, "--detections", truth, "--min-label-height=50"]
    main([*command, "--min-visibility=0.65"])
    assert "People: 2, from 50 px tall and 65% visible." in capsys.readouterr().out
    main([*command, "--min-visibility=0.9", "--json"])
    figures = json.loads(capsys.readouterr().out)
    assert (figures["people"], figures["precision"], figures["people_labelled"]) == (1, 1, 3)
    assert figures["subset"] == {"min_height": 50, "min_visibility": 0.9}
