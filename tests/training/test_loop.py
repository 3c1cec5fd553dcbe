import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from detector import DetectorError, evaluate, train
from detector.core.boxes import centres, heights, with_aspect
from detector.features import Picture
from detector.media.images import read_image
from detector.search.cascade import distinct, search
from detector.training import loop, photo
from detector.training.album import Album, Skipped
from detector.training.labels import Vetted, is_negative
from detector.training.mining import hard_negatives
from tests.training.streets import CONFIG, ONE_STAGE, assert_same


def test_the_model_finds_people_in_streets_it_has_not_seen(model, unseen):
    result = evaluate(model, unseen)
    assert result.average_precision > 0.9
    assert min(result.precision, result.recall) > 0.8
    assert model.probability(model.threshold) == 0.5
    assert np.linalg.matrix_rank(model.stages[0].template.reshape(31, -1), 1e-5) == 6


def test_mining_pushes_the_background_out_of_the_margin(model, seen):
    def mistakes(stage):
        count = 0
        for sample in seen.samples:
            picture = Picture(read_image(sample.path))
            found = search(picture, [stage], CONFIG.search, (56, math.inf), [-0.5])
            count += is_negative(found.windows, Vetted(**vars(sample)), 0.41).sum()
        return count

    unmined = train(seen, CONFIG.updated(stages=CONFIG.stages[:1], training={"rounds": 0}))
    assert mistakes(model.stages[0]) < mistakes(unmined.stages[0]) / 5


@pytest.mark.parametrize("shift", [(0.07, 0), (-0.07, 0), (0, 0.07), (0, -0.07)])
def test_each_stage_moves_a_displaced_box_back(model, unseen, shift):
    for stage in model.stages:
        errors = []
        for sample in unseen.samples:
            people = with_aspect(sample.people)
            height = heights(people)[:, None]
            moved = stage.look(
                Picture(read_image(sample.path)), people + height * (shift * 2)
            ).boxes
            errors += list((centres(moved) - centres(people)) / height @ np.sign(shift))
        assert abs(np.median(errors)) < 0.035


def test_a_score_is_the_mean_of_the_margins(model, unseen):
    margins = [-0.5, 0.25, 1.75]
    first, second = model.stages
    stages = [
        stage.refitted(0 * stage.weights, [margin, 0, 0, 0, 0])
        for stage, margin in zip([first, second, second], margins, strict=True)
    ]
    picture = Picture(read_image(unseen.samples[0].path))
    assert set(search(picture, stages, CONFIG.search, (100, 120)).scores) == {0.5}


def test_remembered_proposals_are_those_of_a_whole_search(model, seen, monkeypatch):
    scans, scan = [], photo.Photo.scan
    monkeypatch.setattr(photo.Photo, "scan", lambda *given: scans.append(1) or scan(*given))
    monkeypatch.setattr(photo.Photo, "_luck", lambda _: (1, 0.5, 1, 1))
    album = Album([Vetted(**vars(seen.samples[0]))], model.card, Skipped(len(seen)), 1)
    stages, picture = (*model.stages, model.stages[1]), Picture(read_image(seen.samples[0].path))
    whole = CONFIG.updated(search={"cut_off": 0, "lead": None}).search
    for count in (1, 1, 3):
        [(_, boxes)] = album.visit(photo.Photo.proposals, [0], stages[:count], "")
        found = search(picture, stages[:count], whole, (56, math.inf), [-1.7, -1.65, -1.65])
        np.testing.assert_allclose(boxes, distinct(found, whole, 0.41).boxes)
    assert len(scans) == 1


def test_the_number_of_workers_changes_nothing(model, seen):
    assert_same(model, train(seen, CONFIG, threads=3))


def test_an_interrupted_run_goes_on_from_its_last_round(seen, tmp_path, monkeypatch):
    # So small a pool overflows, and mining stops part of the way through the images.
    config = CONFIG.updated(training={"max_negatives": 200, "C": "auto"})
    fit, fits, checkpoint = loop.fit, [], tmp_path / "checkpoint"

    def run(allowed, config=config):
        def counted(*given):
            if len(fits) == allowed:
                raise KeyboardInterrupt
            fits.append(1)
            return fit(*given)

        fits.clear()
        monkeypatch.setattr(loop, "fit", counted)
        return train(seen, config, checkpoint=checkpoint, resume=True)

    whole, rounds = run(99), len(fits)
    checkpoint.unlink()
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            run(2)
    with pytest.raises(DetectorError, match="other data or settings"):
        run(99, config.updated(training={"seed": 1}))
    assert_same(whole, run(rounds - 4))
    checkpoint.write_text("notes")
    with pytest.raises(DetectorError, match="not a checkpoint"):
        run(99)


