import logging
from dataclasses import replace

import numpy as np
import pytest

from detector import Config, Detector, DetectorError, evaluate, load_dataset, train
from detector.cli import main
from detector.demo import render_clip, write_mot
from detector.training import loop

SMALL = {"window": (32, 64), "person": 48, "features": {"cell": 4, "bins": 6, "colour": True}}
CONFIG = Config().updated(stages=[SMALL | {"rank": 6}, SMALL], training={"rounds": 2})


def streets(folder, seeds):
    clips = (render_clip(5, seed=seed, size=(400, 300), step=20) for seed in seeds)
    return [write_mot(clip, folder / f"street-{k}") for k, clip in enumerate(clips)]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return streets(tmp_path_factory.mktemp("seen"), range(4))


@pytest.fixture(scope="module")
def seen(folders):
    return load_dataset(*folders)


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    return load_dataset(*streets(tmp_path_factory.mktemp("unseen"), [20, 21]))


@pytest.fixture(scope="module")
def model(seen):
    return train(seen, CONFIG, workers=1)


def assert_same(first, second):
    assert first.card == second.card
    for ours, theirs in zip(first.stages, second.stages, strict=True):
        np.testing.assert_array_equal(ours.weights, theirs.weights)
        np.testing.assert_array_equal(ours.biases, theirs.biases)


def test_the_model_finds_people_in_streets_it_has_not_seen(model, unseen):
    result = evaluate(model, unseen)
    assert result.average_precision > 0.9
    assert min(result.precision, result.recall) > 0.8
    assert model.probability(model.threshold) == 0.5
    assert np.linalg.matrix_rank(model.stages[0].template.reshape(30, -1), 1e-5) == 6


def test_the_number_of_workers_changes_nothing(model, seen):
    assert_same(model, train(seen, CONFIG, workers=3))


def test_an_interrupted_run_resumes_to_the_same_model(model, seen, tmp_path, monkeypatch):
    train_stage, checkpoint = loop._Run.train_stage, tmp_path / "checkpoint"

    def only_stage(number):
        def guarded(run, earlier):
            if len(earlier) != number:
                raise KeyboardInterrupt
            return train_stage(run, earlier)

        monkeypatch.setattr(loop._Run, "train_stage", guarded)

    only_stage(0)
    with pytest.raises(KeyboardInterrupt):
        train(seen, CONFIG, checkpoint=checkpoint)
    only_stage(1)
    with pytest.raises(DetectorError, match="other data or settings"):
        train(seen, CONFIG.updated(training={"seed": 1}), checkpoint=checkpoint, resume=True)
    assert_same(model, train(seen, CONFIG, checkpoint=checkpoint, resume=True))


@pytest.mark.parametrize("training", [{"classifier": "perceptron"}, {"C": "auto"}])
def test_other_classifier_settings_also_learn(seen, unseen, training):
    model = train(seen, CONFIG.updated(stages=[SMALL], training=training))
    assert evaluate(model, unseen).average_precision > 0.75


def test_adapting_helps_and_stays_near_the_start(seen, unseen):
    start = Detector.load("fast")
    adapted = train(seen, init=start)
    assert evaluate(adapted, unseen).average_precision >= evaluate(start, unseen).average_precision
    assert adapted.card.trained_on.adapted_from == "fast"
    for before, after in zip(start.stages, adapted.stages, strict=True):
        assert 0.8 < np.corrcoef(before.weights[0], after.weights[0])[0, 1] < 1
    with pytest.raises(DetectorError, match="cannot change its windows"):
        train(seen, CONFIG, init=start)


def test_labels_that_miss_their_people_bring_a_warning(seen, caplog):
    random = np.random.default_rng(0)

    def scattered():
        corners = random.uniform(0, 200, (6, 2))
        return np.hstack([corners, corners + np.array([35, 90])])

    samples = tuple(replace(sample, people=scattered()) for sample in seen.samples)
    train(replace(seen, samples=samples), CONFIG.updated(stages=[SMALL], training={"C": 1e-4}))
    assert "of the people it was trained on" in caplog.text


def test_tiny_people_are_counted_and_left_out(seen, caplog):
    samples = [replace(s, people=np.vstack([s.people, [5, 5, 10, 20]])) for s in seen.samples[:3]]
    config = CONFIG.updated(stages=[SMALL], training={"validation": 0})
    train(replace(seen, samples=tuple(samples)), config)
    assert "3 people under 40 px tall are left out" in caplog.text
    with pytest.raises(DetectorError, match="has no people"):
        train(replace(seen, samples=tuple(replace(s, people=s.people[-1:]) for s in samples)))


def test_the_commands_train_and_describe(folders, tmp_path, capsys, caplog):
    caplog.set_level(logging.INFO)
    output, settings = tmp_path / "people.npz", tmp_path / "settings.toml"
    settings.write_text("[[stages]]\nwindow = [32, 64]\nperson = 48\nfeatures.cell = 4")
    main(["train", *map(str, folders[:2]), "-o", str(output), "--config", str(settings)])
    for part in ("new negatives", "support vectors", "objective", "gap", "validation miss rate"):
        assert part in caplog.text
    assert sorted(tmp_path.iterdir()) == [output, settings]

    main(["info", str(output)])
    assert "32x64" in capsys.readouterr().out
    main(["info", str(folders[0])])
    assert "MOT" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["gt/gt.txt", "img1/000001.jpg", "seqinfo.ini"])
def test_the_model_is_never_written_over_the_data(folders, name):
    before = (folders[0] / name).read_bytes()
    with pytest.raises(SystemExit):
        main(["train", str(folders[0]), "-o", str(folders[0] / name)])
    assert (folders[0] / name).read_bytes() == before
