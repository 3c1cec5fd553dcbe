import json
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector import Config, Detector, DetectorError
from detector.core.boxes import heights, widths
from detector.demo import render_clip
from detector.model.card import Subject
from detector.model.detector import BUNDLED


def rewritten(folder, **changes):
    with np.load(BUNDLED / "fast.npz") as arrays:
        np.savez(folder / "changed.npz", **{**arrays, **changes})
    return folder / "changed.npz"


@pytest.mark.parametrize("name", ["default", "fast", "classic"])
def test_a_bundled_model_follows_its_preset_and_survives_saving(name, tmp_path):
    model = Detector.load(name)
    assert model.config == Config.load(name)
    model.save(tmp_path / "copy")
    copy = Detector.load(tmp_path / "copy")
    assert copy.card == model.card
    for ours, theirs in zip(model.stages, copy.stages, strict=True):
        np.testing.assert_array_equal(ours.weights, theirs.weights)
        np.testing.assert_array_equal(ours.biases, theirs.biases)


def test_the_subject_travels_in_the_file_and_shapes_the_boxes(tmp_path):
    classic, subject = Detector.load("classic"), Subject(name="cart", aspect=0.6, smallest=30)
    Detector(classic.card.model_copy(update={"subject": subject}), classic.stages).save(
        tmp_path / "m"
    )
    model = pickle.loads(pickle.dumps(Detector.load(tmp_path / "m")))
    assert (model.card.subject, model.aspect) == (subject, 0.6)
    image = render_clip(1, size=(320, 240))[0].image
    boxes = model.detect(image, threshold=-9).xyxy
    whole = boxes[(boxes > 0).all(axis=1) & (boxes < (320, 240) * 2).all(axis=1)]
    assert np.unique((widths(whole) / heights(whole)).round(6)).tolist() == [0.6]
    with pytest.raises(DetectorError, match="30 px or more"):
        model.detect(image, min_height=29)


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    with pytest.raises(DetectorError, match=r"changed\.npz: has format 5.*upgrade"):
        Detector.load(rewritten(tmp_path, version=5))


@pytest.mark.parametrize(
    "changes",
    [
        {"weights_0": np.zeros((5, 3))},
        {"biases_0": np.full(5, np.nan)},
        {"card": "{"},
        {"card": json.dumps({"config": {"stages": []}})},
        {"version": "one"},
        {"biases_0": np.zeros(5, complex)},
        {"card": json.dumps({"config": {"search": {"unheard_of": 1}}})},
    ],
)
def test_contents_that_make_no_sense_are_refused(tmp_path, changes):
    with pytest.raises(DetectorError, match=r"changed\.npz: not a model file, or a damaged one"):
        Detector.load(rewritten(tmp_path, **changes))


@pytest.mark.parametrize("entry", ["version.npy", "card.npy", "weights_0.npy"])
@pytest.mark.parametrize(("old", "new"), [(b"}", b" "), (b"\x93", b""), (b"descr", b"dxscr")])
def test_a_damaged_array_in_a_sound_archive_gives_one_line(tmp_path, entry, old, new):
    source = zipfile.ZipFile(BUNDLED / "fast.npz")
    with source, zipfile.ZipFile(tmp_path / "a.npz", "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new, name == entry))
    with pytest.raises(DetectorError, match=r"a\.npz: not a model file, or a damaged one [^\n]*$"):
        Detector.load(tmp_path / "a.npz")


def test_another_releases_training_options_are_kept_and_stop_nothing(tmp_path):
    card = Detector.load("fast").card.model_dump()
    others = {"renamed_since": [1, 2], "classifier": "retired", "tilt": -1}
    card["config"]["training"] |= others | {"seed": 7}
    del card["config"]["training"]["rounds"]
    card["trained_on"]["hours"] = 2
    Detector.load(rewritten(tmp_path, card=json.dumps(card))).save(tmp_path / "again.npz")
    model = Detector.load(tmp_path / "again.npz")
    assert model.card.other_records == others | {"hours": 2}
    assert model.config.training.seed == 7
    assert model.card.trained_on == Detector.load("fast").card.trained_on


def test_loading_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    with pytest.raises(DetectorError):
        Detector.load(rewritten(tmp_path, card=np.array(Trap())))
    assert not (tmp_path / "sprung").exists()


@given(st.floats(0, 0.999), st.booleans())
def test_damage_anywhere_is_refused_or_harmless(tmp_path_factory, place, cut):
    data = bytearray((BUNDLED / "fast.npz").read_bytes())
    at = int(place * len(data))
    data[at] ^= 0xFF
    path = tmp_path_factory.getbasetemp() / "damaged.npz"
    path.write_bytes(data[:at] if cut else data)
    try:
        model = Detector.load(path)
    except DetectorError as error:
        assert "damaged.npz" in str(error)
    else:
        np.testing.assert_array_equal(
            model.stages[0].weights, Detector.load("fast").stages[0].weights
        )


def test_an_unknown_name_lists_the_bundled_models():
    with pytest.raises(DetectorError, match="classic, default, fast"):
        Detector.load("quick")


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(file, **_):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "model.npz").write_bytes(b"old")
    monkeypatch.setattr(np, "savez", fail)
    with pytest.raises(OSError, match="No space"):
        Detector.load().save(tmp_path / "model.npz")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
