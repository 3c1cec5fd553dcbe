import numpy as np
import pytest
from scipy.ndimage import center_of_mass

from detector import Detector, read_image, write_image
from detector.cli import main
from detector.core.boxes import centres
from detector.demo import render_clip
from detector.features import Picture
from detector.model.explaining import Evidence
from detector.report.evidence import heat
from detector.report.weights import edge_weights

IMAGE = render_clip(1, people=3, seed=2)[0].image
each_model = pytest.mark.parametrize("name", ["default", "fast", "classic"])


@each_model
@pytest.mark.parametrize("image", [IMAGE, IMAGE[:330, 100:] // 6], ids=["plain", "dark and cut"])
def test_the_evidence_adds_up_to_each_score(name, image):
    model = Detector.load(name)
    explained, found = model.explain(image, threshold=-9), model.detect(image, threshold=-9)
    assert len(found) and np.array_equal(explained.detections.xyxy, found.xyxy)
    sums = [sum(each.cells.sum() + each.bias for each in stages) for stages in explained.evidence]
    np.testing.assert_allclose(sums, found.scores, atol=1e-4)
    (x, y), (x0, y0, x1, y1) = centres(found.xyxy)[0], explained.evidence[0][-1].region
    assert x0 < x < x1 and y0 < y < y1


def test_heat_puts_each_cell_in_its_place():
    stage = Evidence(np.array([20, 10, 60, 30]), np.array([[2.0, -1]]), 0)
    values = heat([stage], np.array([10, 10, 70, 50]), (120, 80))
    assert values.sum() == pytest.approx(1)
    assert values[20, 30] > 0 > values[20, 90] and not values[40:].any()


@pytest.mark.parametrize(("name", "index", "cell"), [("default", 6, 1.5), ("classic", 0, 2.5)])
def test_weights_are_drawn_where_and_how_the_edges_lie(name, index, cell):
    """With the features of one slanted stripe as its weights, a stage must show that stripe."""
    stage = Detector.load(name).stages[index]
    y, x = np.indices((128, 64))
    stripe = np.exp(-((x + y - 48) ** 2) / 12 - (x - y) ** 2 / 200)
    features = stage.window.describe(
        Picture(np.uint8(200 * stripe)), np.array([[12, 16, 52, 112.0]])
    )
    weights, angles = edge_weights(stage.refitted(features.repeat(5, axis=0), stage.biases))
    assert np.degrees(angles[weights.sum(axis=(1, 2)).argmax()]) == pytest.approx(45, abs=10)
    assert center_of_mass(weights.sum(axis=0) ** 2) == pytest.approx((cell, cell), abs=0.5)


def test_a_silhouettes_weights_are_drawn_on_its_outline():
    stage = Detector.load().stages[-1]
    bar = np.uint8(200 * (abs(np.indices((128, 64))[1] - 31.5) < 8))
    features = stage.window.describe(Picture(bar), np.array([[14, 20, 50, 108.0]]))
    weights, angles = edge_weights(stage.refitted(features.repeat(5, axis=0), stage.biases))
    assert angles[weights.sum(axis=(1, 2)).argmax()] == 0
    assert not weights[:, 4:-4, [0, -1]].any() and weights[0, :, 2:6].all()


def test_the_command_draws_both_and_spares_other_pictures(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_image("photo.png", IMAGE)
    write_image("blank.png", IMAGE * 0)
    shapes = set()
    for words in ["classic"], ["--explain", "photo.png"], ["--explain", "blank.png"]:
        main(["info", *words, "-o", "out.png"])
        shapes.add(read_image("out.png").shape)
    assert len(shapes) == 3
    with pytest.raises(SystemExit):
        main(["info", "-o", "photo.png"])
    assert "--overwrite" in capsys.readouterr().err
    assert np.array_equal(read_image("photo.png"), IMAGE)
