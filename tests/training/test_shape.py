from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector import Config, Detector, DetectorError, evaluate, load_dataset, train
from detector.core.boxes import as_boxes
from detector.datasets.dataset import Dataset, Sample
from detector.training.shape import card_for
from tests.training.carts import write_carts


def labelled(*aspects):
    return Dataset("data", (Sample(Path(), as_boxes([[0, 0, 100 * a, 100] for a in aspects])),))


def test_a_wide_object_gets_wide_boxes(tmp_path):
    seen, unseen = (
        load_dataset(write_carts(tmp_path / name, seeds), person_names="cart")
        for name, seeds in {"seen": range(20), "unseen": range(50, 58)}.items()
    )
    train(seen, "fast").save(tmp_path / "carts.npz")
    model = Detector.load(tmp_path / "carts.npz")
    assert (model.card.subject.name, model.card.subject.smallest) == ("cart", 18)
    assert model.aspect == pytest.approx(2, abs=0.1)
    assert evaluate(model, unseen).coco_average_precision_50 > 0.9
    with pytest.raises(DetectorError, match="train a new model"):
        train(seen, init="fast")


def test_people_in_every_pose_are_still_people():
    card = card_for(Config(), labelled(0.35, 0.45, 0.6, 0.8, 1.3))
    assert (card.config, card.subject.aspect) == (Config(), 0.41)


@given(st.floats(0.1, 0.19) | st.floats(0.56, 8), st.sampled_from(["default", "fast", "classic"]))
def test_a_preset_is_redrawn_around_any_shape(aspect, preset):
    before = Config.load(preset).stages[0]
    after = card_for(Config.load(preset), labelled(aspect)).config.stages[0]
    assert after.window[0] >= 0.97 * aspect * after.person and after.window[1] >= after.person
    growth = aspect * after.person**2 / (0.41 * before.person**2)
    assert growth > 0.7 and (growth < 1.3 or after.person == 16)


def test_a_presets_heights_shrink_together():
    search = card_for(Config.load("fast"), labelled(1.64)).config.search
    assert (search.min_height, search.denser_from) == (28, 56)


def test_windows_and_heights_chosen_for_the_shape_are_kept():
    config = Config().updated(
        stages=[{"window": (96, 48), "person": 32}], search={"min_height": 70}
    )
    kept = card_for(config, labelled(2)).config
    assert (kept.stages, kept.search.min_height) == (config.stages, 70)


def test_what_cannot_be_learnt_is_refused():
    with pytest.raises(DetectorError, match="30 times as wide"):
        card_for(Config(), labelled(30))
    with pytest.raises(DetectorError, match="min_height must be 40 or more"):
        card_for(Config().updated(search={"min_height": 30}), labelled(0.4))
