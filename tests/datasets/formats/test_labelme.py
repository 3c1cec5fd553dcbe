"""LabelMe JSON, against hand-worked boxes. Pictures are 200x100."""

import pytest

from detector import load_dataset
from tests.datasets.writers import (
    BOX,
    ignored,
    labelme_text,
    people,
    picture,
    refused,
    write,
)


@pytest.mark.parametrize(
    ("shapes", "box"),
    [
        ([{"shape_type": "rectangle", "points": [[40, 20], [10, 90]]}], BOX),
        ([{"points": [[10, 50], [20, 20], [40, 90]]}], BOX),
        ([{"shape_type": "circle", "points": [[50, 50], [56, 58]]}], [40, 40, 60, 60]),
        (
            [
                {"group_id": 0, "points": [[10, 20], [15, 30], [12, 40]]},
                {"group_id": 0, "points": [[30, 70], [40, 90], [35, 80]]},
            ],
            BOX,
        ),
    ],
)
def test_shapes(tmp_path, shapes, box):
    picture(tmp_path / "images" / "a.jpg")
    text = labelme_text("..\\images\\a.jpg", [{"label": "person"} | each for each in shapes])
    for path in write(tmp_path / "labels" / "a.json", text), tmp_path:
        assert people(load_dataset(path)) == [[box]]


def test_a_flag_and_a_bad_point(tmp_path):
    picture(tmp_path / "a.jpg")
    shape = {"label": "person", "points": [BOX[:2], BOX[2:]], "flags": {"ignore": True}}
    write(tmp_path / "a.json", labelme_text("a.jpg", [shape]))
    assert ignored(load_dataset(tmp_path)) == [[BOX]]
    write(tmp_path / "a.json", labelme_text("a.jpg", [shape | {"points": [[1, "x"]]}]))
    refused(tmp_path, r"a.json: shapes\[0\].points")
