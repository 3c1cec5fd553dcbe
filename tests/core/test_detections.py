import numpy as np
import pytest

from detector import Detections, DetectorError

BOXES = np.array([[1.2, 0.4, 3.4, 2.6], [-2.0, 2.0, 2.0, 9.0]])
SCORES = np.array([1.5, -0.25])
PLAIN = Detections(BOXES, SCORES)
TRACKED = Detections(
    BOXES, SCORES, np.array([0.99, 0.2]), np.array([7, 3]), np.array([False, True])
)


def test_crops_are_copies_of_what_is_in_view():
    image = np.arange(20).reshape(4, 5)
    crops = PLAIN.crops(image)
    assert [crop.tolist() for crop in crops] == [[[1, 2], [6, 7], [11, 12]], [[10, 11], [15, 16]]]
    assert not any(np.shares_memory(crop, image) for crop in crops)
    with pytest.raises(DetectorError, match="read_image"):
        PLAIN.crops("photo.jpg")


def test_pandas_takes_the_table():
    pandas = pytest.importorskip("pandas")
    assert pandas.DataFrame(TRACKED.to_table()).to_dict("records")[1] == {
        **{"x0": -2, "y0": 2, "x1": 2, "y1": 9},
        **{"score": -0.25, "probability": 0.2, "id": 3, "hidden": True},
    }
    assert list(pandas.DataFrame(PLAIN[:0].to_table())) == ["x0", "y0", "x1", "y1", "score"]


def test_supervision_filters_and_draws_them():
    supervision = pytest.importorskip("supervision")
    theirs = TRACKED.to_supervision()
    sure = theirs[theirs.confidence > 0.5]
    assert (sure.tracker_id.tolist(), sure["score"].tolist()) == ([7], [1.5])
    assert sure.xyxy.tolist() == BOXES[:1].tolist()
    assert supervision.BoxAnnotator().annotate(np.zeros((9, 9, 3), np.uint8), theirs).any()
    assert len(PLAIN[:0].to_supervision()) == 0


def test_a_notebook_shows_a_short_table():
    cells = "".join(f"<td>{cell}</td>" for cell in (1, 0, 3, 3, "1.50", "99%", 7, False))
    assert cells in TRACKED._repr_html_()
    many = PLAIN[[0] * 1000]._repr_html_()
    assert many.count("<tr>") == 21 and "1,000 found" in many