def test_the_perceptron_also_learns(seen, unseen):
    model = train(seen, ONE_STAGE.updated(training={"classifier": "perceptron"}))
    assert evaluate(model, unseen).average_precision > 0.75


def test_the_images_read_are_bounded_whatever_the_dataset(seen, monkeypatch):
    read, config = set(), ONE_STAGE.updated(training={"max_images": 12, "validation": 0})
    monkeypatch.setattr(photo, "read_pixels", lambda s: read.add(id(s)) or read_image(s.path))
    empty = [replace(s, people=s.people[:0], ignored=s.people) for s in seen.samples * 50]
    model = train(replace(seen, samples=(*empty, *seen.samples[:5])), config)
    assert len(read) == 12
    assert model.card.trained_on.people == sum(len(s.people) for s in seen.samples[:5])


def test_an_unreadable_image_is_reported_once_and_skipped(seen, tmp_path, caplog):
    def cut_short(sample, name):
        (tmp_path / name).write_bytes(sample.path.read_bytes()[:700])
        return replace(sample, path=tmp_path / name)

    samples = [cut_short(seen.samples[0], "bad.jpg"), *seen.samples[1:]]
    model = train(replace(seen, samples=tuple(samples)), ONE_STAGE)
    assert caplog.text.count("bad.jpg") == 1
    assert evaluate(model, seen).average_precision > 0.8
    samples = [cut_short(sample, f"{k}.jpg") for k, sample in enumerate(seen.samples)]
    with pytest.raises(DetectorError, match=r"\d\.jpg: .*too many images are unreadable"):
        train(replace(seen, samples=tuple(samples)), ONE_STAGE)


def test_a_templates_edges_are_symmetric(model):
    edges = model.stages[1].template[:18]
    mirrored_bins = [*(-np.arange(6) % 6), *(6 + (6 - np.arange(12)) % 12)]
    np.testing.assert_allclose(edges[mirrored_bins, :, ::-1], edges, atol=0.02 * abs(edges).max())


def test_mining_goes_on_while_support_vectors_crowd_the_pool(seen, caplog):
    caplog.set_level("INFO")
    training = {"max_negatives": 40, "C": 1e-4, "rounds": 4, "vet": False}
    train(seen, ONE_STAGE.updated(training=training))
    assert "Stage 1, round 4" in caplog.text


def test_a_model_that_saw_only_grey_is_not_upset_by_colour(seen, unseen):
    [stage] = train(seen, ONE_STAGE.updated(training={"grey": 1, "vet": False})).stages
    for sample in unseen.samples:
        rgb = read_image(sample.path)
        grey = np.rint(rgb @ (0.25, 0.5, 0.25)).astype(np.uint8)
        coloured, plain = (stage.look(Picture(each), sample.people) for each in (rgb, grey))
        np.testing.assert_allclose(coloured.scores, plain.scores, atol=0.2)


def test_the_pool_holds_a_mistake_itself_where_its_template_cannot_be_symmetric(model, seen):
    album = Album([Vetted(**vars(seen.samples[0]))], model.card, Skipped(len(seen)), 1)
    scan = model.stages[0].refitted(model.stages[0].weights, model.stages[0].biases + 1)
    [(_, found)] = album.visit(partial(hard_negatives, scan, 9), [0], (), "")
    assert len(found.hardness) > 9
    scores = found.features @ scan.weights[0] + scan.biases[0]
    np.testing.assert_allclose(scores, found.hardness, atol=0.01)


def test_no_level_is_mined_at_the_same_height_in_two_images(model, seen):
    card = model.card.model_copy(update={"config": CONFIG.updated(search={"denser_from": 112})})
    album = Album([Vetted(**vars(seen.samples[0]))] * 2, card, Skipped(len(seen)), 1)
    scans = album.visit(lambda photo: photo.scan(model.stages[0], -9), [0, 1], (), "")
    one, other = (set(heights(found.windows).round(3)) for _, found in scans)
    assert len(one) > 6 and not one & other
