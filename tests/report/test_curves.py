import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from detector import Detections, DetectorError
from detector.datasets import Dataset, Sample
from detector.evaluation import score
from detector.report import plots, write_curves

BOXES = np.array([[0, 0, 41, 100], [100, 0, 141, 100], [200, 0, 241, 100.0]])
DATA = Dataset("data", (Sample(Path("a.jpg"), BOXES[[0, 2]]),))
SCORED = score([Detections(BOXES, np.array([3.0, 2, 1]))], DATA, name="=$\\oops$")
NOTHING = score([Detections(BOXES[:0], np.empty(0))], DATA, name="_nothing")


def test_the_table_has_each_point_and_the_figures_suit_a_paper(tmp_path):
    write_curves(tmp_path / "curves", [SCORED, NOTHING])
    with (tmp_path / "curves" / "curves.csv").open() as file:
        head, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert head[1:] == [
        "threshold",
        "false_positives_per_image",
        "miss_rate",
        "precision",
        "recall",
    ]
    points = [[3, 0, 0.5, 1, 0.5], [2, 1, 0.5, 0.5, 0.5], [1, 1, 0, 2 / 3, 1]]
    assert rows == [["./=$\\oops$", *point] for point in points]
    for name in "miss-rate", "precision-recall":
        content = (tmp_path / "curves" / f"{name}.pdf").read_bytes()
        assert content.startswith(b"%PDF") and b"/Type3" not in content
        with Image.open(tmp_path / "curves" / f"{name}.png") as picture:
            assert picture.width > 1000


def test_the_miss_rate_is_on_log_log_axes_that_hold_the_whole_curve():
    axes = plots.miss_rate([SCORED])
    assert (axes.get_xscale(), axes.get_yscale(), axes.get_ylim()) == ("log", "log", (0.01, 1))
    assert axes.lines[0].get_ydata().tolist() == [0.5, 0.5, 0.5, 0.01, 0.01]


def test_a_hit_past_ten_false_positives_per_image_is_not_drawn_at_ten():
    late = score([Detections(BOXES[[0, *[1] * 30, 2]], -np.arange(32.0))], DATA)
    assert set(plots.miss_rate([late]).lines[0].get_ydata()) == {0.5}


def test_only_its_own_files_are_replaced(tmp_path):
    for _ in range(2):
        write_curves(tmp_path, [SCORED])
    (tmp_path / "miss-rate.pdf").write_text("mine")
    with pytest.raises(DetectorError, match="--overwrite"):
        write_curves(tmp_path, [SCORED])
    assert (tmp_path / "miss-rate.pdf").read_text() == "mine"
