import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from detector import Config, DetectorError, load_dataset, train
from detector.core.boxes import as_boxes, heights, iou, with_aspect
from detector.datasets.dataset import Sample
from detector.model.card import Card, Subject
from detector.training.album import Skipped
from detector.training.verdicts import Reason, applied, by_geometry, labelled_like, verdicts_on
from detector.training.vetting import judged, vet
from tests.training.streets import ONE_STAGE, streets


@pytest.fixture(scope="module")
def tidy(tmp_path_factory):
    return load_dataset(*streets(tmp_path_factory.mktemp("tidy"), range(30, 42))).samples


def verdicts_for(samples, workers=1):
    return vet(samples, Card(config=Config()), Skipped(len(samples)), workers)


def test_slips_in_the_labels_are_found_and_the_rest_are_kept(tidy):
    samples, deleted, shifted = list(tidy), {}, {}
    for number, sample in enumerate(tidy):
        people = sample.people.copy()
        if number % 3 == 0:
            deleted[number], people = people[-1:], people[:-1]
        elif number % 6 == 1:
            shifted[number] = people[-1:].copy()
            people[-1, ::2] += heights(people)[-1] / 3
        samples[number] = replace(sample, people=people)
    verdicts = verdicts_for(samples)
    np.testing.assert_array_equal(verdicts, verdicts_for(samples, workers=3))
    vetted = applied(samples, verdicts)

    def overlap(boxes, box):
        return iou(with_aspect(boxes), with_aspect(box)).max(initial=0)

    assert np.mean([overlap(vetted[n].passed_over, box) > 0.5 for n, box in deleted.items()]) >= 0.8
    assert (
        np.mean([overlap(vetted[n].people, samples[n].people[-1:]) < 0.7 for n in shifted]) >= 0.8
    )
    untouched = verdicts[~np.isin(verdicts["image"], [*deleted, *shifted])]
    assert np.mean(untouched["reason"] == Reason.FITS) > 0.85


def opinions(image, scores, reason=Reason.FITS):
    rows = verdicts_on(image, np.tile([0.0, 0, 41, 100], (len(scores), 1)), reason)
    rows["score"] = scores
    return rows


def test_only_an_untidy_source_loses_its_hard_people_and_hard_background():
    samples = [Sample(Path(), source=name, size=(500, 600)) for name in ("tidy", "untidy") * 100]
    labels = [opinions(0, [-1, 0] + [1.5] * 28), opinions(1, [-1, 0] * 4 + [1.5] * 3)]
    strangers = [opinions(0, [2, 2, 0], Reason.UNLABELLED), opinions(1, [2] * 3 + [0] * 20, 6)]
    verdicts = judged(samples, np.concatenate(labels + strangers), 0.41)

    def scores(image, reason):
        rows = (verdicts["image"] == image) & (verdicts["reason"] == reason)
        return verdicts["score"][rows].tolist()

    assert scores(0, Reason.UNRECOGNISABLE) == [-1]
    assert scores(1, Reason.UNRECOGNISABLE) == [-1, 0] * 4
    assert [sample.untidy for sample in applied(samples, verdicts)[:2]] == [False, True]
    assert scores(0, Reason.UNLABELLED) == []
    assert scores(1, Reason.UNLABELLED) == [2] * 3 + [0] * 7


@pytest.mark.parametrize(("names", "mined"), [("ab", [True, False]), ("bb", [True, True])])
def test_a_source_full_of_unlabelled_people_is_not_mined_if_another_can_be(names, mined):
    samples = [Sample(Path(), source=name, size=(500, 500)) for name in names * 100]
    labels = [opinions(image, [1]) for image in range(198)]
    rows = np.concatenate([*labels, opinions(1, [2] * 30, Reason.UNLABELLED)])
    vetted = applied(samples, judged(samples, rows, 0.41))
    assert [sample.exhaustive for sample in vetted] == mined * 99 + [True, True]
    assert len(vetted[1].passed_over) == 30

    person = as_boxes([0, 0, 41, 100])
    held_out = [Sample(Path(), person, source=name) for name in names]
    assert [sample.exhaustive for sample in labelled_like(held_out, vetted)] == mined


@pytest.mark.parametrize(("other", "untidy"), [(3.5, [False, False]), (-0.5, [False, True])])
def test_neither_an_easy_source_nor_a_bad_one_moves_the_standard(other, untidy):
    samples = [Sample(Path(), source=name, size=(500, 600)) for name in "ab" * 100]
    rows = np.concatenate([opinions(0, np.linspace(0, 2, 100)), opinions(1, [other] * 300)])
    vetted = applied(samples, judged(samples, rows, 0.41))
    assert [sample.untidy for sample in vetted[:2]] == untidy
    assert len(vetted[0].people) == 100


def test_a_loose_label_moves_to_its_best_window_and_a_close_one_stays():
    rows = opinions(0, [1, 1])
    rows["aligned"] = [[2, 2, 43, 102], [10, 30, 51, 130]]
    aligned = judged([Sample(Path())], rows, 0.41)["aligned"]
    np.testing.assert_allclose(aligned, [[0, 0, 41, 100], [10, 30, 51, 130]])


def test_what_is_passed_over_is_neither_learnt_nor_mined():
    standing, sitting, tiny = [0, 0, 40, 100], [100, 0, 180, 100], [200, 0, 212, 30]
    samples = [Sample(Path()), Sample(Path(), as_boxes([sitting, standing, tiny]))]
    empty, sample = applied(samples, by_geometry(samples, Subject(), shapes=True))
    assert (len(empty.people), len(empty.passed_over)) == (0, 0)
    assert (sample.people.tolist(), sample.passed_over.tolist()) == ([standing], [sitting, tiny])


def test_labels_that_miss_their_people_bring_a_warning(seen, caplog):
    random = np.random.default_rng(0)

    def scattered():
        corners = random.uniform(0, 200, (6, 2))
        return np.hstack([corners, corners + np.array([35, 90])])

    samples = tuple(replace(sample, people=scattered()) for sample in seen.samples)
    train(replace(seen, samples=samples), ONE_STAGE.updated(training={"C": 1e-4}))
    assert "of the people it was trained on" in caplog.text


def test_tiny_people_are_counted_and_shown(seen, caplog, tmp_path):
    caplog.set_level(logging.INFO)
    samples = [replace(s, people=np.vstack([s.people, [5, 5, 10, 20]])) for s in seen.samples[:3]]
    config, page = ONE_STAGE.updated(training={"validation": 0}), tmp_path / "suspects.html"
    train(replace(seen, name="<b>", samples=tuple(samples)), config, suspects=page)
    assert "Passed over 3 that are under 40 px tall" in caplog.text
    assert page.read_text().count("at 5, 5, 10, 20") == 3
    assert "<b>" not in page.read_text()
    with pytest.raises(DetectorError, match="has no people"):
        train(replace(seen, samples=tuple(replace(s, people=s.people[-1:]) for s in samples)))
