import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from detector import Detector, DetectorError, evaluate, load_dataset, train
from detector.core.boxes import around, as_boxes, centres, heights, widths
from detector.datasets.dataset import Sample
from detector.datasets.split import split
from detector.model.card import Subject
from detector.training.adapting import share_to_take, vet
from detector.training.album import Skipped
from detector.training.finishing import finish
from detector.training.validation import HeldOut, validate
from detector.training.verdicts import Reason
from tests.training.negatives import as_negatives
from tests.training.streets import CONFIG


def adapted_on_campus(campus):
    """`default` after the first frames, and its evaluations before and after on the last."""
    start = Detector.load()
    adapted = train(replace(campus, samples=campus.samples[:45]), init=start)
    later = replace(campus, samples=campus.samples[50:])
    return adapted, evaluate(start, later), evaluate(adapted, later)


def test_adapting_to_familiar_footage_fits_its_boxes_and_forgets_little(public_data):
    adapted, before, after = adapted_on_campus(load_dataset(public_data / "MOT/TUD-Campus"))
    assert after.coco_average_precision > before.coco_average_precision + 0.03
    # One person more or less moves this by 0.01.
    assert after.log_average_miss_rate < before.log_average_miss_rate + 0.02
    _, inria = split(load_dataset(public_data / "INRIAPerson/Train"), 0.1, seed=0)
    kept, known = (validate(m, inria).log_average_miss_rate for m in (adapted, Detector.load()))
    assert kept - known <= 0.03


def test_adapting_to_unfamiliar_footage_finds_most_who_were_missed(public_data, tmp_path):
    _, before, after = adapted_on_campus(
        as_negatives(load_dataset(public_data / "MOT/TUD-Campus"), tmp_path)
    )
    assert before.log_average_miss_rate > 0.7
    assert after.log_average_miss_rate < 0.4


def test_adapting_helps_and_stays_near_the_start(seen, unseen, caplog):
    caplog.set_level(logging.INFO)
    start = Detector.load("fast")
    adapted = train(seen, init=start)
    assert evaluate(adapted, unseen).average_precision >= evaluate(start, unseen).average_precision
    assert adapted.card.trained_on.adapted_from == "fast"
    for before, after in zip(start.stages, adapted.stages, strict=True):
        assert 0.8 < np.corrcoef(before.weights[0], after.weights[0])[0, 1] < 1
    assert np.linalg.matrix_rank(adapted.stages[0].template.reshape(25, -1), 1e-5) == 9
    assert "Before adapting: finds" in caplog.text and "After adapting: finds" in caplog.text
    with pytest.raises(DetectorError, match="cannot change its windows"):
        train(seen, CONFIG, init=start)


def test_adapting_draws_boxes_as_the_labels_do_and_only_at_the_last_stage(seen, unseen):
    def widened(sample):
        boxes = sample.people
        return replace(sample, people=around(centres(boxes), 0.5 * heights(boxes), heights(boxes)))

    def aspect(model):
        boxes = np.vstack([model.detect(sample.path).xyxy for sample in unseen.samples])
        return np.median(widths(boxes) / heights(boxes))

    start = Detector.load("fast")
    adapted = train(replace(seen, samples=tuple(map(widened, seen.samples))), init=start)
    assert abs(aspect(adapted) - 0.5) < abs(aspect(start) - 0.5) / 2
    for before, after in zip(start.stages[:-1], adapted.stages[:-1], strict=True):
        np.testing.assert_array_equal(before.weights[1:], after.weights[1:])


def test_the_share_taken_rests_on_the_frames_with_people(model, seen):
    blind = replace(
        model, stages=tuple(s.refitted(0 * s.weights, -9 * np.eye(5)[0]) for s in model.stages)
    )
    empty = replace(seen.samples[0], people=as_boxes())
    images = HeldOut([empty, *seen.samples[:4], *[empty] * 1000], Skipped(1005))
    assert share_to_take(blind, images) == 1
    assert share_to_take(model, images) < 0.3


@pytest.mark.parametrize("helps", [True, False])
def test_adapting_says_when_it_did_not_help(model, seen, caplog, helps):
    blind = replace(model, stages=tuple(s.refitted(0 * s.weights, s.biases) for s in model.stages))
    before, after = (blind, model) if helps else (model, blind)
    images = HeldOut(seen.samples[:4], Skipped(4))
    finish(after, "data", images, images, before)
    assert ("did not help" in caplog.text) != helps


def test_adapting_ignores_the_person_behind():
    front, behind, beside = [0, 0, 80, 200], [20, 10, 90, 180], [70, 0, 150, 190]
    verdicts = vet([Sample(Path(), as_boxes([behind, front, beside]))], Subject())
    assert verdicts["reason"].tolist() == [Reason.HIDDEN, Reason.FITS, Reason.FITS]
