"""Model files that earlier releases saved open whole and give the detections they gave then.

Each format_N/ was written by the release of that format and must never be made again. Its model
learnt from rendered streets, and uses every kind of feature and every stage setting of its time.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from detector import Detector
from detector.media.images import read_image

HERE = Path(__file__).parent
VIEWS = {
    "plain": lambda image: image,
    "grey": lambda image: image[..., 1],
    "dark": lambda image: image // 6,
    "cut": lambda image: image[:151],
}


@pytest.fixture(params=[1, 2, 3, 4])
def version(request):
    return request.param


@pytest.fixture(params=["as released", "saved again"])
def model(request, version, tmp_path):
    model = Detector.load(HERE / f"format_{version}" / "model.npz")
    if request.param == "as released":
        return model
    model.save(tmp_path / "copy.npz")
    return Detector.load(tmp_path / "copy.npz")


def test_a_model_gives_its_detections(model, version):
    street = read_image(HERE / "format_1" / "street.png")
    views = json.loads((HERE / f"format_{version}" / "detections.json").read_text())
    assert len(views) >= 3
    for view, rows in views.items():
        found, expected = model.detect(VIEWS[view](street), threshold=-0.9), np.array(rows)
        # The last digits differ between CPUs.
        np.testing.assert_allclose(found.xyxy, expected[:, :4], atol=0.3)
        np.testing.assert_allclose(found.scores, expected[:, 4], atol=0.02)
        np.testing.assert_allclose(found.probabilities, expected[:, 5], atol=0.03)


def test_a_model_keeps_its_card(model, version):
    assert model.card.trained_on.data == "rendered streets"
    assert dict(model.card.subject) == {"name": "person", "aspect": 0.41, "smallest": 40}
    assert model.config.training.rounds == 2
    silhouettes = version > 3
    edges = [version > 2] * 2 + [False] + [True] * silhouettes
    assert [stage.window.sees_edges for stage in model.stages] == edges
    assert model.config.training.stride == (0.7 if version > 2 else 0)
    search = model.config.search
    assert (search.even_light, search.cut_off) == (version > 1, 0.8 if version == 2 else 0)
    newer = search.min_part, search.lead, search.denser_from
    assert newer == ((0.5, 1.5, 112) if version > 3 else (0, None, None))
    assert [stage.settings.person for stage in model.stages] == [24, 48, 40] + [28] * silhouettes
