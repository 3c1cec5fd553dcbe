import json

import numpy as np
import pytest

from detector import Detector, DetectorError, count, track
from detector.cli import main
from detector.demo import render_clip, write_mot

MODEL = Detector.load()


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    clip = render_clip(12, size=(320, 240), people=3, step=3)
    return write_mot(clip, tmp_path_factory.mktemp("data") / "street") / "img1"


@pytest.mark.parametrize("probability", [0.01, 0.5, 0.9, 0.9999])
def test_a_probability_becomes_the_margin_that_has_it(probability):
    margin = MODEL.threshold_for(probability=probability)
    assert MODEL.probability(margin) == pytest.approx(probability)


def test_detect_keeps_those_who_are_likely_enough(frames, capsys):
    picture = min(frames.iterdir())
    everyone = MODEL.detect(picture, probability=0).probabilities
    middle = everyone[:2].mean()
    np.testing.assert_array_equal(
        MODEL.detect(picture, probability=middle).probabilities, everyone[:1]
    )
    main(["detect", str(picture), "--json", "--probability", str(middle)])
    assert len(json.loads(capsys.readouterr().out)["detections"]) == 1


def test_tracking_and_counting_take_it_too(frames, capsys):
    for probability, anyone in (0.5, True), (1 - 1e-9, False):
        options = {"probability": probability, "fps": 8}
        assert any(len(result.detections) for result in track(frames, **options)) == anyone
        assert bool(count(frames, **options).people) == anyone
        main(["count", str(frames), "--json", "--fps=8", f"--probability={probability}"])
        assert bool(json.loads(capsys.readouterr().out)["people"]) == anyone


@pytest.mark.parametrize(
    ("threshold", "probability", "message"),
    [(None, 90, "0.9 for 90%"), (None, 1, "below 1"), (None, np.nan, "not nan"), (0, 0.5, "both")],
)
def test_what_cannot_be_meant_is_refused(threshold, probability, message):
    with pytest.raises(DetectorError, match=message):
        MODEL.threshold_for(threshold, probability)


@pytest.mark.parametrize(("threshold", "warnings"), [("1.5", 0), ("90.5", 1)])
def test_a_percentage_as_threshold_is_pointed_out_once(frames, capsys, threshold, warnings):
    main(["detect", str(frames), "--threshold", threshold])
    assert capsys.readouterr().err.count("--probability 0.9") == warnings
