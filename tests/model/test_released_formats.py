"""Model files that earlier releases saved open whole and give the detections they gave then.

format_1/ was written by the release of format 1 and must never be made again. Its model learnt
from rendered streets, and uses every kind of feature and every stage setting.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from detector import Detector
from detector.media.images import read_image

FORMAT_1 = Path(__file__).parent / "format_1"
VIEWS = {
    "plain": lambda image: image,
    "grey": lambda image: image[..., 1],
    "dark": lambda image: image // 6,
}


@pytest.fixture(params=["as released", "saved again"])
def model(request, tmp_path):
    model = Detector.load(FORMAT_1 / "model.npz")
    if request.param == "as released":
        return model
    model.save(tmp_path / "copy.npz")
    return Detector.load(tmp_path / "copy.npz")


@pytest.mark.parametrize("view", VIEWS)
def test_format_1_gives_its_detections(model, view):
    expected = np.array(json.loads((FORMAT_1 / "detections.json").read_text())[view])
    found = model.detect(VIEWS[view](read_image(FORMAT_1 / "street.png")), threshold=-0.9)
    # The last digits differ between CPUs.
    np.testing.assert_allclose(found.xyxy, expected[:, :4], atol=0.3)
    np.testing.assert_allclose(found.scores, expected[:, 4], atol=0.02)
    np.testing.assert_allclose(found.probabilities, expected[:, 5], atol=0.03)


def test_format_1_keeps_its_card(model):
    assert model.card.trained_on.data == "rendered streets"
    assert dict(model.card.subject) == {"name": "person", "aspect": 0.41, "smallest": 40}
    assert model.config.training.rounds == 2
    assert not (model.config.search.even_light or model.config.search.cut_off)
    assert [stage.settings.person for stage in model.stages] == [24, 48, 40]
